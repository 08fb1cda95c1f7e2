package discover

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

// DefaultArgoCDVersion applies where neither a flag nor the repository gives one.
const DefaultArgoCDVersion = "3.6"

// Fleet is everything that one environment deploys.
type Fleet struct {
	*Environment
	Repository *Repository
	Settings   *settings.Settings
	// ArgoCDVersion is the version that the fleet is rendered for, and VersionReason is its source.
	ArgoCDVersion, VersionReason string

	// Applications are sorted by name, then destination, then origin.
	Applications []*Application
	// RenderedEntries has one element for each of the environment's entries.
	RenderedEntries []*Application
	// Objects are the effective Applications, ApplicationSets, projects and settings, without generated Applications.
	Objects     []*Object
	FailedSets  []*FailedSet
	FailedRoots []*fleet.Root
	Diagnostics []fleet.Diagnostic

	// GeneratorInputs are what the ApplicationSets read.
	GeneratorInputs []*input.ReadSet

	deduplicator deduplicator
}

// FailedSet is an ApplicationSet that could not be expanded.
type FailedSet struct {
	JSON   []byte
	Inputs *input.ReadSet
	Record *fleet.ApplicationSet
}

// ComputeDigest is equal for two fleets that would give one Application the same plans, manifests and comparison rules.
func (f *Fleet) ComputeDigest() string {
	return fmt.Sprint(f.Settings.ComputeDigest(), getHelmMajor(f.ArgoCDVersion), f.GetDefaultKubeVersion(), f.APIVersions)
}

// ListFixtureFiles returns the fixtures that the configuration names for the fleet, from the root of the tree.
func (f *Fleet) ListFixtureFiles() []string {
	var files []string
	for _, name := range f.Fixtures {
		files = append(files, path.Join(f.Repository.Config.Dir(), name))
	}
	return files
}

// ListInputs yields every read of the fleet's plans and generators.
func (f *Fleet) ListInputs() iter.Seq[input.Read] {
	lists := slices.Clone(f.GeneratorInputs)
	for _, app := range f.ListMembers() {
		lists = append(lists, app.Inputs)
	}
	return input.IterateReads(lists...)
}

// ListMembers returns the rendered entries, then the Applications.
func (f *Fleet) ListMembers() []*Application {
	return slices.Concat(f.RenderedEntries, f.Applications)
}

func hasSameContent(a, b *Object) bool {
	return bytes.Equal(a.JSON, b.JSON)
}

// CompareApplications orders Applications as the stream does.
func CompareApplications(a, b *Application) int {
	if order := CompareNames(a.Name, b.Name); order != 0 {
		return order
	}
	x, y := a.GetDestination(), b.GetDestination()
	return cmp.Or(cmp.Compare(x.Server, y.Server), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Namespace, y.Namespace))
}

// CompareNames orders by namespace, then name.
func CompareNames(a, b fleet.Name) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
