package report

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// The sizes of a Markdown report, in bytes. The default leaves room in a GitHub comment for a marker or a link.
const (
	DefaultMaxBytes = 60000
	MinMaxBytes     = 500
)

const (
	// maxLineBytes is the length at which a line of a diff or a list is truncated.
	maxLineBytes = 400
	// maxOpenSections is the largest number of sections that are expanded by default.
	maxOpenSections = 3
	// maxListItems limits the length of a list that is not severe, to leave space for the changes.
	maxListItems = 30
	// changesWeight is the weight of the changes in the size budget. Each list has weight 1.
	changesWeight = 4
)

// Markdown writes r as a comment of at most maxBytes. All repository text is in code spans and blocks, so it
// cannot produce formatting, links or mentions.
func Markdown(w io.Writer, r *diff.Result, maxBytes int) error {
	all := buildSections(listChanged(r))
	var severe, rest, changes []*fragment
	for _, l := range buildSummaryLists(r) {
		if l.Severe {
			severe = append(severe, buildMarkdownList(l))
		} else {
			rest = append(rest, buildMarkdownList(l))
		}
	}
	for _, s := range all {
		changes = append(changes, buildMarkdownSection(s, len(all) <= maxOpenSections))
	}
	body := newBranch("", "", newOmissionFormatter("\n", "more change"), changes...)
	body.weight = changesWeight
	head := "### " + formatHeadline(r) + "\n\n" + formatCodeSpan(truncateText(formatRevisions(r), 120)) + "\n"
	var out strings.Builder
	newBranch(head, "", newOmissionFormatter("\n", "more section"), slices.Concat(severe, []*fragment{body}, rest)...).write(&out, maxBytes)
	_, err := io.WriteString(w, out.String())
	return err
}

func newOmissionFormatter(prefix, noun string) func(int) string {
	return func(n int) string {
		return fmt.Sprintf("%s_%s left out to fit; `-o html` has everything._\n", prefix, textutil.FormatCount(n, noun))
	}
}

func buildMarkdownList(l summaryList) *fragment {
	var items []*fragment
	for i, line := range l.Lines {
		if i == maxListItems && !l.Severe {
			items = append(items, newLeaf(fmt.Sprintf("- and %d more\n", len(l.Lines)-i)))
			break
		}
		items = append(items, newLeaf("- "+formatCodeSpan(truncateText(line, maxLineBytes))+"\n"))
	}
	if l.Severe {
		return newBranch("\n#### ⚠️ "+l.Title+"\n\n", "", newOmissionFormatter("- ", "more line"), items...)
	}
	return newBranch("\n<details><summary>"+l.Title+"</summary>\n\n", "\n</details>\n", newOmissionFormatter("- ", "more line"), items...)
}

func buildMarkdownSection(s *section, open bool) *fragment {
	details := "<details>"
	if open || s.change() == diff.Failed {
		details = "<details open>"
	}
	head := fmt.Sprintf("\n%s<summary><b>%s</b> %s", details, s.change(), formatHTMLCode(s.formatName()))
	if contents := s.formatContents(); contents != "" {
		head += ": " + formatHTMLCode(contents)
	}
	var parts, crds []*fragment
	if len(s.apps) > 1 {
		var names []*fragment
		for _, label := range s.listLabels() {
			names = append(names, newLeaf(" "+formatCodeSpan(truncateText(label, maxLineBytes))))
		}
		parts = append(parts, newBranch("\nIn", "\n", func(n int) string { return fmt.Sprintf(" and %d more", n) }, names...))
	}
	for _, g := range s.groups {
		if g.entries[0].isCRD() {
			crds = append(crds, buildMarkdownGroup(g))
		} else {
			parts = append(parts, buildMarkdownGroup(g))
		}
	}
	return newBranch(head+"</summary>\n", "\n</details>\n", newOmissionFormatter("\n", "more resource"), append(parts, crds...)...)
}

func buildMarkdownGroup(g *changeGroup) *fragment {
	e := g.entries[0]
	if e.resource == nil {
		return buildCodeBlock("\n**"+e.title+"**\n", "text", e.note+"\n")
	}
	head := "\n" + formatCodeSpan(truncateText(e.title+e.formatCaption(), maxLineBytes))
	if duplicates := g.describeDuplicates(); duplicates != "" {
		head += ", and " + formatCodeSpan(truncateText(duplicates, maxLineBytes))
	}
	// The diff is omitted for CRDs and for the resources of a removed Application.
	if e.isCRD() || e.patch.Text == "" || e.app.Change == diff.Removed {
		return newLeaf(head + "\n")
	}
	return buildCodeBlock(head+"\n", "diff", e.patch.Text)
}

// buildCodeBlock puts text in a block whose fence is longer than any run of backticks in it.
func buildCodeBlock(head, language, text string) *fragment {
	var lines []*fragment
	longest := 2
	for line := range strings.Lines(text) {
		if len(line) > maxLineBytes {
			line = truncateText(line[:len(line)-1], maxLineBytes) + "\n"
		}
		longest = max(longest, findLongestBacktickRun(line))
		lines = append(lines, newLeaf(line))
	}
	fence := strings.Repeat("`", longest+1)
	omitted := func(n int) string { return "# … " + textutil.FormatCount(n, "more line") + " left out to fit\n" }
	return newBranch(head+"\n"+fence+language+"\n", fence+"\n", omitted, lines...)
}

func findLongestBacktickRun(text string) (longest int) {
	for run, i := 0, 0; i < len(text); i++ {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// formatCodeSpan puts text in a code span, on one line.
func formatCodeSpan(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	longest := findLongestBacktickRun(text)
	if longest > 0 {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longest+1)
	return ticks + text + ticks
}

// formatHTMLCode returns text as a <code> element, for use inside HTML, where Markdown is not parsed.
func formatHTMLCode(text string) string {
	return "<code>" + strings.NewReplacer("@", "&#64;", "`", "&#96;").Replace(html.EscapeString(truncateText(terminal.EscapeLine(text), 200))) + "</code>"
}
