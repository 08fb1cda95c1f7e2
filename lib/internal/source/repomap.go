package source

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// repoMapping is one --repo-map entry.
type repoMapping struct {
	location
	// url has no credentials.
	url string
}

// mappedSnapshots caches the snapshots of the mappings inside one side's tree.
type mappedSnapshots = memo.Map[repoMapping, *tree.Snapshot]

func (s *store) mapRepositories(pairs []string) error {
	s.mappings = map[string]repoMapping{}
	for _, pair := range pairs {
		url, dir, _ := strings.Cut(pair, "=")
		key, redactedURL := repourl.Normalize(url), repourl.Redact(url)
		if key == "" || dir == "" {
			return fmt.Errorf("--repo-map %s: expected URL=PATH", redactedURL)
		}
		loc, err := s.locateDirectory(dir)
		if err != nil {
			return fmt.Errorf("--repo-map %s=%w", redactedURL, err)
		}
		if previous, isDuplicate := s.mappings[key]; isDuplicate && previous.location != loc {
			return fmt.Errorf("--repo-map gives two directories for %s", redactedURL)
		}
		s.mappings[key] = repoMapping{loc, redactedURL}
	}
	return nil
}

// openMappedDirectory opens the directory of m. One inside the checkout is read from s.Snapshot,
// so that changes to it appear in the diff; any other is read from disk.
func (s *Version) openMappedDirectory(m repoMapping) (*tree.Snapshot, error) {
	if s.store.isAlias(m) {
		return s.Snapshot, nil
	}
	for _, loc := range s.store.locations {
		root := loc.root
		if s.Dir != s.location.dir { // The side was re-rooted.
			root = loc.hostPath()
		}
		if dir, inside := makeRelative(root, m.hostPath()); inside && m.checkout == loc.checkout {
			return s.mapped.Do(m, func() (*tree.Snapshot, error) {
				return &tree.Snapshot{Tree: openSubtreeOrEmpty(s.Snapshot, dir), URL: m.url, Revision: s.Snapshot.Revision}, nil
			})
		}
	}
	return s.store.revisions.Do(revisionKey{url: m.url}, func() (*tree.Snapshot, error) {
		v, err := m.openWorkingState()
		if err != nil {
			return nil, fmt.Errorf("--repo-map %s: %w", m.url, err)
		}
		fullTree := tree.ExcludePaths(v.snapshot, s.store.listExcludedNames(m.location)...)
		return &tree.Snapshot{Tree: tree.Sub(fullTree, m.dir), URL: m.url, Revision: v.snapshot.Revision}, nil
	})
}

// findChartMapping finds the entry for one chart, or else for its repository. A
// registry may be written with or without oci://.
func (s *store) findChartMapping(url, name string) (repoMapping, bool) {
	bare := strings.TrimSuffix(strings.TrimPrefix(url, "oci://"), "/")
	for _, candidate := range []string{bare + "/" + name, bare} {
		for _, scheme := range []string{"", "oci://"} {
			if m, mapped := s.mappings[repourl.Normalize(scheme+candidate)]; mapped {
				return m, true
			}
		}
	}
	return repoMapping{}, false
}

type chartKey struct {
	directory     *tree.Snapshot
	name, version string
}

// openMappedChart opens a chart in the directory of m: NAME/, the directory itself, or the
// highest matching NAME-VERSION.tgz. An unpacked chart matches any version.
func (s *Version) openMappedChart(m repoMapping, name, version string) (*tree.Snapshot, error) {
	directory, err := s.openMappedDirectory(m)
	if err != nil {
		return nil, err
	}
	return s.store.charts.Do(chartKey{directory, name, version}, func() (*tree.Snapshot, error) {
		chart, err := findChart(directory, name, version)
		if err != nil {
			return nil, fmt.Errorf("--repo-map %s: %w", m.url, err)
		}
		chart.URL = m.url
		return chart, nil
	})
}

func findChart(directory tree.Tree, name, version string) (*tree.Snapshot, error) {
	base := path.Base(name)
	for _, dir := range []string{name, base, "."} {
		loc, err := tree.Resolve(directory, dir+"/Chart.yaml")
		if err != nil {
			return nil, err
		}
		if loc.Kind == tree.File {
			return &tree.Snapshot{Tree: tree.Sub(directory, path.Dir(loc.Name)), Revision: version}, nil
		}
	}
	entries, err := directory.ReadDir(".")
	if err != nil {
		return nil, err
	}
	best := findHighestArchiveVersion(entries, base, version)
	if best == nil {
		return nil, fmt.Errorf("the directory has no Chart.yaml, no %[1]s/Chart.yaml and no %[1]s-VERSION.tgz that matches %[2]q", base, version)
	}
	file := base + "-" + best.Original() + ".tgz"
	content, err := directory.ReadFile(file)
	if err != nil {
		return nil, err
	}
	archive, err := tree.UnpackArchive(bytes.NewReader(content), tree.Limits{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &tree.Snapshot{Tree: tree.Sub(archive, base), Revision: best.Original()}, nil
}

// findHighestArchiveVersion returns the highest version of the chart that is in the range, or nil.
func findHighestArchiveVersion(entries []tree.Entry, name, versions string) (best *semver.Version) {
	if versions == "" {
		versions = "*"
	}
	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return nil
	}
	for _, entry := range entries {
		rest, hasName := strings.CutPrefix(entry.Name, name+"-")
		rest, isArchive := strings.CutSuffix(rest, ".tgz")
		if v, err := semver.NewVersion(rest); hasName && isArchive && err == nil && constraint.Check(v) && (best == nil || v.GreaterThan(best)) {
			best = v
		}
	}
	return best
}
