package imagelist

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/images"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/table"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// WriteDiff writes d to w as "table", "name", "markdown", "json" or "yaml". The "name" format is input for a
// scanner, so its notices and summary are written to notes.
func WriteDiff(w, notes io.Writer, format string, d *images.Difference) error {
	switch format {
	case "name":
		return cmp.Or(writeNames(w, d.ListAddedImages()), writeNotices(notes, d))
	case "table":
		var rows [][]string
		for _, c := range d.Changes {
			rows = append(rows, []string{c.Repository, c.Change, formatVersions(c, func(s string) string { return s }), formatNotes(c), joinNames(c.Applications)})
		}
		if err := table.Write(w, []string{"REPOSITORY", "CHANGE", "VERSION", "NOTE", "APPLICATIONS"}, rows); err != nil {
			return err
		}
		if _, err := io.WriteString(w, textIf(len(rows) > 0, "\n")); err != nil {
			return err
		}
		return writeNotices(w, d)
	case "markdown":
		return writeMarkdown(w, d)
	}
	return document.Write(w, format, d)
}

// formatVersions returns "1.2.3 → 1.3.0", or one version for an added or removed image.
func formatVersions(c images.Change, quote func(string) string) string {
	var versions []string
	for _, r := range []images.Reference{c.Old, c.New} {
		switch {
		case r.Image == "" || r.GetUnusableReason() != "":
		case c.Change == "modified" && formatVersion(c.Old) == formatVersion(c.New):
			versions = append(versions, quote(r.Image))
		default:
			versions = append(versions, quote(formatVersion(r)))
		}
	}
	return strings.Join(versions, " → ")
}

func formatVersion(r images.Reference) string {
	if algorithm, hex, ok := strings.Cut(r.Digest, ":"); ok {
		return fmt.Sprintf("%s@%s:%.12s", r.Tag, algorithm, hex)
	}
	return cmp.Or(r.Tag, "(no tag)")
}

func formatNotes(c images.Change) string {
	return strings.Join(strings.Fields(textIf(c.Major, "major ")+textIf(c.Downgrade, "downgrade ")+c.New.GetUnusableReason()), " ")
}

// notice is a reason why the list of changes may be incomplete.
type notice struct{ label, subject, detail string }

func listNotices(d *images.Difference) (all []notice) {
	add := func(label string, list []images.Unknown) {
		for _, u := range list {
			all = append(all, notice{label, u.Kind + " " + fleet.Name{Name: u.Name}.FormatWithEnvironment(u.Environment), u.Error})
		}
	}
	add("Failed", d.Failed)
	add("Not checked", d.NotChecked)
	for _, u := range d.Unreached {
		all = append(all, notice{"Unreached", u.File, cmp.Or(u.Hint, "no Application reads this changed file")})
	}
	for _, f := range d.Diagnostics {
		if f.Severity != fleet.Note {
			all = append(all, notice{"Finding", string(f.Code), f.Message})
		}
	}
	return all
}

func writeNotices(w io.Writer, d *images.Difference) error {
	out := bufio.NewWriter(w)
	for _, r := range listNotices(d) {
		fmt.Fprintf(out, "%s: %s: %s\n", r.label, terminal.EscapeLine(r.subject), terminal.EscapeBlock(r.detail))
	}
	fmt.Fprintln(out, formatSummary(d, terminal.EscapeLine))
	return out.Flush()
}

func formatSummary(d *images.Difference, quote func(string) string) string {
	count := "No image changes"
	if len(d.Changes) > 0 {
		count = textutil.FormatCount(len(d.Changes), "image change")
	}
	text := fmt.Sprintf("%s in %s, from %s to %s.", count, textutil.FormatCount(d.Compared, "Application"), quote(d.Old.String()), quote(d.New.String()))
	if len(d.Failed) > 0 {
		text = fmt.Sprintf("Incomplete: %d failed. %s", len(d.Failed), text)
	}
	return text
}

// writeMarkdown writes d as Markdown, truncated to the size limit of a GitHub comment.
func writeMarkdown(w io.Writer, d *images.Difference) error {
	const maxBytes, maxDetailLength = 28_000, 300
	var rows, items []string
	for _, c := range d.Changes {
		mark := formatNotes(c)
		rows = append(rows, fmt.Sprintf("| %s | %s | %s%s | %s |\n", formatCodeSpan(c.Repository), c.Change, formatVersions(c, formatCodeSpan), textIf(mark != "", " **"+mark+"**"), formatCodeSpan(joinNames(c.Applications))))
	}
	for _, r := range listNotices(d) {
		items = append(items, fmt.Sprintf("- **%s** %s: %s\n", r.label, formatCodeSpan(r.subject), formatCodeSpan(fmt.Sprintf("%.*s", maxDetailLength, r.detail))))
	}
	if len(rows) > 0 {
		rows = slices.Insert(rows, 0, "| Repository | Change | Version | Applications |\n| --- | --- | --- | --- |\n")
	}

	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "### Images\n\n%s\n", formatSummary(d, formatCodeSpan))
	for _, lines := range [][]string{items, rows} {
		out.WriteString(textIf(len(lines) > 0, "\n"))
		size := 0
		for i, line := range lines {
			if size += len(line); size > maxBytes {
				fmt.Fprintf(out, "\n%d more left out; `-o json` has them all.\n", len(lines)-i)
				break
			}
			out.WriteString(line)
		}
	}
	return out.Flush()
}

// formatCodeSpan returns text as a code span, escaping the characters that would end the span or a table cell.
func formatCodeSpan(text string) string {
	return "`" + strings.NewReplacer("`", `\x60`, "|", `\x7c`).Replace(cmp.Or(terminal.EscapeLine(text), " ")) + "`"
}
