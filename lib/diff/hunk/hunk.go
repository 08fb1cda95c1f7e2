// Package hunk prints the difference between two manifests as a unified diff
// of their YAML. It follows their structure, so its time grows with their size
// and not with how much of them changed.
package hunk

import (
	"fmt"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Patch is the difference between two objects. The zero Patch is none.
type Patch struct {
	// Text contains the hunks, each headed "@@ -line,count +line,count @@ field.path".
	Text string
	// Gist contains only the changed lines and their field paths, so it is equal for equal changes.
	Gist string
	// Added and Removed count lines.
	Added, Removed int
}

// Diff compares two objects, either of which may be nil, with context lines around each change.
func Diff(before, after *object.Node, context int) Patch {
	p := printer{}
	p.writeChange("", before, after, 0)
	context = min(context, len(p.lines))

	var patch Patch
	var text, changedLines strings.Builder
	var oldLine, newLine, consumed int
	for start := 0; start < len(p.lines); start++ {
		if p.lines[start].op == opKeep {
			continue
		}
		last, path := start, p.lines[start].path
		for i := start; i < len(p.lines) && i-last-1 <= 2*context; i++ {
			if p.lines[i].op != opKeep {
				last, path = i, findCommonPath(path, p.lines[i].path)
			}
		}
		if path == "" {
			path = p.lines[start].path
		}
		from, to := max(start-context, 0), min(last+1+context, len(p.lines))
		lines := p.lines[from:to]
		added, removed := countLines(lines, opAdd), countLines(lines, opRemove)
		oldLine, newLine = oldLine+from-consumed, newLine+from-consumed
		header := fmt.Sprintf("@@ -%s +%s @@ %s", formatRange(oldLine, len(lines)-added), formatRange(newLine, len(lines)-removed), strings.TrimPrefix(path, "."))
		text.WriteString(strings.TrimSpace(header) + "\n")
		field := ""
		for _, l := range lines {
			l.writeTo(&text)
			if l.op == opKeep {
				continue
			}
			if l.path != field {
				field = l.path
				changedLines.WriteString(field + "\n")
			}
			l.writeTo(&changedLines)
		}
		oldLine, newLine, consumed, start = oldLine+len(lines)-added, newLine+len(lines)-removed, to, last
		patch.Added, patch.Removed = patch.Added+added, patch.Removed+removed
	}
	patch.Text, patch.Gist = text.String(), changedLines.String()
	return patch
}

type operation byte

const (
	opKeep   operation = ' '
	opRemove operation = '-'
	opAdd    operation = '+'
)

type line struct {
	op           operation
	indent, text string
	// path is the field that a changed line belongs to.
	path string
}

func (l line) writeTo(out *strings.Builder) {
	out.Grow(len(l.indent) + len(l.text) + 2)
	out.WriteByte(byte(l.op))
	out.WriteString(l.indent)
	out.WriteString(l.text)
	out.WriteByte('\n')
}

func countLines(lines []line, op operation) (n int) {
	for _, l := range lines {
		if l.op == op {
			n++
		}
	}
	return n
}

// formatRange formats the range of a hunk of length lines that follows skipped lines. An empty range has the
// number of the preceding line.
func formatRange(skipped, length int) string {
	return fmt.Sprintf("%d,%d", skipped+min(length, 1), length)
}

// findCommonPath returns the longest field path that is a prefix of both a and b.
func findCommonPath(a, b string) string {
	if len(a) > len(b) {
		a, b = b, a
	}
	if strings.HasPrefix(b, a) && (len(a) == len(b) || b[len(a)] == '.' || b[len(a)] == '[') {
		return a
	}
	end, bracketed := 0, false
	for i := range len(a) {
		if !bracketed && (a[i] == '.' || a[i] == '[') && (b[i] == '.' || b[i] == '[') {
			end = i
		}
		if a[i] != b[i] {
			break
		}
		bracketed = a[i] == '[' || bracketed && a[i] != ']'
	}
	return a[:end]
}
