package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
)

// discoveredSide is one tree and all that was discovered in it.
type discoveredSide struct {
	*discover.Repository
	name     fleet.Side
	fleets   []*evaluate.Fleet
	findings []fleet.Diagnostic
	// pluginPolicy is the file of the side's own plugin policy, if it has one.
	pluginPolicy string
}

// sidePair is the head and, for a diff, the baseline.
type sidePair struct {
	// base is nil without a baseline.
	head, base *discoveredSide
	// opened are the trees before, and trees those after, the repository's URL and root were inferred.
	opened, trees *source.Versions
}

// list returns the head first.
func (p *sidePair) list() []*discoveredSide {
	if p.base == nil {
		return []*discoveredSide{p.head}
	}
	return []*discoveredSide{p.head, p.base}
}

// isEmpty reports whether no side has an Application, or anything that failed to declare some.
func (p *sidePair) isEmpty() bool {
	return !slices.ContainsFunc(p.list(), func(s *discoveredSide) bool {
		return slices.ContainsFunc(s.fleets, func(f *evaluate.Fleet) bool {
			return !f.AllRootsFailed() && len(f.Applications)+len(f.FailedSets)+len(f.FailedRoots) > 0
		})
	})
}

// discoverSides discovers each side under its own configuration. If the working
// directory is below the repository's root and has no fleet, it uses the root.
func (r *run) discoverSides(ctx context.Context) (*sidePair, error) {
	p, err := r.discoverWith(ctx, r.trees, r.configure)
	usesWorkingDirectory := r.request.Path == "" && r.request.PathOrig == "" && len(r.request.Entries)+len(r.request.DiscoverKustomize) == 0
	if err == nil && usesWorkingDirectory && r.trees.Head.Dir != "." && p.isEmpty() {
		p, err = r.discoverWith(ctx, &source.Versions{Head: withRootDirectory(r.trees.Head), Base: withRootDirectory(r.trees.Base)}, r.configure)
	}
	if err != nil {
		return nil, err
	}
	return p, r.checkNames(p.list())
}

func withRootDirectory(t *source.Version) *source.Version {
	if t == nil {
		return nil
	}
	root := *t
	root.Dir = "."
	return &root
}

// discoverWith discovers the fleets of the sides that configure makes from opened.
func (r *run) discoverWith(ctx context.Context, opened *source.Versions, configure func(*source.Versions) (*sidePair, error)) (*sidePair, error) {
	p, err := configure(opened)
	if err != nil {
		return nil, err
	}
	references := make([][]source.Reference, 2)
	for i, s := range p.list() {
		if references[i], err = s.ListReferences(ctx); err != nil {
			return nil, s.wrapError(err)
		}
	}
	adopted := *p.trees
	findings := adopted.InferRepositoryURL(references[0], references[1])
	if adopted != *p.trees {
		if p, err = configure(&adopted); err != nil {
			return nil, err
		}
	}
	p.opened = opened
	var discovered [2][]*discover.Fleet
	if err := cmp.Or(parallel.Map(p.list(), func(s *discoveredSide) (err error) {
		s.findings = findings
		discovered[slices.Index(p.list(), s)], err = s.DiscoverFleets(ctx)
		return s.wrapError(err)
	})...); err != nil {
		return nil, err
	}
	for i, s := range p.list() {
		for _, f := range s.RestoreFailedRoots(discovered[i], discovered[1-i]) {
			s.fleets = append(s.fleets, r.evaluator.GetFleet(f))
		}
	}
	return p, nil
}

// configure reads each side's configuration file. A baseline without one uses the head's roots, but not its exclusions, filters and
// gates.
func (r *run) configure(trees *source.Versions) (*sidePair, error) {
	headConfig, err := config.Load(trees.Head.Snapshot, trees.Head.Dir)
	if err != nil {
		return nil, err
	}
	if trees.Base == nil {
		return r.newSidePair(trees, headConfig, headConfig)
	}
	baseConfig, loadErr := config.Load(trees.Base.Snapshot, trees.Base.Dir)
	if loadErr != nil || baseConfig.File == "" {
		baseConfig = headConfig.WithoutPolicy()
	}
	p, err := r.newSidePair(trees, headConfig, baseConfig)
	if err == nil && loadErr != nil {
		p.head.SkipNotes = append(p.head.SkipNotes, fleet.CodeBaselineConfig.Newf("the baseline's configuration is skipped: %v", loadErr))
	}
	return p, err
}

func (r *run) newSidePair(trees *source.Versions, headConfig, baseConfig *config.Config) (*sidePair, error) {
	p := &sidePair{trees: new(*trees)}
	// Both sides must agree on what is this repository, or a change of alias would read as a change of everything.
	aliases, revisions := slices.Concat(headConfig.Aliases, baseConfig.Aliases), slices.Concat(headConfig.FollowRevisions, baseConfig.FollowRevisions)
	if len(aliases)+len(revisions) > 0 {
		if p.trees.Head = trees.Head.WithAliases(aliases, revisions); trees.Base != nil {
			p.trees.Base = trees.Base.WithAliases(aliases, revisions)
		}
	}
	p.head = &discoveredSide{Repository: r.discoverer.NewRepository(p.trees.Head, headConfig), name: fleet.Head}
	if trees.Base != nil {
		p.base = &discoveredSide{Repository: r.discoverer.NewRepository(p.trees.Base, baseConfig), name: fleet.Base}
	}
	for _, s := range p.list() {
		excluding := baseConfig
		if r.request.BaselineOnly {
			excluding = headConfig // The head is a stream that has applied its own. A BaselineComparison shows what that hides.
		}
		fromFlags, err := discover.NewExclusions(s.Tree.Dir, r.request.ExcludePatterns)
		if err != nil {
			return nil, fmt.Errorf("--exclude: %w", err)
		}
		fromFile, err := discover.NewExclusions(excluding.Dir(), excluding.Exclude)
		if err != nil {
			return nil, fmt.Errorf("%s: exclude: %w", excluding.File, err)
		}
		s.Exclusions = slices.Concat(fromFlags, fromFile)
	}
	return p, r.readPluginPolicies(p.list())
}

// wrapError adds the side to an error about the baseline.
func (s *discoveredSide) wrapError(err error) error {
	if err != nil && s.name == fleet.Base {
		return fmt.Errorf("in the baseline: %w", err)
	}
	return err
}

// checkNames rejects an entry or an environment that no side has.
func (r *run) checkNames(sides []*discoveredSide) error {
	var known []string
	for _, s := range sides {
		for _, f := range s.fleets {
			known = append(known, f.Name)
		}
	}
	for _, name := range r.request.Environments {
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return fmt.Errorf("--env %s: no such environment (found: %s)", name, cmp.Or(strings.Join(slices.Compact(known), ", "), "none with a name"))
		}
	}
	for _, f := range sides[0].fleets {
		for _, root := range f.Missing {
			// If the change deletes an entry, its Applications are removed.
			if len(sides) == 1 || !sides[1].hasRoot(f.Name, root) {
				return fmt.Errorf("entry %s does not exist", root)
			}
		}
	}
	return nil
}

func (s *discoveredSide) hasRoot(environment, root string) bool {
	f := s.getFleet(environment)
	return f != nil && !slices.Contains(f.Missing, root)
}

// getFleet returns the side's fleet for an environment, or nil. The side may be nil too.
func (s *discoveredSide) getFleet(environment string) *evaluate.Fleet {
	if s == nil {
		return nil
	}
	i := slices.IndexFunc(s.fleets, func(f *evaluate.Fleet) bool { return f.Name == environment })
	if i < 0 {
		return nil
	}
	return s.fleets[i]
}
