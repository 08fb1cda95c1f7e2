// Package runtimeonly reports settings that affect only a running Argo CD instance.
package runtimeonly

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// CheckFleet returns a finding for each runtime-only setting or group of settings of f. Findings omit the values.
func CheckFleet(_ context.Context, f *evaluate.Fleet, _ func(*discover.Application) check.Subject) []fleet.Diagnostic {
	return append(checkParameters(f.Settings), checkKustomizeVersions(f.Settings)...)
}

func checkParameters(s *settings.Settings) (findings []fleet.Diagnostic) {
	for _, component := range []struct{ prefix, name string }{
		{"reposerver.", "the repo-server"},
		{"controller.", "the application controller"},
		{"applicationsetcontroller.", "the ApplicationSet controller"},
		{"hydrator.", "the source hydrator"},
	} {
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Params)), func(key string) bool {
			return !strings.HasPrefix(key, component.prefix) || !settings.IsLiveOnlyParam(key) || s.Params[key].Text == ""
		})
		if len(keys) > 0 {
			setting := s.Params[keys[0]]
			findings = append(findings, fleet.CodeRuntimeParameters.
				Newf("these parameters of %s have no effect here: %s", component.name, strings.Join(keys, ", ")).WithLocation(setting.File, setting.Line))
		}
	}
	return findings
}

func checkKustomizeVersions(s *settings.Settings) (findings []fleet.Diagnostic) {
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		for _, prefix := range []string{"kustomize.buildOptions.", "kustomize.path.", "kustomize.version."} {
			if version, ok := strings.CutPrefix(key, prefix); ok {
				setting := s.Config[key]
				findings = append(findings, fleet.CodeRuntimeKustomize.Newf("%s has no effect here: Kustomize %s is never run", key, version).WithLocation(setting.File, setting.Line))
			}
		}
	}
	return findings
}
