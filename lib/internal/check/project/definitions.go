package project

import (
	"context"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// checkProjects reports invalid or conflicting projects, and project features that only a running Argo CD enforces.
func (index *projectIndex) checkProjects() (findings []fleet.Diagnostic) {
	for _, d := range index.listActive() {
		addFinding := func(code fleet.Code, format string, args ...any) {
			findings = append(findings, d.newFinding(code, "AppProject %s "+format, append([]any{d.Name}, args...)...))
		}
		if d.decodeErr != nil {
			addFinding(fleet.CodeProjectUnreadable, "cannot be read: %v", d.decodeErr)
			continue
		}
		if d.conflict != nil {
			addFinding(fleet.CodeProjectConflict, "differs from the AppProject of the same name in %s", d.conflict.describeLocation())
		}
		if err := d.ValidateProject(); err != nil {
			addFinding(fleet.CodeProjectInvalid, "is not valid: %s", status.Convert(err).Message())
		}
		if d.Spec.SyncWindows.HasWindows() {
			addFinding(fleet.CodeRuntimeSyncWindows, "has sync windows, which are not enforced here")
		}
		if d.EffectiveSourceIntegrity() != nil {
			addFinding(fleet.CodeRuntimeSignatures, "requires signatures, which are not verified here")
		}
		if len(d.Spec.Roles) > 0 {
			names := make([]string, len(d.Spec.Roles))
			for i, role := range d.Spec.Roles {
				names[i] = role.Name
			}
			addFinding(fleet.CodeRuntimeRoles, "has roles, which are not enforced here: %s", strings.Join(names, ", "))
		}
	}
	return findings
}

// SummarizeProjects returns the projects of f and their roles, without tokens.
func SummarizeProjects(ctx context.Context, f *evaluate.Fleet) (summaries []fleet.ProjectSummary) {
	for _, d := range newProjectIndex(ctx, f).listActive() {
		summary := fleet.ProjectSummary{Name: d.Name, File: d.object.File}
		for _, role := range d.Spec.Roles {
			summary.Roles = append(summary.Roles, fleet.RoleSummary{Name: role.Name, Groups: role.Groups, Policies: role.Policies})
		}
		summaries = append(summaries, summary)
	}
	return summaries
}
