package plugin

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// CheckAllowed returns an error if spec sets a variable or parameter that entry does not allow. Ignoring the value would hide changes
// to it from a diff.
func CheckAllowed(name string, entry config.Plugin, spec *v1alpha1.ApplicationSourcePlugin) error {
	env := entry.Allow.Env
	if entry.Engine == config.AVPCompat {
		env = slices.Concat(env, []string{"AVP_*"}) // These configure the vault connection.
	}
	for _, variable := range spec.Env {
		if variable != nil && !matchesAny(env, variable.Name) {
			return fmt.Errorf("the source sets the variable %q, which the policy of plugin %q does not list in allow.env", variable.Name, name)
		}
	}
	for _, parameter := range spec.Parameters {
		if !matchesAny(entry.Allow.Parameters, parameter.Name) {
			return fmt.Errorf("the source sets the parameter %q, which the policy of plugin %q does not list in allow.parameters", parameter.Name, name)
		}
	}
	return nil
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The policy's reader has checked it.
		return matched || pattern == "*"
	})
}

// buildRequest returns the Request for src, with the variables that Argo CD passes to a plugin. knownAPIs are the cluster's APIs other
// than the built-in ones.
func buildRequest(src job.Source, knownAPIs []string) (Request, error) {
	kubeVersion, err := version.ParseGeneric(cmp.Or(src.Target.KubeVersion, kube.DefaultVersion))
	if err != nil {
		return Request{}, fmt.Errorf("kubeVersion: %w", err)
	}
	r := Request{
		Application: src.Instance, Namespace: src.Namespace,
		KubeVersion: kubeVersion.String(), APIVersions: src.Target.APIVersions,
		Source: *src.Spec, Revision: src.View.Snapshot.Revision, Files: src.View.Snapshot, Dir: src.Dir,
	}
	if src.Target.InferAPIs {
		r.APIVersions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(kube.ListBuiltinAPIs(r.KubeVersion), knownAPIs, r.APIVersions))))
	}
	build := slices.Concat(*src.Env, v1alpha1.Env{
		{Name: "KUBE_VERSION", Value: r.KubeVersion},
		{Name: "KUBE_API_VERSIONS", Value: strings.Join(r.APIVersions, ",")},
	})
	r.Env = build.Environ()
	for _, variable := range src.Spec.Plugin.Env {
		if variable != nil {
			r.Env = append(r.Env, "ARGOCD_ENV_"+variable.Name+"="+build.Envsubst(variable.Value))
		}
	}
	parameters, err := src.Spec.Plugin.Parameters.Environ()
	// Map parameters have no defined order. The sort is stable, so the last duplicate still takes effect.
	slices.SortStableFunc(parameters, func(a, b string) int { return strings.Compare(parseVariableName(a), parseVariableName(b)) })
	r.Env = append(r.Env, parameters...)
	return r, err
}

func parseVariableName(assignment string) string {
	name, _, _ := strings.Cut(assignment, "=")
	return name
}
