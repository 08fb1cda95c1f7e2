package coverage

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/directory"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// usage is what the sides do with one changed file.
type usage struct {
	// isRendered and wasRendered are set if a source or a generator uses the file on the head and on the baseline.
	isRendered, wasRendered bool
	// isLoaded is set if a source may read the file, although there is no evidence that it does.
	isLoaded bool
	// declares is set if discovery took an object from the file.
	declares bool
	// skipReason says why a directory source of the head gets no manifest from the file.
	skipReason   string
	applications map[string]bool
	// failures are those that read the file.
	failures []*failure
}

func (u *usage) addApplication(app *discover.Application) {
	if app == nil || app.Entry != nil {
		return
	}
	if u.applications == nil {
		u.applications = map[string]bool{}
	}
	u.applications[app.String()] = true
}

func (u *usage) listApplications() []string {
	return slices.Sorted(maps.Keys(u.applications))
}

// sideScanner records the usages and failures of one side.
type sideScanner struct {
	*classifier
	side, other DiscoveredTree
	isHead      bool
	// changedReads selects the reads of changed files, and fileAccesses those of templates that mention .Files.
	changedReads, fileAccesses *input.Filter
	// counterparts are the Applications of the other side, by name.
	counterparts map[fleet.Name][]member
}

// member is an Application or an entry, and its fleet.
type member struct {
	fleet *evaluate.Fleet
	*discover.Application
}

func (s DiscoveredTree) listMembers() []member {
	var members []member
	for _, f := range s.Fleets {
		for _, app := range f.ListMembers() {
			members = append(members, member{f, app})
		}
	}
	return members
}

func (c *classifier) addSide(ctx context.Context, side, other DiscoveredTree, isHead bool) {
	s := &sideScanner{classifier: c, side: side, other: other, isHead: isHead}
	s.changedReads = input.NewFilter(func(read input.Read) bool { return read.From == side.Tree.Snapshot && c.usages[read.Name] != nil })
	s.fileAccesses = input.NewFilter(mayAccessChartFiles)
	for _, m := range side.listMembers() {
		s.addMember(ctx, m)
	}
	for _, f := range side.Fleets {
		for _, o := range f.Objects {
			if u := c.usages[o.File]; u != nil {
				u.declares = true
			}
		}
		for _, list := range f.GeneratorInputs {
			for _, read := range s.changedReads.Select(list) {
				s.markRendered(read.Name, nil)
			}
		}
		s.addFailedSets(f)
		s.addFailedRoots(f)
	}
}

func (s *sideScanner) markRendered(name string, app *discover.Application) {
	u := s.usages[name]
	u.isRendered, u.wasRendered = u.isRendered || s.isHead, u.wasRendered || !s.isHead
	u.addApplication(app)
}

func (s *sideScanner) addMember(ctx context.Context, m member) {
	if u := s.usages[m.Origin.File]; u != nil {
		u.addApplication(m.Application)
	}
	if m.GeneratorInputs != nil {
		for _, read := range s.changedReads.Select(m.GeneratorInputs) {
			s.usages[read.Name].addApplication(m.Application)
		}
	}
	reads := s.changedReads.Select(m.Inputs)
	if s.addFailedMember(ctx, m, reads) {
		return
	}
	for _, read := range reads {
		u := s.usages[read.Name]
		if read.Auxiliary && !s.usesAuxiliaryFile(ctx, m, read.Name, len(reads) == 1) {
			continue
		}
		if reason := s.describeSkippedFile(m, read); reason == "" {
			s.markRendered(read.Name, m.Application)
		} else if u.isLoaded = true; s.isHead {
			u.skipReason = reason
		}
	}
}

// usesAuxiliaryFile reports whether a chart's templates read a file that the Application does not name.
func (s *sideScanner) usesAuxiliaryFile(ctx context.Context, m member, name string, isOnlyChange bool) bool {
	if isProse(name) && s.side.Repository == s.other.Repository {
		return false
	}
	if len(s.fileAccesses.Select(m.Inputs)) == 0 {
		return isOnlyChange && s.side.Repository != s.other.Repository && s.outputDiffers(ctx, m)
	}
	s.usages[name].isLoaded = true
	isValuesFile := strings.Contains(path.Base(name), "values") || path.Base(path.Dir(name)) == "values"
	return !isValuesFile && !isProse(name) || s.side.Repository != s.other.Repository && s.outputDiffers(ctx, m)
}

// mayAccessChartFiles reports whether a read is of a template or a packaged chart that may use .Files.
func mayAccessChartFiles(read input.Read) bool {
	if read.From == nil || read.Kind != tree.File || read.Auxiliary || !strings.Contains("/"+read.Name, "/templates/") && path.Ext(read.Name) != ".tgz" {
		return false
	}
	if path.Ext(read.Name) == ".tgz" {
		return true
	}
	content, _ := read.From.ReadFile(read.Name) // The render reports an unreadable file.
	return bytes.Contains(content, []byte(".Files"))
}

// findCounterparts returns the other side's Applications with the name of m, in its environment if there are any there.
func (s *sideScanner) findCounterparts(m member) []member {
	if s.counterparts == nil {
		s.counterparts = map[fleet.Name][]member{}
		for _, other := range s.other.listMembers() {
			s.counterparts[other.Name] = append(s.counterparts[other.Name], other)
		}
	}
	all := s.counterparts[m.Name]
	if !slices.ContainsFunc(s.other.Fleets, func(f *evaluate.Fleet) bool { return f.Name == m.fleet.Name }) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(other member) bool { return other.fleet.Name != m.fleet.Name })
}

func (s *sideScanner) outputDiffers(ctx context.Context, m member) bool {
	manifests := m.fleet.Render(ctx, m.Application).Manifests
	return !slices.ContainsFunc(s.findCounterparts(m), func(other member) bool {
		return slices.EqualFunc(manifests, other.fleet.Render(ctx, other.Application).Manifests, func(a, b manifest.Manifest) bool { return bytes.Equal(a.JSON, b.JSON) })
	})
}

// describeSkippedFile says why no source of m gets a manifest from a file that a directory source lists, or returns "".
func (s *sideScanner) describeSkippedFile(m member, read input.Read) (reason string) {
	if read.Digest == (tree.Digest{}) || s.side.Repository == s.other.Repository || strings.HasPrefix(path.Base(read.Name), ".argocd-source") {
		return ""
	}
	for _, plan := range m.Plans {
		for file := range plan.Content.All() {
			if file.Digest != read.Digest {
				continue
			}
			if plan.Type != v1alpha1.ApplicationSourceTypeDirectory || plan.Opaque || m.IsWardn() {
				return ""
			}
			if reason = directory.DescribeSkip(file); reason == "" {
				return ""
			}
			break
		}
	}
	if reason != "" {
		reason = "Argo CD skips it in " + m.String() + ": " + reason
	}
	return reason
}
