// Package plugin selects the engine for a config management plugin, and runs plugins that are executables or Go functions.
//
// Their inputs are unknown, so a [GenerateJob] is never cached and never proves a source unchanged. It runs in the main process, which
// can kill a process group. The other engines use ordinary jobs of package render.
package plugin

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// Registry holds the renderers and policies of one side. It is safe for concurrent use.
type Registry struct {
	// Renderers have precedence over policy entries.
	Renderers map[string]Renderer
	// LocalPolicy is the policy in this side's repository. LocalPolicyErr is the error from reading it.
	LocalPolicy    config.PluginPolicy
	LocalPolicyErr error
	// Trusted is the only policy whose executables may run. It is the policy that the user specified if TrustedIsExplicit is true, and
	// otherwise the baseline's.
	Trusted           config.PluginPolicy
	TrustedIsExplicit bool
	// Enabled is --enable-plugins.
	Enabled bool
	// Getenv reads the host's variables that a policy allows.
	Getenv func(string) string
	// InRepository reports whether the host path file is inside the repository, where a change could modify it.
	InRepository func(file string) bool

	fileSets memo.Map[fileSetKey, *fileSet]
}

// SelectEntry returns the policy entry for the plugin name, or an equivalent entry derived from definitions. The error explains how to
// allow the plugin.
func (r *Registry) SelectEntry(name string, definitions []Definition) (config.Plugin, error) {
	local, isLocal := r.LocalPolicy.Plugins[name]
	trusted, isTrusted := r.Trusted.Plugins[name]
	switch {
	case isTrusted && r.TrustedIsExplicit:
		return trusted, r.checkEnabled(name, trusted)
	case r.LocalPolicyErr != nil:
		return config.Plugin{}, r.LocalPolicyErr
	case trusted.Engine == config.Exec && reflect.DeepEqual(local, trusted):
		return trusted, r.checkEnabled(name, trusted)
	case trusted.Engine == config.Exec && (r.Enabled || local.Engine == config.Exec):
		// Running the baseline's commands would hide the policy change, and the changed commands are untrusted.
		return config.Plugin{}, fmt.Errorf("the change alters the policy of plugin %q, which runs an executable, so it is not run: "+
			"name the policy to trust with --plugin-policy-ref", name)
	case local.Engine == config.Exec:
		return config.Plugin{}, fmt.Errorf("plugin %q runs an executable, and no trusted policy has it: it needs --enable-plugins, and an entry in "+
			"the baseline of a diff, at --plugin-policy-ref, or in a --plugin-policy-path outside the repository", name)
	case isLocal:
		return local, nil
	}
	named := filterByName(definitions, name)
	if options, ok := findCommonBuildOptions(named); ok {
		// No variable or parameter reaches such a command.
		return config.Plugin{Engine: config.NativeKustomize, BuildOptions: options, Allow: config.Allow{Env: []string{"*"}, Parameters: []string{"*"}}}, nil
	}
	if entry, ok := deriveVaultEntry(name, named); ok {
		return entry, nil
	}
	return config.Plugin{}, newNotInPolicyError(name, named)
}

func (r *Registry) checkEnabled(name string, entry config.Plugin) error {
	if entry.Engine == config.Exec && !r.Enabled {
		return fmt.Errorf("plugin %q runs an executable, which needs --enable-plugins", name)
	}
	return nil
}

// newNotInPolicyError returns the error for a plugin without a policy entry. It omits the definition's command, which may contain a
// secret.
func newNotInPolicyError(name string, definitions []Definition) error {
	entry := "{engine: exec, generate: {command: [PROGRAM, ARGUMENT]}}"
	hint := "with --enable-plugins; the engines native-kustomize and avp-compat run no executable"
	if mentionsVaultPlugin(name, definitions) {
		entry, hint = "{engine: avp-compat}", "which runs no executable and contacts no vault"
	}
	subject := fmt.Sprintf("the config management plugin %q", name)
	if name == "" {
		subject = "a config management plugin that it does not name"
	}
	return errors.New("the source needs " + subject + ", and no policy allows it: " +
		fmt.Sprintf("%s could say `plugins: {%q: %s}` (%s)", config.PluginPolicyName, name, entry, hint))
}
