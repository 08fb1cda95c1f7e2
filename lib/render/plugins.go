package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Plugins is the config management plugin configuration that planning uses.
type Plugins struct {
	Registry    *plugin.Registry
	Definitions []plugin.Definition
	// KnownAPIs are the cluster's APIs other than the built-in ones and those that the fleet installs.
	KnownAPIs []string
}

// planPlugin returns the source type that renders a plugin source. It modifies src for a native engine, and otherwise sets j.Plugin.
func (p *planner) planPlugin(src *job.Source, j *Job) (engine v1alpha1.ApplicationSourceType, err error) {
	var copied []string
	defer func() {
		// Other files that the plugin reads are unknown, so a change to one is still reported as unreached.
		if err != nil || j.Plugin != nil {
			recordInputs(src.View, append(copied, src.Dir))
		}
	}()
	registry, name := p.Plugins.Registry, src.Spec.Plugin.Name
	if name == "" {
		if matching := plugin.MatchingPlugins(p.Plugins.Definitions, src.View.Snapshot, src.Dir); len(matching) == 1 {
			name = matching[0]
		}
	}
	if _, inProcess := registry.Renderers[name]; inProcess {
		j.Plugin, err = registry.PlanRenderer(name, *src, p.sources, p.Plugins.KnownAPIs)
		return v1alpha1.ApplicationSourceTypePlugin, err
	}
	entry, err := registry.SelectEntry(name, p.Plugins.Definitions)
	copied = slices.Clone(entry.Copy)
	if err = cmp.Or(err, plugin.CheckAllowed(name, entry, src.Spec.Plugin)); err != nil {
		if registry.LocalPolicyErr == nil { // An invalid policy is the repository's own error.
			p.Inputs.MarkUnavailable()
		}
		return "", err
	}
	if entry.Engine == config.Exec {
		j.Plugin, err = registry.PlanExec(name, entry, *src, p.Plugins.KnownAPIs)
		return v1alpha1.ApplicationSourceTypePlugin, err
	}

	// The restrictions in argocd-cm do not apply to a sidecar.
	src.Target.KustomizeBuildOptions, src.Target.Enforcement = cmp.Or(entry.BuildOptions, src.Target.KustomizeBuildOptions), job.EnforcementOff
	src.Spec.Plugin, src.IsSymlink = nil, false
	if entry.Engine == config.NativeKustomize {
		return v1alpha1.ApplicationSourceTypeKustomize, nil
	}
	j.VaultPlaceholders = true
	engine, err = detectType(*src, nil)
	if engine == v1alpha1.ApplicationSourceTypeDirectory {
		// As "argocd-vault-plugin generate" reads a directory.
		src.Spec.Directory, src.Target.JsonnetDisabled = &v1alpha1.ApplicationSourceDirectory{Recurse: true}, true
	}
	return engine, err
}

// warnIfPluginMatches warns if a plugin's discovery rule matches a natively rendered source. Argo CD tries plugin discovery first,
// unless the source has an explicit type.
func (p *planner) warnIfPluginMatches(src job.Source) {
	if len(p.Plugins.Definitions) == 0 {
		return
	}
	if explicit, _ := src.Spec.ExplicitType(); explicit != nil {
		return
	}
	if matching := plugin.MatchingPlugins(p.Plugins.Definitions, src.View.Snapshot, src.Dir); len(matching) > 0 {
		subject := fmt.Sprintf("plugin %.63q", matching[0])
		if len(matching) > 1 {
			subject += fmt.Sprintf(" (and of %d more)", len(matching)-1)
		}
		p.Inputs.Warn(fleet.CodePluginClaims.Newf("%s matches the discovery rule of %s, so Argo CD may render it with that; drydock did not", src.Dir, subject))
	}
}

// recordInputs records every file at or below names as an input, so that a change to one selects the Application.
func recordInputs(view input.View, names []string) {
	// What cannot be listed fails the plugin's own plan.
	for _, name := range names {
		resolved, kind, _ := view.Stat(path.Clean(name))
		if kind != tree.Dir {
			_, _ = view.File(resolved)
			continue
		}
		_ = tree.Walk(view.Snapshot, resolved, func(name string, kind tree.Kind) error {
			if kind != tree.Dir {
				_, _ = view.File(name)
			}
			return nil
		})
	}
}

// RunPlugin is the equivalent of [Runner.Run] for the job in [Plan.Plugin]. It calls record for each execution.
func RunPlugin(ctx context.Context, j *Job, record func(fleet.Event)) Result {
	result := j.buildResult(j.Plugin.Run(ctx, &manifest.Parser{}, record))
	if !j.ShowSecrets {
		result.Manifests, result.Error = mask.Variables(j.Plugin.HostEnv, result.Manifests, result.Error)
	}
	result.Uncacheable = true
	return result
}
