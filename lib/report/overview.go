package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// formatHeadline returns a one-line count of the changed Applications. It contains no repository text.
func formatHeadline(r *diff.Result) string {
	compared := textutil.FormatCount(r.Compared, "Application")
	if len(r.Environments) > 0 {
		compared += " in " + textutil.FormatCount(len(r.Environments), "environment")
	}
	counts := map[diff.Change]int{}
	for _, app := range r.Applications {
		counts[app.Change]++
	}
	var parts []string
	for _, change := range []diff.Change{diff.Failed, diff.Unknown, diff.Added, diff.Removed, diff.Modified, diff.Fixed} {
		if counts[change] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[change], change))
		}
	}
	var text string
	switch {
	case len(parts) > 0:
		text = fmt.Sprintf("%s, of %s compared", strings.Join(parts, ", "), compared)
	case len(r.Failures) > 0:
		text = fmt.Sprintf("Incomplete: %d could not be read, beside %s compared", len(r.Failures), compared)
	case r.IsUnknown():
		text = fmt.Sprintf("Incomplete: %s compared", compared)
	case len(r.ControlPlane) > 0:
		text = fmt.Sprintf("No Application changes, of %s compared", compared)
	case slices.ContainsFunc(r.Unaffected, func(app *diff.Application) bool { return len(app.Hidden) > 0 }):
		text = fmt.Sprintf("No changes but hidden ones: %s compared", compared)
	default:
		text = fmt.Sprintf("No changes: %s compared", compared)
	}
	if len(r.Rejected) > 0 {
		text += "; " + textutil.FormatCount(len(r.Rejected), "new error")
	}
	if len(r.ControlPlane) > 0 {
		text += "; " + textutil.FormatCount(len(r.ControlPlane), "control-plane file") + " changed"
	}
	if count := len(slices.DeleteFunc(slices.Clone(r.Unknowns), func(p pair.Problem) bool { return p.Kind != pair.KindFile })); count > 0 {
		text += "; the effect of " + textutil.FormatCount(count, "changed file") + " is unknown"
	}
	if len(r.NotChecked) > 0 {
		text += fmt.Sprintf("; %d not checked", len(r.NotChecked))
	}
	if len(r.Unreached) > 0 {
		text += "; " + textutil.FormatCount(len(r.Unreached), "changed file") + " unreached"
	}
	return text
}

// listChanged returns the changed control-plane files, followed by the changed Applications.
func listChanged(r *diff.Result) []*diff.Application {
	return slices.Concat(r.ControlPlane, r.Applications)
}

// formatRevisions returns "old → new" for the compared revisions.
func formatRevisions(r *diff.Result) string {
	return terminal.EscapeLine(r.Old.String() + " → " + r.New.String())
}

// summaryList is a title, which contains no repository text, and the escaped lines under it.
type summaryList struct {
	Title string   `json:"title"`
	Lines []string `json:"lines"`
	// Severe lists are shown first and expanded.
	Severe bool `json:"grave"`
	// isLeading puts the list above the summary of the changes in a text report.
	isLeading bool
}

// buildSummaryLists returns the lists of failures, risks, restarts, hidden changes and findings in r.
func buildSummaryLists(r *diff.Result) (all []summaryList) {
	add := func(severe bool, title string, lines []string) {
		for i, line := range lines {
			lines[i] = terminal.EscapeText(strings.TrimSpace(line))
		}
		if len(lines) > 0 {
			all = append(all, summaryList{Title: title, Lines: lines, Severe: severe})
		}
	}
	apps := slices.Concat(r.Applications, r.Unaffected)
	if add(true, "Rejected: "+textutil.FormatCount(len(r.Rejected), "new error"), formatRejections(r.Rejected)); len(all) > 0 {
		all[0].isLeading = true
	}
	add(true, "Failed", formatProblems(r, r.Failures))
	add(true, "Unknown", formatProblems(r, r.Unknowns))
	add(true, textutil.FormatCount(len(r.Risks), "risk"), formatRisks(r.Risks))

	var unreached, findings, explained []string
	for _, file := range r.Unreached {
		unreached = append(unreached, strings.TrimSuffix(terminal.EscapeLine(file)+": "+r.Hints[file], ": "))
	}
	add(true, "Unreached: no Application reads "+textutil.FormatCount(len(unreached), "changed file"), unreached)

	add(false, "Not applied", formatUnapplied(r.Applications))

	var restarts nameGroups
	for _, app := range apps {
		for _, id := range app.Restarts {
			restarts.add(app.Label, terminal.EscapeLine(id.Name))
		}
	}
	add(false, "Restarts: "+textutil.FormatCount(restarts.total, "workload"), restarts.formatLines(": "))
	title, lines := formatHidden(apps)
	add(false, title, lines)
	add(false, "Not checked", formatProblems(r, trimToCommonCause(r.NotChecked)))

	// A changed Application's findings are shown with it, and new errors in their own list.
	own := map[fleet.Diagnostic]bool{}
	for _, app := range r.Applications {
		for _, d := range app.Diagnostics {
			own[d] = true
		}
	}
	for _, rejection := range r.Rejected {
		for _, d := range rejection.Occurrences {
			own[d] = true
		}
	}
	for _, d := range r.Diagnostics {
		if !own[d] && (d.Severity != fleet.Note || strings.HasPrefix(string(d.Code), "diff.") || d.Code == fleet.CodeCompareManagers || d.Code == fleet.CodeUnknownAPI || d.Code == fleet.CodeClock) {
			findings = append(findings, string(d.Severity)+formatEnvironment(r, d.Environment)+": "+describeFinding(d))
		}
	}
	add(false, "Findings", findings)
	for _, app := range r.Unaffected {
		if len(app.Reasons) > 0 {
			explained = append(explained, app.Label+": "+strings.Join(app.Reasons, "; "))
		}
	}
	add(false, "Compared, with nothing to show", explained)
	return all
}

func formatEnvironment(r *diff.Result, name string) string {
	if name == "" || len(r.Environments) == 0 {
		return ""
	}
	return " [" + terminal.EscapeLine(name) + "]"
}

// nameGroups groups names, such as Application labels, by the text that applies to them.
type nameGroups struct {
	texts []string
	names map[string][]string
	total int
}

func (t *nameGroups) add(text, name string) {
	if t.names == nil {
		t.names = map[string][]string{}
	}
	names := t.names[text]
	if t.total++; len(names) == 0 {
		t.texts = append(t.texts, text)
	} else if names[len(names)-1] == name {
		return
	}
	t.names[text] = append(names, name)
}

func (t *nameGroups) formatLines(separator string) (lines []string) {
	for _, text := range t.texts {
		lines = append(lines, text+separator+textutil.JoinTruncated(t.names[text], 3))
	}
	return lines
}

// formatRisks returns the lines of the risk list. Many resources of one kind with the same risk share a line, so
// that a chart's CRDs do not dominate the list.
func formatRisks(all []diff.Risk) []string {
	const groupThreshold = 3
	type groupKey struct{ label, kind, message string }
	names := map[groupKey][]string{}
	for _, r := range all {
		key := groupKey{r.Label, r.Resource.Kind, r.Message}
		names[key] = append(names[key], fleet.Name{Namespace: r.Resource.Namespace, Name: r.Resource.Name}.String())
	}
	var found nameGroups
	for _, r := range all {
		subject := r.Resource.String()
		if similar := names[groupKey{r.Label, r.Resource.Kind, r.Message}]; len(similar) > groupThreshold {
			subject = "each " + r.Resource.Kind + " of " + textutil.JoinTruncated(similar, groupThreshold)
		}
		found.add(fmt.Sprintf("%s: %s %s", r.Class, terminal.EscapeLine(subject), truncateText(r.Message, 300)), r.Label)
	}
	return found.formatLines(" — in ")
}

func formatProblems(r *diff.Result, all []pair.Problem) (lines []string) {
	var found nameGroups
	for _, p := range all {
		name := strings.TrimPrefix(p.Kind+" ", "Application ") + p.Name
		if p.Kind == "Root" || p.Kind == pair.KindFile {
			name = strings.TrimSuffix(formatLocation(p.Name, p.Line), ": ")
		}
		found.add(p.Error, terminal.EscapeLine(name)+formatEnvironment(r, p.Environment))
	}
	for _, text := range found.texts {
		lines = append(lines, textutil.JoinTruncated(found.names[text], 5)+": "+text)
	}
	return lines
}

// trimToCommonCause replaces each error with the text after its last ": " if at least three distinct errors
// share that suffix, as the uncached charts of an offline run do.
func trimToCommonCause(all []pair.Problem) []pair.Problem {
	const groupThreshold = 3
	cause := func(p pair.Problem) string { return p.Error[strings.LastIndex(p.Error, ": ")+1:] }
	errors := map[string]map[string]bool{}
	for _, p := range all {
		if errors[cause(p)] == nil {
			errors[cause(p)] = map[string]bool{}
		}
		errors[cause(p)][p.Error] = true
	}
	all = slices.Clone(all)
	for i, p := range all {
		if len(errors[cause(p)]) >= groupThreshold {
			all[i].Error = strings.TrimSpace(cause(p))
		}
	}
	return all
}

func formatHidden(apps []*diff.Application) (title string, lines []string) {
	var fields, resources nameGroups
	for _, app := range apps {
		for _, h := range app.Hidden {
			for _, field := range h.Fields {
				fields.add(field, app.Label)
			}
			if h.Reason != "" {
				resources.add(terminal.EscapeLine(h.Kind)+" ("+h.Reason+")", app.Label)
			}
		}
	}
	var counts []string
	if fields.total > 0 {
		counts = append(counts, textutil.FormatCount(fields.total, "ignored field"))
	}
	if resources.total > 0 {
		counts = append(counts, textutil.FormatCount(resources.total, "resource"))
	}
	return "Hidden: changes to " + strings.Join(counts, " and "), append(resources.formatLines(" in "), fields.formatLines(" in ")...)
}
