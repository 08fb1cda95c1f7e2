package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// maxConcurrentFetches limits the concurrent dependency fetches of one chart.
const maxConcurrentFetches = 8

// committedChart is a chart directory with its parsed metadata and committed subcharts.
type committedChart struct {
	chartDirectory
	dir       string
	metadata  *chart.Metadata
	subcharts []subchart
}

type committedKey string

type builtKey struct {
	dir, repositories string
	passCredentials   bool
}

// planChart returns the chart in dir with all of its dependencies. Like Argo
// CD, it builds them only if a declared one is missing.
func planChart(ctx context.Context, view input.View, dir string, target job.Target, passCredentials bool) (*input.Bundle, error) {
	c, err := input.ComputeShared(view, committedKey(dir), func(view input.View) (*committedChart, error) { return readCommittedChart(view, dir) })
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", dir, err)
	}
	if !slices.ContainsFunc(c.metadata.Dependencies, c.isMissing) {
		return c.files, nil
	}
	declared, err := resolveRepositoryAliases(c.metadata.Dependencies, target.HelmRepositories)
	if err == nil && target.Enforcement != job.EnforcementOff {
		err = c.checkRepositoriesAdded(target.HelmRepositories)
	}
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", dir, err)
	}
	key := builtKey{dir: dir, passCredentials: passCredentials}
	for _, dependency := range declared {
		key.repositories += dependency.Repository + "\n"
	}
	files, err := input.ComputeShared(view, key, func(view input.View) (*input.Bundle, error) {
		return c.buildDependencies(ctx, view, declared, passCredentials)
	})
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", dir, err)
	}
	return files, nil
}

func readCommittedChart(view input.View, dir string) (c *committedChart, err error) {
	c = &committedChart{dir: dir}
	if c.chartDirectory, err = readChartDirectory(view, dir, false); err != nil {
		return nil, err
	}
	if c.metadata, err = readMetadata(c.files); err != nil {
		return nil, err
	}
	if len(c.metadata.Dependencies) > 0 {
		c.subcharts, err = readSubcharts(c.files)
	}
	return c, err
}

func (c *committedChart) isMissing(dependency *chart.Dependency) bool {
	return !slices.ContainsFunc(c.subcharts, func(s subchart) bool { return s.name == dependency.Name })
}

// checkRepositoriesAdded mirrors Helm's Manager.hasAllRepos, which runs only for a chart with a lock file. Argo CD's
// getHelmDependencyRepos adds an https:// repository by itself, and an http:// one only from a repository Secret.
func (c *committedChart) checkRepositoriesAdded(repositories map[string]string) error {
	if _, isLocked := findLockFile(c.files); !isLocked {
		return nil
	}
	for _, dependency := range c.metadata.Dependencies {
		isSameURL := func(url string) bool {
			return strings.TrimSuffix(url, "/") == strings.TrimSuffix(dependency.Repository, "/")
		}
		if strings.HasPrefix(dependency.Repository, "http://") && !slices.ContainsFunc(slices.Collect(maps.Values(repositories)), isSameURL) {
			return fmt.Errorf("dependency %s: no repository definition for %s: use https://, or the @name of a repository Secret", dependency.Name, redactURL(dependency.Repository))
		}
	}
	return nil
}

// resolveRepositoryAliases replaces the names of repositories by their URLs.
func resolveRepositoryAliases(dependencies []*chart.Dependency, repositories map[string]string) ([]*chart.Dependency, error) {
	var all []*chart.Dependency
	for _, dependency := range dependencies {
		resolved := *dependency
		name, named := strings.CutPrefix(dependency.Repository, "@")
		if !named {
			name, named = strings.CutPrefix(dependency.Repository, "alias:")
		}
		if named {
			if resolved.Repository = repositories[name]; resolved.Repository == "" {
				return nil, fmt.Errorf("dependency %s: no repository Secret is named %q: commit one, or use the repository's URL", dependency.Name, name)
			}
		} else if dependency.Repository != "" && !strings.Contains(dependency.Repository, "://") {
			return nil, fmt.Errorf("dependency %s: repository %q is neither a URL nor an @name", dependency.Name, dependency.Repository)
		}
		all = append(all, &resolved)
	}
	return all, nil
}

// buildDependencies mirrors Helm's downloader.Manager.Build ("helm dependency build"). A committed archive is kept only if it has the
// name and version that would be fetched.
func (c *committedChart) buildDependencies(ctx context.Context, view input.View, declared []*chart.Dependency, passCredentials bool) (*input.Bundle, error) {
	required, err := readLockedDependencies(c.files, c.metadata, declared)
	if err != nil {
		return nil, err
	}
	outdated := map[string]bool{}
	for _, s := range c.subcharts {
		outdated[s.archive] = !slices.ContainsFunc(required, s.satisfies)
	}
	files := slices.DeleteFunc(slices.Clone(c.files.Files), func(f input.File) bool { return outdated[f.Name] })
	missing := slices.DeleteFunc(slices.Clone(required), func(d *chart.Dependency) bool {
		return slices.ContainsFunc(c.subcharts, func(s subchart) bool { return s.satisfies(d) })
	})

	var firstErr error
	added := map[string]bool{}
	for i, result := range fetchDependencies(ctx, view.ReadSet, missing, passCredentials) {
		dependency, err := missing[i], result.err
		var found chartDirectory
		switch {
		case err != nil:
		case isRemote(dependency):
			found, err = readChartDirectory(result.view, ".", true)
		default:
			found, err = c.readLocalDependency(view, dependency)
		}
		var chartDir string
		if err == nil {
			chartDir, err = c.resolveDependencyDir(found, dependency)
		}
		if err != nil {
			// Continue, so that the ReadSet includes the remaining dependencies.
			firstErr = cmp.Or(firstErr, fmt.Errorf("dependency %s: %w", dependency.Name, err))
		} else if !added[chartDir] {
			added[chartDir] = true
			for _, file := range found.files.Files {
				files = append(files, file.WithName(chartDir+"/"+file.Name))
			}
		}
	}
	return input.NewBundle(files), firstErr
}

func (s subchart) satisfies(dependency *chart.Dependency) bool {
	if s.archive != "" && dependency.Repository != "" {
		return s.name == dependency.Name && s.version == dependency.Version && isRemote(dependency)
	}
	return s.name == dependency.Name && util.IsCompatibleRange(dependency.Version, s.version)
}

func isRemote(dependency *chart.Dependency) bool {
	return dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
}

type fetchResult struct {
	view input.View
	err  error
}

// fetchDependencies fetches the remote dependencies concurrently. The results have the indexes of dependencies. Fetching records no
// read in list.
func fetchDependencies(ctx context.Context, list *input.ReadSet, dependencies []*chart.Dependency, passCredentials bool) []fetchResult {
	results := make([]fetchResult, len(dependencies))
	semaphore := make(chan struct{}, maxConcurrentFetches)
	var fetches sync.WaitGroup
	for i, d := range dependencies {
		if isRemote(d) {
			semaphore <- struct{}{}
			fetches.Go(func() {
				defer func() { <-semaphore }()
				if _, err := semver.NewConstraint(d.Version); err != nil {
					results[i].err = fmt.Errorf("version %q: %w", d.Version, err)
					return
				}
				results[i].view, results[i].err = list.Chart(ctx, d.Repository, d.Name, d.Version, passCredentials)
			})
		}
	}
	fetches.Wait()
	return results
}

func (c *committedChart) readLocalDependency(view input.View, dependency *chart.Dependency) (chartDirectory, error) {
	switch dir := strings.TrimPrefix(dependency.Repository, "file://"); {
	case dependency.Repository == "":
		return chartDirectory{}, fmt.Errorf("it has no repository, and charts/ does not contain version %q of it", dependency.Version)
	case path.IsAbs(dir):
		return chartDirectory{}, fmt.Errorf("%s %w", dependency.Repository, tree.ErrOutside)
	default:
		return readChartDirectory(view, path.Join(c.dir, dir), false)
	}
}

// resolveDependencyDir validates the chart found against dependency, and returns its directory in the bundle.
func (c *committedChart) resolveDependencyDir(found chartDirectory, dependency *chart.Dependency) (string, error) {
	metadata, err := readMetadata(found.files)
	if err != nil {
		return "", err
	}
	archived := "charts/" + metadata.Name + "-" + metadata.Version + ".tgz"
	switch {
	case metadata.Name != dependency.Name:
		return "", fmt.Errorf("the resolved chart is named %q", metadata.Name)
	case !isRemote(dependency) && !util.IsCompatibleRange(dependency.Version, metadata.Version):
		return "", fmt.Errorf("the resolved chart has version %s, which is not %q", metadata.Version, dependency.Version)
	case isIgnored(c.rules, "charts", tree.Dir) || isIgnored(c.rules, archived, tree.File):
		return "", fmt.Errorf(".helmignore hides %s from Helm: anchor the rule with a leading slash, or remove it", archived)
	}
	// The directory name includes the digest of the committed files, so it cannot collide with one of them.
	return "charts/" + c.files.Digest[:16] + "-" + metadata.Name + "-" + metadata.Version + "-built", nil
}
