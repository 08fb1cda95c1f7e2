package discover

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// DefaultEnvironment names the committed roots where there are other environments too.
const DefaultEnvironment = "default"

// inference infers the environments of a repository that has no configured roots.
type inference struct {
	*Repository
	scanned *scanResult
	// template is an environment without roots, from which the others are copied.
	template *Environment
	// objects and invalidFiles come from the committed files that no kustomization includes.
	objects      []*Object
	invalidFiles []*fleet.Root
	notes        []fleet.Diagnostic
}

func (s *Repository) newInference() (*inference, error) {
	x, err := s.scanAll()
	if err != nil {
		return nil, err
	}
	n := &inference{Repository: s, scanned: x}
	n.objects, n.invalidFiles = x.listStandalone()
	applicationSources := x.findApplicationSources()
	n.objects = slices.DeleteFunc(n.objects, func(o *Object) bool {
		isUnlisted := IsApplicationOrSet(o.Manifest) && applicationSources[path.Dir(o.File)] && !n.deploysOwnDirectory(o)
		if isUnlisted {
			n.notes = append(n.notes, fleet.CodePassedOver.Newf("%s is not taken as a root: the kustomization beside it lists Applications, but not this one", o.File).WithLocation(o.File, o.Line))
		}
		return isUnlisted
	})
	if n.template, err = s.newEnvironment("", config.Target{}); err != nil {
		return nil, err
	}
	n.template.Inferred = true
	return n, nil
}

func (s *Repository) infer(ctx context.Context) ([]*Fleet, error) {
	n, err := s.newInference()
	if err != nil {
		return nil, err
	}
	committed := n.discoverCommitted(ctx)
	likely, others := s.listCandidates(n.scanned)
	likely = slices.DeleteFunc(likely, func(c *candidate) bool {
		return slices.ContainsFunc(committed, func(f *Fleet) bool { return f.rendersDirectory(c.dir) })
	})
	others = s.removeUsed(others, slices.Concat(committed, n.discoverCandidates(ctx, likely)))
	n.discoverCandidates(ctx, others)
	others = slices.DeleteFunc(others, func(c *candidate) bool {
		if c.fleet.AllRootsFailed() {
			s.failedCandidates = append(s.failedCandidates, c)
		}
		return !c.fleet.declaresApplications()
	})
	s.skippedSamples = slices.Clone(n.scanned.samples)
	candidates := n.removeSampleCandidates(slices.Concat(likely, others), committed)
	fleets := n.groupIntoEnvironments(ctx, committed, n.filterCandidates(candidates))
	s.SkipNotes = append(s.SkipNotes, n.notes...)
	return fleets, nil
}

// removeUsed drops the candidates that an Application or an entry of fleets already renders or includes.
func (s *Repository) removeUsed(candidates []*candidate, fleets []*Fleet) []*candidate {
	if len(candidates) == 0 {
		return nil
	}
	used := map[string]bool{}
	for _, f := range fleets {
		for read := range f.ListInputs() {
			if read.From == s.Tree.Snapshot && read.Kind == tree.File && isSourceMarker(path.Base(read.Name)) {
				used[path.Dir(read.Name)] = true
			}
		}
		for _, app := range f.Applications {
			for _, dir := range f.listLocalDirectories(app) {
				used[dir] = true
			}
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return used[c.dir] })
}

// RestoreFailedRoots appends to fleets each root that fails on this side and has
// Applications in otherFleets, so that they are unknown here and not absent.
func (s *Repository) RestoreFailedRoots(fleets, otherFleets []*Fleet) []*Fleet {
	for _, c := range s.failedCandidates {
		for _, other := range otherFleets {
			if other.AllRootsFailed() || !slices.ContainsFunc(other.entries, func(e *Entry) bool { return e.Source.Equals(new(c.buildSource())) }) {
				continue
			}
			if i := slices.IndexFunc(fleets, func(f *Fleet) bool { return f.Name == other.Name }); i >= 0 {
				fleets[i].FailedRoots = append(fleets[i].FailedRoots, c.fleet.FailedRoots...)
			} else {
				c.fleet.Name = other.Name
				fleets = append(fleets, c.fleet)
			}
		}
	}
	return fleets
}

// deploysOwnDirectory reports whether a source of o is the directory that contains o. Until this repository's URL is known, any
// repoURL matches.
func (n *inference) deploysOwnDirectory(o *Object) bool {
	return slices.ContainsFunc(listReferences(o), func(r source.Reference) bool {
		return slices.ContainsFunc(r.Paths, func(name string) bool { return path.Clean(name) == path.Dir(o.File) }) &&
			(n.Tree.IsSelf(r.URL) || !slices.ContainsFunc(n.scanned.objects, n.namesOwnRepository))
	})
}

func (n *inference) namesOwnRepository(o *Object) bool {
	return slices.ContainsFunc(listReferences(o), func(r source.Reference) bool { return n.Tree.IsSelf(r.URL) })
}

// newCommittedEnvironment returns an environment with the committed objects for which own returns true.
func (n *inference) newCommittedEnvironment(name string, own func(*Object) bool) *Environment {
	env := *n.template
	env.Name = name
	env.addCommitted(slices.DeleteFunc(slices.Clone(n.objects), func(o *Object) bool { return !own(o) }), nil)
	return &env
}

func isSharedObject(o *Object) bool {
	return !IsApplicationOrSet(o.Manifest) && o.Kind != "Secret"
}

func (n *inference) newCandidateEnvironment(name string, own func(*Object) bool, candidates ...*candidate) *Environment {
	env := n.newCommittedEnvironment(name, own)
	for _, c := range candidates {
		env.addEntry(c.buildSource())
	}
	return env
}

// discoverCandidates discovers a separate fleet for each of candidates.
func (n *inference) discoverCandidates(ctx context.Context, candidates []*candidate) []*Fleet {
	return parallel.Map(candidates, func(c *candidate) *Fleet {
		c.fleet = n.discoverToFixedPoint(ctx, n.newCandidateEnvironment("", isSharedObject, c))
		return c.fleet
	})
}

// filterCandidates drops the candidates that deploy nothing, and those that would count a fleet twice.
func (n *inference) filterCandidates(candidates []*candidate) []*candidate {
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !c.fleet.declaresApplications() && !c.fleet.AllRootsFailed() })
	hasVariants := map[string]bool{}
	for _, c := range candidates {
		hasVariants[c.dir] = hasVariants[c.dir] || c.variant != "" && c.fleet.declaresApplications()
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool {
		target, is := c.findBootstrapTarget(hasVariants)
		if is {
			n.skipCandidate(c, "it only bootstraps "+target+", whose values files name the environments")
		}
		return is
	})
	roots := map[string]bool{}
	for _, c := range candidates {
		roots[c.dir] = true
	}
	// Iterating in reverse keeps the first of two candidates that render each other.
	for i, c := range slices.Backward(slices.Clone(candidates)) {
		if slices.ContainsFunc(candidates, func(other *candidate) bool { return other.dir != c.dir && other.fleet.rendersDirectory(c.dir) }) {
			candidates = slices.Delete(candidates, i, i+1)
		}
	}
	return n.removeRedundantCharts(candidates, roots)
}

// removeRedundantCharts drops each chart without variants whose Applications either are in a named environment or only deploy one of
// roots. Such a chart gets its values from outside the repository.
func (n *inference) removeRedundantCharts(candidates []*candidate, roots map[string]bool) []*candidate {
	named := map[string]bool{}
	for _, c := range candidates {
		for _, app := range c.fleet.Applications {
			named[app.Name.Name] = named[app.Name.Name] || c.variant != ""
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		isDuplicate := func(app *Application) bool { return named[app.Name.Name] }
		isOwn := func(app *Application) bool {
			return !isDuplicate(app) && !slices.ContainsFunc(c.fleet.listLocalDirectories(app), func(dir string) bool { return roots[dir] })
		}
		isRedundant := c.isChart && c.variant == "" && slices.ContainsFunc(c.fleet.Applications, isDuplicate) && !slices.ContainsFunc(c.fleet.Applications, isOwn)
		if isRedundant {
			n.skipCandidate(c, "it has no values for an environment, and no Application that the environments lack")
		}
		return isRedundant
	})
}

// findBootstrapTarget reports whether c is a chart without variants that only deploys a chart with variants, and returns that chart.
func (c *candidate) findBootstrapTarget(hasVariants map[string]bool) (target string, is bool) {
	if !c.isChart || c.variant != "" {
		return "", false
	}
	for _, app := range c.fleet.Applications {
		if app.Parent == nil || app.Parent.Entry == nil {
			continue
		}
		dirs := c.fleet.listLocalDirectories(app)
		i := slices.IndexFunc(dirs, func(dir string) bool { return hasVariants[dir] })
		if i < 0 {
			return "", false
		}
		target = dirs[i]
	}
	return target, target != ""
}

func (n *inference) skipCandidate(c *candidate, reason string) {
	n.notes = append(n.notes, fleet.CodePassedOver.Newf("%s is not taken as a root: %s", c.dir, reason).WithLocation(c.dir, 0))
}

// groupIntoEnvironments names the chosen candidates, and puts those with one name into one environment.
func (n *inference) groupIntoEnvironments(ctx context.Context, committed []*Fleet, chosen []*candidate) []*Fleet {
	if len(committed) == 1 && slices.ContainsFunc(chosen, func(c *candidate) bool { return !c.fleet.AllRootsFailed() }) {
		committed[0].Name = DefaultEnvironment
	}
	groups := map[string][]*candidate{}
	for _, c := range chosen {
		name := cmp.Or(c.variant, deriveEnvironmentName(c.dir))
		groups[name] = append(groups[name], c)
	}
	for name, group := range maps.Clone(groups) {
		if slices.ContainsFunc(committed, func(f *Fleet) bool { return f.Name == name }) || hasCommonApplication(group) {
			delete(groups, name)
			for _, c := range group {
				groups[path.Join(c.dir, c.variant)] = []*candidate{c}
			}
		}
	}
	isOnly := len(committed) == 0 && len(groups) == 1
	fleets := slices.Concat(committed, parallel.Map(slices.Collect(maps.Keys(groups)), func(name string) *Fleet {
		group := groups[name]
		if len(group) == 1 && !isOnly {
			group[0].fleet.Name = name
			return group[0].fleet
		}
		return n.discoverToFixedPoint(ctx, n.newCandidateEnvironment(name, func(o *Object) bool { return isOnly || isSharedObject(o) }, group...))
	}))
	slices.SortFunc(fleets, func(a, b *Fleet) int { return strings.Compare(a.Name, b.Name) })
	return fleets
}

// hasCommonApplication reports whether two of the candidates have an Application name in common.
func hasCommonApplication(group []*candidate) bool {
	owner := map[fleet.Name]*candidate{}
	for _, c := range group {
		for _, app := range c.fleet.Applications {
			if first, seen := owner[app.Name]; seen && first != c {
				return true
			}
			owner[app.Name] = c
		}
	}
	return false
}

// deriveEnvironmentName returns the last element of dir that is not a generic name such as "apps".
func deriveEnvironmentName(dir string) string {
	generic := []string{".", "app-of-apps", "applications", "apps", "argo-cd", "argocd", "base", "bootstrap", "charts", "kustomize", "manifests", "overlays", "root"}
	for _, part := range slices.Backward(strings.Split(dir, "/")) {
		if !slices.Contains(generic, part) {
			return part
		}
	}
	if dir == "." {
		return "root"
	}
	return path.Base(dir)
}

func (f *Fleet) declaresApplications() bool {
	return slices.ContainsFunc(f.Objects, func(o *Object) bool { return IsApplicationOrSet(o.Manifest) })
}

// AllRootsFailed reports whether the fleet consists only of inferred roots that failed to render.
func (f *Fleet) AllRootsFailed() bool {
	return len(f.FailedRoots) > 0 && !f.declaresApplications() && !slices.ContainsFunc(f.FailedRoots, func(r *fleet.Root) bool { return !r.Optional })
}

// rendersDirectory reports whether an Application of the fleet has a directory of this repository as its source, at any revision.
func (f *Fleet) rendersDirectory(dir string) bool {
	return slices.ContainsFunc(f.Applications, func(app *Application) bool { return slices.Contains(f.listLocalDirectories(app), dir) })
}

func (f *Fleet) listLocalDirectories(app *Application) []string {
	var dirs []string
	for _, source := range app.GetSources() {
		if source.Path != "" && f.Repository.Tree.IsSelf(source.RepoURL) {
			dirs = append(dirs, path.Clean(source.Path))
		}
	}
	return dirs
}
