package project

import (
	"context"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// validation collects the findings for one Application.
type validation struct {
	check.Subject
	projects       *projectIndex
	cluster        settings.Cluster
	isClusterKnown bool
	// project is set by findProject.
	project  *v1alpha1.AppProject
	findings []fleet.Diagnostic
}

func (v *validation) addFinding(code fleet.Code, format string, args ...any) {
	v.findings = append(v.findings, code.Newf(format, args...))
}

// checkSpec reports whether argo.ValidatePermissions accepts the spec under a project with no restrictions.
func (v *validation) checkSpec(ctx context.Context) (valid bool) {
	if v.Err != nil {
		if err := kubejson.Unmarshal(v.JSON, &v1alpha1.Application{}); err != nil {
			// Rendering reports the same error, so it is added only when listing.
			if v.IsListed {
				v.addFinding(fleet.CodeInvalidSpec, "not a valid Application: %v", err)
			}
			return false
		}
	}
	permissiveProject := &v1alpha1.AppProject{Spec: v1alpha1.AppProjectSpec{
		SourceRepos:  []string{"*"},
		Destinations: []v1alpha1.ApplicationDestination{{Server: "*", Namespace: "*"}},
	}}
	// settingsDB fails only for a cluster lookup, which ValidatePermissions returns as a condition.
	conditions, _ := argo.ValidatePermissions(ctx, &v.Resource.Spec, permissiveProject, settingsDB{settings: v.Fleet.Settings})
	for _, condition := range conditions {
		// The rest of the message prints the source, including inline values that may be secret.
		message, _, _ := strings.Cut(condition.Message, " for source ")
		v.addFinding(fleet.CodeInvalidSpec, "%s", message)
	}
	return len(conditions) == 0
}

// findProject sets v.project and reports whether it was found. It adds a finding if the project is missing or rejects the Application's namespace.
func (v *validation) findProject() bool {
	name := v.Resource.Spec.GetProject()
	if d := v.projects.activeByName[name]; d != nil {
		if v.project = d.effective; v.project != nil && !v.project.IsAppNamespacePermitted(v.Resource, v.projects.namespace) {
			v.addFinding(fleet.CodeProjectSourceNamespace, "project %s does not permit Applications in namespace %s", name, v.Name.Namespace)
		}
		return v.project != nil
	}
	definitionIndex := slices.IndexFunc(v.projects.definitions, func(d *definition) bool { return d.Name == name })
	switch {
	case name == defaultProject || v.projects.isEmpty():
	case definitionIndex >= 0:
		v.addFinding(fleet.CodeProjectMissing, "AppProject %q is in namespace %s, and Argo CD looks only in %s", name, v.projects.definitions[definitionIndex].Namespace, v.projects.namespace)
	default:
		v.addFinding(fleet.CodeProjectMissing, "the fleet deploys no AppProject %q", name)
	}
	return false
}

func (v *validation) checkSources() {
	for _, url := range listRepositoryURLs(v.Resource) {
		isPermitted := func(url string) bool { return v.project.IsSourcePermitted(v1alpha1.ApplicationSource{RepoURL: url}) }
		// The settings store the URL of a Secret without user information.
		redactedURL := repourl.Redact(url)
		if !isPermitted(url) && (!isPermitted(redactedURL) || !slices.ContainsFunc(findRepositorySecrets(v.Fleet.Settings, url), v.isScopedToProject)) {
			v.addFinding(fleet.CodeProjectSource, "project %s does not permit the repository %s", v.project.Name, redactedURL)
		}
	}
}

func (v *validation) isScopedToProject(r settings.Repository) bool {
	return r.Project == v.Resource.Spec.GetProject()
}

// listRepositoryURLs returns the URLs of the sources of app, or of its hydrator's dry and sync sources.
func listRepositoryURLs(app *v1alpha1.Application) (urls []string) {
	if hydrator := app.Spec.SourceHydrator; hydrator != nil {
		return []string{hydrator.GetDrySource().RepoURL, hydrator.GetSyncSource().RepoURL}
	}
	for _, source := range app.Spec.GetSources() {
		urls = append(urls, source.RepoURL)
	}
	return urls
}
