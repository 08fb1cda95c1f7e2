// Package project validates Applications against their AppProjects, clusters and
// repository Secrets by calling Argo CD's validation code.
//
// A finding is an error only if the fleet's manifests prove it. A missing project,
// cluster or credential may be managed externally, so it is at most a warning.
package project

import (
	"context"

	"github.com/argoproj/argo-cd/v3/util/security"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// Checker caches the project index of each fleet. The zero value is ready to use and safe for concurrent use.
type Checker struct {
	indexes memo.Map[*evaluate.Fleet, *projectIndex]
}

func (c *Checker) getProjectIndex(ctx context.Context, f *evaluate.Fleet) *projectIndex {
	index, _ := c.indexes.Do(f, func() (*projectIndex, error) { return newProjectIndex(ctx, f), nil })
	return index
}

// CheckApplication returns a finding for each reason that Argo CD would reject the Application of s.
func (c *Checker) CheckApplication(ctx context.Context, s check.Subject) []fleet.Diagnostic {
	if !check.UsesLocalSettings(s.Fleet, s.Application) {
		return nil
	}
	v := &validation{Subject: s, projects: c.getProjectIndex(ctx, s.Fleet)}
	v.cluster, v.isClusterKnown = s.Fleet.Settings.FindCluster(s.GetDestination())
	v.checkApplicationNamespace()
	if !v.checkSpec(ctx) {
		return v.findings
	}
	v.checkCluster()
	v.checkCredentials()
	if v.findProject() {
		v.checkSources()
		v.checkResources(v.checkDestination())
	}
	return v.findings
}

// CheckFleet returns the findings for the AppProjects of f, and those that apply to several Applications.
func (c *Checker) CheckFleet(ctx context.Context, f *evaluate.Fleet, _ func(*discover.Application) check.Subject) []fleet.Diagnostic {
	projects := c.getProjectIndex(ctx, f)
	findings := projects.checkProjects()
	// The stream deduplicates equal findings.
	for _, app := range f.Applications {
		if !app.IsWardn() && f.IsOnRemoteCluster(app.Parent) && !f.IsOnRemoteCluster(app.Parent.Parent) {
			note := fleet.CodeRuntimeInstallation.Newf("its Applications are deployed to cluster %s, and are not validated against this installation's projects", formatClusterName(f.GetCluster(app.Parent)))
			note.Application = app.Parent.String()
			findings = append(findings, note)
		}
		if !check.UsesLocalSettings(f, app) {
			continue
		}
		resource, _ := app.AsArgoCD() // A Wardn App was skipped above.
		if name := resource.Spec.GetProject(); projects.isEmpty() && name != defaultProject {
			findings = append(findings, fleet.CodeProjectMissing.Newf("the fleet deploys no AppProject, so the Applications of project %q are not validated", name))
		}
		if cluster, known := f.Settings.FindCluster(app.GetDestination()); !known && cluster.ID() != "" && len(f.Settings.Clusters) == 0 {
			findings = append(findings, fleet.CodeRuntimeCluster.Newf("cluster %s is assumed to exist", formatClusterName(cluster)))
		}
		findings = append(findings, checkUnmatchedRepositories(f.Settings, app)...)
	}
	return findings
}

func (v *validation) checkApplicationNamespace() {
	if watchedNamespaces, known := v.Fleet.Settings.ApplicationNamespaces(); known && !security.IsNamespaceEnabled(v.Name.Namespace, v.projects.namespace, watchedNamespaces) {
		v.addFinding(fleet.CodeNamespaceUnwatched, "Argo CD runs in namespace %s, and application.namespaces does not match %s", v.projects.namespace, v.Name.Namespace)
	}
}
