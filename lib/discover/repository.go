package discover

import (
	"context"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Inspector renders a planned Application for discovery. It is called concurrently.
type Inspector interface {
	// Inspect renders app, which belongs to f, with the APIs that the CRDs of crdSource serve. crdSource may be nil.
	Inspect(ctx context.Context, f *Fleet, app *Application, crdSource *Fleet) Inspection
}

// Inspection is what discovery needs from the output of an Application.
type Inspection struct {
	// Objects are the manifests for which [IsDiscoveryInput] is true.
	Objects []manifest.Manifest
	// DependsOnCRDs is set if another crdSource may give other Objects.
	DependsOnCRDs bool
	// EntryErr is the error of an entry that fails, and IsExternal is set if its cause is outside the repository.
	EntryErr   error
	IsExternal bool
}

// Options are the parts of a request that affect discovery and planning.
type Options struct {
	// Entries and DiscoverKustomize name the roots, relative to the requested directory.
	Entries, DiscoverKustomize []string
	// Environments, if not empty, are the selected ones.
	Environments []string
	// ArgoCDVersion, ArgoCDNamespace, KubeVersion and APIVersions override the configuration.
	ArgoCDVersion, ArgoCDNamespace, KubeVersion string
	APIVersions                                 []string
	// Fixtures maps the name of each fixture file to its content.
	Fixtures map[string][]byte
	// MaxApplications, MaxDepth and MaxDirectoryBytes are limits. 0 is the default.
	MaxApplications, MaxDepth int
	MaxDirectoryBytes         int64
	// ShowSecrets plans Helm's real random functions.
	ShowSecrets bool
	// NewAnnotator, if not nil, returns the function that is applied to the JSON of each Application that an ApplicationSet generates.
	NewAnnotator func(applicationSet []byte) func(application []byte) []byte
}

// Discoverer contains what the repositories of one request share. It is safe for concurrent use.
type Discoverer struct {
	Options   Options
	Inspector Inspector

	parsed memo.Map[tree.Digest, parsedFile]
	values settings.ParsedValues
}

// Repository is one tree of a run, with its configuration.
type Repository struct {
	*Discoverer
	Tree   *source.Version
	Config *config.Config
	// Plugins must be set before discovery starts.
	Plugins *plugin.Registry

	// Exclusions must be set before discovery starts.
	Exclusions Exclusions
	// SkipNotes has a note for each root that inference considered and skipped.
	SkipNotes []fleet.Diagnostic

	// skippedSamples are the paths that inference skipped as sample data.
	skippedSamples []string
	// failedCandidates are the charts and kustomizations that neither render nor look like a root.
	failedCandidates []*candidate

	planCache *input.PlanCache
	scans     memo.Map[scope, *scanResult]
}

// NewRepository returns a repository that is ready for discovery.
func (r *Discoverer) NewRepository(t *source.Version, c *config.Config) *Repository {
	return &Repository{Discoverer: r, Tree: t, Config: c, planCache: input.NewPlanCache(t)}
}

// newView returns a view of the tree whose recorded reads are discarded.
func (s *Repository) newView() input.View {
	return s.planCache.NewReadSet().View(s.Tree.Snapshot)
}

// ReadFile reads a file of the side, and follows symlinks within the tree.
func (s *Repository) ReadFile(name string) ([]byte, error) {
	return s.newView().ReadFile(name)
}
