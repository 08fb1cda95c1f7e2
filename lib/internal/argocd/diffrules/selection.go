package diffrules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Selects reports whether rule, whose group and kind may be patterns, applies to id.
func Selects(rule fleet.IgnoreRule, id fleet.Resource) bool {
	resolved := appendResolved(nil, rule, []schema.GroupKind{{Group: id.Group, Kind: id.Kind}})
	return len(resolved) > 0 && resolved[0].Matches(id)
}

// Describe formats the selector of rule, as in "apps/Deployment shop/web".
func Describe(rule fleet.IgnoreRule) string {
	if rule.Namespace != "" {
		rule.Name = rule.Namespace + "/" + cmp.Or(rule.Name, "*")
	}
	return strings.TrimSpace(strings.TrimPrefix(rule.Group+"/"+rule.Kind, "/") + " " + rule.Name)
}

// FilterIncluded returns a copy of the manifests without those that the installation's filter skips.
func FilterIncluded(app *v1alpha1.Application, s *settings.Settings, manifests []manifest.Manifest) []manifest.Manifest {
	ids, _ := listExcluded(app, s, manifests, listDistinctKinds(manifests))
	return slices.DeleteFunc(slices.Clone(manifests), func(m manifest.Manifest) bool { return slices.Contains(ids, Identify(m)) })
}
