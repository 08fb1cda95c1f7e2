// Package wardn converts Wardn App and GitApplication objects to drydock's source
// and destination types. Where Wardn's documentation does not name a field,
// it accepts the likely field names and reports all others as unknown.
package wardn

import (
	"cmp"
	"errors"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/render"
)

const (
	kindApp = "App"
	// kindGitApplication is the legacy kind, which has the fields of spec.source.git directly in spec.
	kindGitApplication = "GitApplication"
)

// ErrNotGit is returned for an App whose source type is not Git. Such an App is skipped.
var ErrNotGit = errors.New("its source type is not Git, the only Wardn source type that drydock renders")

// IsAppKind reports whether kind is App or GitApplication.
func IsAppKind(kind string) bool { return kind == kindApp || kind == kindGitApplication }

// IsApp reports whether m is a Wardn App or GitApplication of any API version.
func IsApp(m manifest.Manifest) bool {
	return IsAppKind(m.Kind) && strings.HasPrefix(m.APIVersion, fleet.WardnGroup+"/")
}

// App is the specification of an App or a GitApplication.
type App struct {
	render.Wardn
	Labels      map[string]string
	Destination fleet.Destination
}

// GetDestination returns the cluster and namespace that the App deploys to.
func (a *App) GetDestination() fleet.Destination { return a.Destination }

// GetLabels returns the labels of the App resource.
func (a *App) GetLabels() map[string]string { return a.Labels }

// GetSources returns the App's Git source, if it has one.
func (a *App) GetSources() v1alpha1.ApplicationSources {
	if a.Source == nil {
		return nil
	}
	return v1alpha1.ApplicationSources{*a.Source}
}

// ParseApp converts m to an App. On error, it also returns the fields that it could parse.
func ParseApp(m manifest.Manifest, name fleet.Name) (*App, error) {
	root := newMapReader(m.Object())
	if m.Name == "" {
		root.addError("metadata.name", "is missing")
	}
	spec := root.readMap("spec")
	spec.skipFields("syncPolicy", "interval", "suspend")
	app := &App{Labels: m.Labels(), Destination: readDestination(spec, name.Namespace)}
	git, isGit := findGitSource(m.Kind, spec)
	if !isGit {
		return app, ErrNotGit
	}
	git.skipFields("interval", "secretRef")
	source := &v1alpha1.ApplicationSource{RepoURL: git.readString("repoURL"), Path: git.readString("path"), TargetRevision: readRevision(git)}
	app.Wardn = readRenderOptions(git)
	app.Name, app.Namespace, app.Source = name.Name, app.Destination.Namespace, source
	for _, field := range spec.listUnreadFields() {
		app.Findings = append(app.Findings, fleet.CodeWardnUnknownField.Newf("%s is an unknown field, and has no effect on the render", field))
	}
	return app, root.joinErrors()
}

// FindMissingField returns the path of the required repoURL field if m omits it, as a patch does, and otherwise "".
func FindMissingField(m manifest.Manifest) string {
	git, isGit := findGitSource(m.Kind, newMapReader(m.Object()).readMap("spec"))
	if !isGit || git.readString("repoURL") != "" || git.joinErrors() != nil {
		return ""
	}
	return git.formatPath("repoURL")
}

// findGitSource returns the Git source fields of spec. isGit is false only if spec declares another source type.
func findGitSource(kind string, spec *mapReader) (git *mapReader, isGit bool) {
	if kind == kindGitApplication {
		return spec, true
	}
	source := spec.readMap("source")
	sourceType := source.readString("type")
	git = source.readMap("git")
	if sourceType == "" {
		return git, git.hasFields() || len(source.listUnreadFields()) == 0
	}
	return git, strings.EqualFold(sourceType, "git")
}

// readRevision returns the most specific revision that is set: commit, tag, revision, then branch.
func readRevision(git *mapReader) string {
	name, ref := git.readStringOrMap("ref")
	return cmp.Or(
		git.readString("commit"), ref.readString("commit"), git.readString("tag"), ref.readString("tag"),
		git.readString("revision", "targetRevision"), name, git.readString("branch"), ref.readString("branch"),
	)
}

// readDestination returns the destination in spec, which defaults to the in-cluster server and appNamespace.
func readDestination(spec *mapReader, appNamespace string) fleet.Destination {
	destination := fleet.Destination{Namespace: spec.readString("targetNamespace", "namespace")}
	for _, field := range []string{"destination", "target", "targetCluster"} {
		cluster, fields := spec.readStringOrMap(field)
		if cluster = cmp.Or(cluster, fields.readString("server", "name", "cluster")); destination.Server+destination.Name == "" {
			if strings.Contains(cluster, "://") {
				destination.Server = cluster
			} else {
				destination.Name = cluster
			}
		}
		destination.Namespace = cmp.Or(destination.Namespace, fields.readString("namespace"))
	}
	if destination.Server+destination.Name == "" {
		destination.Server = v1alpha1.KubernetesInternalAPIServerAddr
	}
	destination.Namespace = cmp.Or(destination.Namespace, appNamespace)
	return destination
}
