package health

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/glob"
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
)

// chunkName is the name of the script in Lua error messages.
const chunkName = "script"

// maxScriptSize is the size limit of a ConfigMap, in bytes.
const maxScriptSize = 1 << 20

func compileScript(script string) (*lua.FunctionProto, error) {
	if len(script) > maxScriptSize {
		return nil, errors.New("it exceeds the ConfigMap size limit of 1 MiB")
	}
	chunk, err := parse.Parse(strings.NewReader(script), chunkName)
	if err != nil {
		return nil, err
	}
	return lua.Compile(chunk, chunkName)
}

// findScriptKeys returns the keys of the custom health scripts that Argo CD may run for kind.
// Argo CD picks an arbitrary one of several matching patterns, so all are returned.
//
// It mirrors VM.GetHealthScript in Argo CD's util/lua, which would link the API client and
// every built-in script into the renderer. TestScriptSelectionMatchesArgoCD compares the two.
func findScriptKeys(overrides map[string]v1alpha1.ResourceOverride, kind schema.GroupKind) (keys []string) {
	name := strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/")
	if overrides[name].HealthLua != "" {
		return []string{name}
	}
	for key, override := range overrides {
		if override.HealthLua != "" && strings.ContainsAny(key, `*?[{\`) && glob.Match(key, name) {
			keys = append(keys, key)
		}
	}
	return keys
}

// compileAllScripts reports each health or action script in s that does not compile.
func (c *Checker) compileAllScripts(s *settings.Settings) (findings []fleet.Diagnostic) {
	for _, key := range slices.Sorted(maps.Keys(s.Overrides)) {
		override := s.Overrides[key]
		if finding, isInvalid := c.checkSyntax(s, key); isInvalid {
			findings = append(findings, finding)
		}
		actions, err := override.GetActions()
		reportError := func(scriptName string, err error) {
			if err != nil {
				findings = append(findings, locateFinding(s, "actions", key, fleet.CodeActionInvalid.Newf("%s for %s cannot be read: %s", scriptName, key, formatLuaError(err))))
			}
		}
		reportError("the actions", err)
		reportError("discovery.lua", c.compileCached(actions.ActionDiscoveryLua))
		for _, action := range actions.Definitions {
			reportError("the action "+action.Name, c.compileCached(action.ActionLua))
		}
	}
	return findings
}

func (c *Checker) compileCached(script string) error {
	_, err := c.compiledScripts.Do(script, func() (*lua.FunctionProto, error) { return compileScript(script) })
	return err
}

func (c *Checker) checkSyntax(s *settings.Settings, key string) (finding fleet.Diagnostic, isInvalid bool) {
	if err := c.compileCached(s.Overrides[key].HealthLua); err != nil {
		return locateFinding(s, "health", key, fleet.CodeHealthSyntax.Newf("the health script for %s does not compile: %s", key, formatLuaError(err))), true
	}
	return fleet.Diagnostic{}, false
}

// locateFinding sets the location of finding to the argocd-cm entry that defines the customisation for key.
func locateFinding(s *settings.Settings, customizationType, key string, finding fleet.Diagnostic) fleet.Diagnostic {
	const configKey = "resource.customizations"
	value, hasOwnKey := s.Config[configKey+"."+customizationType+"."+strings.Replace(key, "/", "_", 1)]
	if !hasOwnKey {
		value = s.Config[configKey]
	}
	return finding.WithLocation(value.File, value.Line)
}
