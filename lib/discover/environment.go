package discover

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/appset"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Environment contains the roots of one fleet, and the versions that it is rendered for.
type Environment struct {
	// Name is empty if the repository has a single, unnamed fleet.
	Name string
	// Roots are the entries as a configuration file would give them, from the root of the tree.
	Roots []config.Entry
	// Missing lists the configured roots that do not exist in this tree.
	Missing  []string
	Inferred bool
	config.Target

	entries      []*Entry
	objects      []*Object
	invalidFiles []*fleet.Root
	findings     []fleet.Diagnostic
	fixtures     *appset.Fixtures
}

// Entry is a source that is rendered to find Applications, and that no Application deploys.
type Entry struct {
	// Path names it in records and messages.
	Path   string
	Source v1alpha1.ApplicationSource
	// overrides gives its output precedence over committed and rendered duplicates.
	overrides bool
}

// IsSelected reports whether --env selects the environment.
func (f *Fleet) IsSelected() bool {
	return len(f.Repository.Options.Environments) == 0 || slices.Contains(f.Repository.Options.Environments, f.Name)
}

// DiscoverFleets discovers every environment of the side.
func (s *Repository) DiscoverFleets(ctx context.Context) ([]*Fleet, error) {
	if s.usesInference() {
		return s.infer(ctx)
	}
	environments, err := s.buildNamedEnvironments()
	return parallel.Map(environments, func(env *Environment) *Fleet { return s.discoverToFixedPoint(ctx, env) }), err
}

func (s *Repository) usesInference() bool {
	return len(s.Options.Entries)+len(s.Options.DiscoverKustomize)+len(s.Config.Environments) == 0
}

// buildNamedEnvironments returns the environment that the flags describe, or else those of the configuration file.
func (s *Repository) buildNamedEnvironments() ([]*Environment, error) {
	if len(s.Options.Entries)+len(s.Options.DiscoverKustomize) > 0 {
		env, err := s.buildFlagEnvironment()
		if err != nil {
			return nil, err
		}
		return []*Environment{env}, nil
	}
	var all []*Environment
	for _, name := range slices.Sorted(maps.Keys(s.Config.Environments)) {
		configured := s.Config.Environments[name]
		env, err := s.newEnvironment(name, configured.Target)
		for _, entry := range configured.Entries {
			if err == nil {
				err = s.addRoot(env, s.Config.Dir(), entry)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: environment %s: %w", s.Config.File, name, err)
		}
		all = append(all, env)
	}
	return all, nil
}

func (s *Repository) buildFlagEnvironment() (*Environment, error) {
	env, err := s.newEnvironment("", config.Target{})
	if err != nil {
		return nil, err
	}
	if len(s.Options.Entries) == 0 {
		x, err := s.scanAll()
		if err != nil {
			return nil, err
		}
		env.addCommitted(x.listStandalone())
	}
	for _, name := range slices.Concat(s.Options.Entries, s.Options.DiscoverKustomize) {
		if err := s.addRoot(env, s.Tree.Dir, config.Entry{Path: name}); err != nil {
			return nil, err
		}
	}
	for _, name := range s.Options.DiscoverKustomize {
		dir := s.getEntryDirectory(path.Join(s.Tree.Dir, name))
		i := slices.IndexFunc(env.entries, func(e *Entry) bool { return e.Path == dir })
		if i >= 0 {
			env.entries[i].overrides = true
		} else if !slices.Contains(env.Missing, name) {
			return nil, fmt.Errorf("--discover-kustomize %s: there is no kustomization in it", name)
		}
	}
	return env, nil
}

// newEnvironment returns an environment without roots. The fields of own override the configuration file's defaults.
func (s *Repository) newEnvironment(name string, own config.Target) (*Environment, error) {
	defaults := s.Config.Target
	env := &Environment{Name: name,
		ArgoCDVersion:   cmp.Or(own.ArgoCDVersion, defaults.ArgoCDVersion),
		ArgoCDNamespace: cmp.Or(own.ArgoCDNamespace, defaults.ArgoCDNamespace),
		KubeVersion:     cmp.Or(own.KubeVersion, defaults.KubeVersion),
		APIVersions:     firstNonEmpty(own.APIVersions, defaults.APIVersions),
		Fixtures:        slices.Concat(defaults.Fixtures, own.Fixtures)}
	if err := CheckTarget(env.Target); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Config.File, err)
	}
	files := map[string][]byte{}
	maps.Copy(files, s.Options.Fixtures)
	var err error
	for _, name := range env.Fixtures {
		if files[name], err = s.Config.ReadFile(name); err != nil {
			return nil, fmt.Errorf("fixture: %w", err)
		}
	}
	env.fixtures, err = appset.LoadFixtures(files)
	return env, err
}

// addRoot adds root to env: a source, chart or kustomization as an entry, and any other path by scanning it for objects.
func (s *Repository) addRoot(env *Environment, dir string, root config.Entry) error {
	if root.Source != nil {
		source := *root.Source
		if source.RepoURL == "" {
			source.Path = path.Join(dir, source.Path)
		}
		env.addEntry(source)
		return nil
	}
	if path.IsAbs(root.Path) {
		return fmt.Errorf("entry %s is absolute; give it from the repository's directory", root.Path)
	}
	t := s.Tree.Snapshot
	at, err := tree.Resolve(t, s.getEntryDirectory(path.Join(dir, root.Path)))
	switch {
	case err != nil:
		return fmt.Errorf("entry: %w", err)
	case at.Kind == tree.Absent:
		env.Missing = append(env.Missing, root.Path)
	case isChart(t, at.Name) || isKustomization(t, at.Name):
		env.addEntry(v1alpha1.ApplicationSource{Path: at.Name})
	default:
		x, err := s.scan(at.Name)
		if err != nil {
			return err
		}
		env.Roots = append(env.Roots, config.Entry{Path: at.Name})
		env.addCommitted(x.objects, x.invalidFiles)
	}
	return nil
}

// getEntryDirectory returns the directory of name if name is a Chart.yaml or a kustomization file, and name otherwise.
func (s *Repository) getEntryDirectory(name string) string {
	if isSourceMarker(path.Base(name)) {
		return path.Dir(name)
	}
	return name
}

func (env *Environment) addEntry(source v1alpha1.ApplicationSource) {
	root := config.Entry{Source: &source}
	if source.Equals(&v1alpha1.ApplicationSource{Path: source.Path}) {
		if slices.Contains(env.Roots, config.Entry{Path: source.Path}) {
			return
		}
		root = config.Entry{Path: source.Path}
	}
	env.Roots = append(env.Roots, root)
	env.entries = append(env.entries, &Entry{Path: cmp.Or(source.Chart, source.Path), Source: source})
}

// addCommitted adds the objects of files that env does not have yet. It skips an Application that is missing a required field.
func (env *Environment) addCommitted(objects []*Object, invalid []*fleet.Root) {
	taken := map[string]bool{}
	for _, o := range env.objects {
		taken[o.File] = true
	}
	for _, root := range env.invalidFiles {
		taken[root.Path] = true
	}
	for _, o := range objects {
		switch {
		case taken[o.File]:
		case o.missingField == "":
			env.objects = append(env.objects, o)
		case !o.included:
			env.findings = append(env.findings,
				fleet.CodeFragment.Newf("%s %s has no %s, so it is skipped as a fragment", o.Kind, o.Name, o.missingField).WithLocation(o.File, o.Line))
		}
	}
	for _, root := range invalid {
		if !taken[root.Path] {
			env.invalidFiles = append(env.invalidFiles, root)
		}
	}
}

// toReleaseName converts the name of directory to a valid Helm release name.
func toReleaseName(directory string) string {
	const maxLength = 53
	name := strings.Join(splitWords(directory), "-")
	return strings.Trim(name[:min(len(name), maxLength)], "-")
}

// splitWords splits a path or a name into its runs of lower-case letters and digits.
func splitWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}
