// Package findings writes a diag.Report as text, JSON, YAML and CI formats.
package findings

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// WriteText writes the findings grouped by code, each group with its remedy, and then a summary.
func WriteText(w io.Writer, r *diag.Report) error {
	out := bufio.NewWriter(w)
	for i, f := range r.Findings {
		fmt.Fprintln(out, formatFinding(f))
		if i+1 < len(r.Findings) && r.Findings[i+1].Code == f.Code {
			continue
		}
		if f.Remedy != "" {
			fmt.Fprintln(out, "  What to do:", f.Remedy)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, formatSummary(r))
	return out.Flush()
}

// WriteBrief writes the errors and the first 10 warnings, for commands whose main output is not a report.
func WriteBrief(w io.Writer, r *diag.Report) error {
	const shownWarnings = 10
	out := bufio.NewWriter(w)
	errs, warnings := r.Count(fleet.Error), r.Count(fleet.Warning)
	shown := 0
	for _, f := range r.Findings {
		if f.Severity == fleet.Warning {
			shown++
		}
		if f.Severity == fleet.Error || f.Severity == fleet.Warning && shown <= shownWarnings {
			fmt.Fprintln(out, formatFinding(f))
		}
	}
	if warnings > shownWarnings {
		fmt.Fprintf(out, "... and %s: `kubectl drydock-diag --render` lists all.\n", textutil.FormatCount(warnings-shownWarnings, "more warning"))
	}
	if errs > 0 || r.Filtered {
		fmt.Fprintln(out, formatSummary(r))
	}
	return out.Flush()
}

func formatFinding(f diag.Finding) string {
	parts := []string{fmt.Sprintf("%s[%s]", f.Severity, f.Code)}
	if subject := formatSubject(f); subject != "" {
		parts = append(parts, subject)
	}
	// A parser's message often starts with the location already.
	if f.File != "" && !strings.HasPrefix(f.Message, f.File+":") {
		parts = append(parts, formatLocation(f))
	}
	return terminal.EscapeLine(strings.Join(parts, " ")) + ": " + terminal.EscapeBlock(f.Message)
}

// formatSubject names the Application and the environment, where the finding has them.
func formatSubject(f diag.Finding) string {
	return strings.TrimSpace(fleet.Name{Name: f.Application}.FormatWithEnvironment(f.Environment))
}

func formatLocation(f diag.Finding) string {
	if f.Line > 0 {
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return f.File
}

func formatSummary(r *diag.Report) string {
	var counts []string
	for _, severity := range []fleet.Severity{fleet.Error, fleet.Warning, fleet.Note} {
		if n := r.Count(severity); n > 0 {
			counts = append(counts, textutil.FormatCount(n, string(severity)))
		}
	}
	if len(counts) == 0 {
		counts = []string{"No findings"}
	}
	text := strings.Join(counts, ", ") + " in " + textutil.FormatCount(r.CountApplications(), "Application")
	if r.Header.Listed {
		text += ", discovered but not rendered"
	}
	return text + "." + formatOmissions(r)
}

func formatOmissions(r *diag.Report) (text string) {
	if r.Preexisting > 0 {
		text += " Left out: " + textutil.FormatCount(r.Preexisting, "finding") + " that the baseline has too."
	}
	if r.Filtered {
		text += " The stream was filtered, and contains only some of its Applications."
	}
	return text
}

// WriteCodeInfo documents a code.
func WriteCodeInfo(w io.Writer, info fleet.CodeInfo) error {
	_, err := fmt.Fprintf(w, "%s (%s)\n\n%s\n\nWhat to do: %s\n", info.Code, info.Severity, info.Meaning, info.Remedy)
	return err
}
