package report

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// Limits that keep the top of a text report to about a screen. JSON and HTML have everything.
const (
	maxListLines = 5
	// maxCRDLines is the size above which an added or removed CRD is named and not printed.
	maxCRDLines = 100
)

// Git's colours.
const (
	plain  = ""
	bold   = "\x1b[1m"
	faint  = "\x1b[2m"
	red    = "\x1b[31m"
	green  = "\x1b[32m"
	yellow = "\x1b[33m"
	cyan   = "\x1b[36m"
	reset  = "\x1b[m"
)

type textWriter struct {
	*bufio.Writer
	color bool
}

// IsEmpty reports whether r has no change, unknown, new error, risk or unreached file, so that its unified diff is only a summary.
func IsEmpty(r *diff.Result) bool {
	return !r.Differs() && !r.IsUnknown() && len(r.Rejected)+len(r.Risks)+len(r.Unreached) == 0
}

// Summary writes what changes, without the diffs.
func Summary(w io.Writer, r *diff.Result, color bool) error {
	t := textWriter{bufio.NewWriter(w), color}
	t.writeSummary(r, buildSections(listChanged(r)), true)
	return t.Flush()
}

// Unified writes the summary, then each change as a unified diff.
func Unified(w io.Writer, r *diff.Result, color bool) error {
	t, all := textWriter{bufio.NewWriterSize(w, 64<<10), color}, buildSections(listChanged(r))
	t.writeSummary(r, all, false)
	for _, s := range all {
		t.writeLine(plain, "")
		t.writeLine(bold+yellow, fmt.Sprintf("=== %s (%s)", s.formatName(), s.change()))
		if len(s.apps) > 1 {
			t.writeWrapped(s.listLabels())
		}
		for _, g := range s.groups {
			t.writeGroup(g)
		}
	}
	return t.Flush()
}

// writeLine ignores errors, which Flush reports.
func (t textWriter) writeLine(style, text string) {
	if t.color && style != plain {
		text = style + text + reset
	}
	_, _ = t.WriteString(text)
	_ = t.WriteByte('\n')
}

// writeWrapped writes all of names, in lines of a readable length.
func (t textWriter) writeWrapped(names []string) {
	text := "# "
	for i, name := range names {
		if i > 0 && len(text)+len(name) > 100 {
			t.writeLine(faint, strings.TrimSpace(text))
			text = "# "
		}
		text += name + ", "
	}
	t.writeLine(faint, strings.TrimSuffix(text, ", "))
}

func getStyle(change diff.Change) string {
	switch change {
	case diff.Added, diff.Fixed:
		return green
	case diff.Removed, diff.Failed, diff.Unknown:
		return red
	}
	return plain
}

// writeSummary writes the headline, sections and lists. No line starts with repository text, which a CI runner
// could execute as a command.
func (t textWriter) writeSummary(r *diff.Result, all []*section, full bool) {
	t.writeLine(bold, formatHeadline(r))
	t.writeLine(faint, terminal.EscapeLine("between "+r.Old.String()+" and "+r.New.String()))
	lists := buildSummaryLists(r)
	if len(lists) > 0 && lists[0].isLeading {
		t.writeList(lists[0], full)
		lists = lists[1:]
	}
	if len(all) > 0 {
		t.writeLine(plain, "")
	}
	for _, s := range all {
		t.writeLine(getStyle(s.change()), strings.TrimSuffix(fmt.Sprintf("  %-8s  %s: %s", s.change(), s.formatName(), s.formatContents()), ": "))
		if labels := s.listLabels(); len(labels) > 1 && full {
			t.writeLine(faint, "            in "+strings.Join(labels, ", "))
		} else if len(labels) > 1 {
			t.writeLine(faint, "            in "+textutil.JoinTruncated(labels, 3))
		}
	}
	for _, l := range lists {
		t.writeList(l, full)
	}
}

func (t textWriter) writeList(l summaryList, full bool) {
	style, lines := bold, l.Lines
	if l.Severe {
		style += red
	} else if !full && len(lines) > maxListLines+1 {
		lines = append(lines[:maxListLines], fmt.Sprintf("and %d more; see -o summary", len(lines)-maxListLines))
	}
	t.writeLine(plain, "")
	t.writeLine(style, l.Title)
	for _, line := range lines {
		t.writeLine(plain, "  • "+terminal.EscapeBlock(line))
	}
}

func (t textWriter) writeGroup(g *changeGroup) {
	e := g.entries[0]
	if e.resource == nil {
		t.writeLine(yellow, "# "+e.title+": "+terminal.EscapeBlock(e.note))
		return
	}
	t.writeLine(plain, "")
	t.writeLine(bold, "# "+e.title+e.formatCaption())
	if duplicates := g.describeDuplicates(); duplicates != "" {
		t.writeLine(faint, "# "+duplicates)
	}
	if e.patch.Text == "" {
		return
	}
	if e.isCRD() && e.resource.Change != diff.Modified && e.resource.Predecessor == nil && e.patch.Added+e.patch.Removed > maxCRDLines {
		t.writeLine(faint, "# its text is in -o json and -o html")
		return
	}
	t.writePatch(e.patch.Text)
}

// runnerCommandPattern matches the first colon of a context line that a CI runner would execute, such as "::add-mask::".
var runnerCommandPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\t\pZ]+):(:.*::)`) })

func (t textWriter) writePatch(text string) {
	if strings.Contains(text, "::") {
		text = runnerCommandPattern().ReplaceAllString(text, `$1\x3a$2`)
	}
	if !t.color {
		_, _ = t.WriteString(text)
		return
	}
	for line := range strings.Lines(text) {
		style := plain
		switch line[0] {
		case '@':
			style = cyan
		case '-':
			style = red
		case '+':
			style = green
		}
		t.writeLine(style, line[:len(line)-1])
	}
}
