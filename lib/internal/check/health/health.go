// Package health checks the Lua scripts in an installation's resource customisations.
// It runs health scripts on the rendered resources in a sandbox, and only compiles action scripts.
package health

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/argoproj/argo-cd/v3/common"
	lua "github.com/yuin/gopher-lua"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// Timeouts for running a script on one resource.
const (
	// timeoutMilliseconds is twice Argo CD's timeout, so that a valid script does not fail under CPU load.
	timeoutMilliseconds = 2000
	// shortTimeoutMilliseconds applies to a script that has already timed out, so that it does not delay every Application.
	shortTimeoutMilliseconds = 100
)

// Checker compiles and runs the custom Lua scripts of one run. It is safe for concurrent use.
type Checker struct {
	// Execute returns the result of the request's Run method, or an error if the worker did not complete it.
	Execute func(*ScriptRequest) ([]byte, error)

	compiledScripts memo.Map[string, *lua.FunctionProto]
	timedOutScripts sync.Map
}

// CheckFleet reports the scripts that do not compile, including those that match no resource.
func (c *Checker) CheckFleet(_ context.Context, f *evaluate.Fleet, _ func(*discover.Application) check.Subject) []fleet.Diagnostic {
	return c.compileAllScripts(f.Settings)
}

// CheckApplication runs the custom health scripts on the manifests of s.
func (c *Checker) CheckApplication(_ context.Context, s check.Subject) (findings []fleet.Diagnostic) {
	if !check.UsesLocalSettings(s.Fleet, s.Application) {
		return nil
	}
	manifestsByKey := map[string][]manifest.Manifest{}
	for _, m := range s.Manifests {
		for _, key := range findScriptKeys(s.Fleet.Settings.Overrides, m.GroupKind()) {
			if syncoptions.IsAppliedBySync(s, m) && m.Annotations()[common.AnnotationIgnoreHealthCheck] != "true" {
				manifestsByKey[key] = append(manifestsByKey[key], m)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(manifestsByKey)) {
		if finding, isInvalid := c.checkSyntax(s.Fleet.Settings, key); isInvalid {
			findings = append(findings, finding)
			continue
		}
		for _, finding := range c.runScript(s, key, manifestsByKey[key]) {
			findings = append(findings, locateFinding(s.Fleet.Settings, "health", key, finding))
		}
	}
	return findings
}

// runScript runs the health script of key on resources, and reports each distinct failure with the first resource that causes it.
func (c *Checker) runScript(s check.Subject, key string, resources []manifest.Manifest) (findings []fleet.Diagnostic) {
	override := s.Fleet.Settings.Overrides[key]
	request := &ScriptRequest{Script: override.HealthLua, OpenLibs: override.UseOpenLibs, TimeoutMilliseconds: timeoutMilliseconds}
	if _, hasTimedOut := c.timedOutScripts.Load(request.Script); hasTimedOut {
		request.TimeoutMilliseconds = shortTimeoutMilliseconds
	}
	for _, m := range resources {
		request.Objects = append(request.Objects, m.JSON)
	}
	var results []scriptResult
	encoded, err := c.Execute(request)
	if err == nil {
		err = json.Unmarshal(encoded, &results)
	}
	if err != nil {
		c.timedOutScripts.Store(request.Script, true)
		return []fleet.Diagnostic{fleet.CodeHealthFailed.Newf("the health script for %s was stopped: %v", key, err)}
	}
	for i, result := range results {
		if result.TimedOut {
			c.timedOutScripts.Store(request.Script, true)
		}
		if result.Code != "" && slices.Index(results, result) == i {
			findings = append(findings, result.Code.Newf("the health script for %s fails on %s: %s", key, diffrules.Identify(resources[i]), result.Reason))
		}
	}
	return findings
}
