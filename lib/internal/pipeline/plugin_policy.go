package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// readPluginPolicies gives each side its own policy and the trusted one. The head comes first.
func (r *run) readPluginPolicies(sides []*discoveredSide) error {
	head, request := sides[0], r.request
	names, outside := r.locatePolicy(head)
	var trusted config.PluginPolicy
	var err error
	switch {
	case outside && request.PluginPolicyRef != "":
		return errors.New("--plugin-policy-ref needs a policy in the repository, and --plugin-policy-path is outside it")
	case outside:
		if trusted, err = readHostPolicy(request.PluginPolicyPath); err != nil {
			return fmt.Errorf("--plugin-policy-path: %w", err)
		}
	case request.PluginPolicyRef != "":
		if trusted, err = r.readPolicyAtRef(names); err != nil {
			return fmt.Errorf("--plugin-policy-ref %s: %w", request.PluginPolicyRef, err)
		}
	}
	named := outside || request.PluginPolicyRef != ""

	found := named || request.PluginPolicyPath == ""
	for _, s := range sides {
		s.Plugins = &plugin.Registry{
			Renderers: r.options.Plugins, TrustedIsExplicit: named, Enabled: request.EnablePlugins,
			Getenv: r.options.Getenv, InRepository: r.trees.Head.ContainsFile,
		}
		s.Plugins.LocalPolicy, s.pluginPolicy, s.Plugins.LocalPolicyErr = readPolicy(s.Tree.Snapshot, names)
		found = found || s.pluginPolicy != ""
		if !named && s.Tree.Reviewed {
			trusted = s.Plugins.LocalPolicy
		}
	}
	for _, s := range sides {
		s.Plugins.Trusted = trusted
	}
	if !found {
		return fmt.Errorf("--plugin-policy-path %s: no such file", request.PluginPolicyPath)
	}
	// An invalid policy fails only the plugin sources of its side, unless the request names the file.
	if request.PluginPolicyPath == "" {
		return nil
	}
	return head.Plugins.LocalPolicyErr
}

// locatePolicy returns the names that a tree's own policy may have, and whether the request names a file outside the repository.
func (r *run) locatePolicy(head *discoveredSide) (names []string, outside bool) {
	file := r.request.PluginPolicyPath
	defaultNames := []string{path.Join(head.Tree.Dir, config.PluginPolicyName), config.PluginPolicyName}
	if file == "" {
		return defaultNames, false
	}
	if name, inside := r.trees.Head.ResolveHostPath(file); inside {
		return []string{name}, false
	}
	if _, err := os.Lstat(file); err != nil && filepath.IsLocal(file) {
		return []string{path.Join(head.Tree.Dir, filepath.ToSlash(file))}, false
	}
	return defaultNames, true
}

func readHostPolicy(file string) (config.PluginPolicy, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return config.PluginPolicy{}, err
	}
	return parsePolicy(file, text)
}

func (r *run) readPolicyAtRef(names []string) (config.PluginPolicy, error) {
	snapshot, err := r.trees.Head.OpenRevision(r.request.PluginPolicyRef)
	if err != nil {
		return config.PluginPolicy{}, err
	}
	policy, file, err := readPolicy(snapshot, names)
	if file == "" {
		err = cmp.Or(err, fmt.Errorf("it has no %s", names[0]))
	}
	return policy, err
}

// readPolicy reads the first of the names that a tree has. File is empty if it has none.
func readPolicy(t tree.Tree, names []string) (policy config.PluginPolicy, file string, err error) {
	for _, name := range names {
		at, err := tree.Resolve(t, name)
		var text []byte
		if err == nil {
			text, err = t.ReadFile(at.Name)
			err = cmp.Or(err, manifest.CheckAliases(text))
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return policy, name, fmt.Errorf("%s: %w", name, err)
		}
		policy, err = parsePolicy(name, text)
		return policy, at.Name, err
	}
	return policy, "", nil
}

func parsePolicy(file string, text []byte) (config.PluginPolicy, error) {
	policy, err := config.ParsePluginPolicy(text)
	if err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return policy, err
}
