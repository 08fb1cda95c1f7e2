package report

import (
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// formatRejections returns one line for each new error, with the Applications that have it.
func formatRejections(rejections []diff.Rejection) (lines []string) {
	for _, r := range rejections {
		line := describeFinding(r.Diagnostic)
		if len(r.Labels) > 0 {
			line += " — in " + textutil.JoinTruncated(r.Labels, 3)
		}
		lines = append(lines, line)
	}
	return lines
}

// formatUnapplied returns one line for each reason why a visible change does not reach the cluster with the merge.
// It omits the removal of a resource, whose outcome is a risk where it matters.
func formatUnapplied(apps []*diff.Application) (lines []string) {
	var found nameGroups
	for _, app := range apps {
		if spec := app.Spec; spec != nil && spec.OutcomeReason != "" && !slices.Contains([]outcome.Outcome{outcome.Recreated, outcome.Failed}, spec.Outcome) {
			found.add(spec.OutcomeReason, "Application "+app.Label)
			continue
		}
		for _, r := range app.Resources {
			if r.Change != diff.Removed && (r.Outcome == outcome.Unchanged || r.Outcome == outcome.Pending) {
				found.add(r.OutcomeReason, terminal.EscapeLine(r.String()))
			}
		}
	}
	for _, reason := range found.texts {
		lines = append(lines, textutil.JoinTruncated(found.names[reason], 3)+": "+reason)
	}
	return lines
}
