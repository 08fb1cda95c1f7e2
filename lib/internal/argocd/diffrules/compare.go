// Package diffrules uses Argo CD's code to compute an Application's comparison
// rules, in a form that a diff can apply without that code.
package diffrules

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/glob"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// ComputeRules returns the comparison rules that apply to manifests, and diagnostics for the app's
// ignoreDifferences. manifests must already be masked, since the result may quote their values.
func ComputeRules(app *v1alpha1.Application, s *settings.Settings, manifests []manifest.Manifest) (fleet.Compare, []fleet.Diagnostic) {
	var rules fleet.Compare
	var diagnostics []fleet.Diagnostic
	kinds := listDistinctKinds(manifests)
	for _, declared := range app.Spec.IgnoreDifferences {
		rule := fleet.IgnoreRule(declared)
		diagnostics = append(diagnostics, validateRule(rule, "spec.ignoreDifferences")...)
		rules.Ignore = appendResolved(rules.Ignore, rule, kinds)
	}
	for _, rule := range listGlobalRules(s) {
		rules.Ignore = appendResolved(rules.Ignore, rule, kinds)
	}
	for _, m := range manifests {
		if s.CompareOptions.IgnoreAggregatedRoles && isRole(m) && bytes.Contains(m.JSON, []byte(`"aggregationRule":{`)) {
			id := Identify(m)
			rules.Ignore = append(rules.Ignore, fleet.IgnoreRule{Group: id.Group, Kind: id.Kind, Name: id.Name, Namespace: id.Namespace, JSONPointers: []string{"/rules"}})
		}
	}
	rules.Excluded, rules.Filter = listExcluded(app, s, manifests, kinds)
	rules.Forms = computeCanonicalForms(s, manifests)
	return rules, diagnostics
}

// CheckGlobalRules returns diagnostics for the ignoreDifferences rules in argocd-cm.
func CheckGlobalRules(s *settings.Settings) (diagnostics []fleet.Diagnostic) {
	for _, rule := range listGlobalRules(s) {
		rule.ManagedFieldsManagers = nil // A diff mentions these where they apply.
		diagnostics = append(diagnostics, validateRule(rule, "argocd-cm's ignoreDifferences")...)
	}
	return diagnostics
}

func listGlobalRules(s *settings.Settings) (rules []fleet.IgnoreRule) {
	for key, override := range s.Overrides {
		if d := override.IgnoreDifferences; len(d.JSONPointers)+len(d.JQPathExpressions)+len(d.ManagedFieldsManagers) > 0 {
			group, kind, grouped := strings.Cut(key, "/")
			if !grouped {
				group, kind = "", key
			}
			rules = append(rules, fleet.IgnoreRule{Group: group, Kind: kind, JSONPointers: d.JSONPointers, JQPathExpressions: d.JQPathExpressions, ManagedFieldsManagers: d.ManagedFieldsManagers})
		}
	}
	slices.SortFunc(rules, func(a, b fleet.IgnoreRule) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return rules
}

// appendResolved adds a rule once for each kind that its patterns match.
func appendResolved(rules []fleet.IgnoreRule, rule fleet.IgnoreRule, kinds []schema.GroupKind) []fleet.IgnoreRule {
	if rule.Group == "*" && rule.Kind == "*" && len(kinds) > 0 {
		return append(rules, rule)
	}
	matches := func(pattern, text string) bool {
		return pattern == text || strings.ContainsAny(pattern, `*?[{\`) && glob.Match(pattern, text)
	}
	for _, kind := range kinds {
		if matches(rule.Kind, kind.Kind) && matches(rule.Group, kind.Group) {
			exact := rule
			exact.Group, exact.Kind = kind.Group, kind.Kind
			rules = append(rules, exact)
		}
	}
	return rules
}

func validateRule(rule fleet.IgnoreRule, fieldPath string) (diagnostics []fleet.Diagnostic) {
	fieldPath += " for " + strings.TrimPrefix(rule.Group+"/"+rule.Kind, "/")
	if rule.Group == "core" {
		diagnostics = append(diagnostics, fleet.CodeCompareCoreGroup.Newf(`%s matches nothing: the core group is written "", not "core"`, fieldPath))
	}
	for _, pointer := range rule.JSONPointers {
		if !strings.HasPrefix(pointer, "/") {
			diagnostics = append(diagnostics, fleet.CodeComparePointer.Newf("%s: the JSON pointer %q does not start with a slash, and is skipped", fieldPath, pointer))
		}
	}
	for _, expression := range rule.JQPathExpressions {
		if err := ignore.CheckJQ(expression); err != nil {
			diagnostics = append(diagnostics, fleet.CodeCompareJQ.Newf("%s: the jq expression %q is skipped: %v", fieldPath, expression, err))
		}
	}
	if len(rule.ManagedFieldsManagers) > 0 {
		diagnostics = append(diagnostics, fleet.CodeCompareManagers.Newf("%s: managedFieldsManagers hides nothing unless a manifest carries managedFields", fieldPath))
	}
	return diagnostics
}

// listExcluded returns the manifests that the installation's resource filter excludes, and a digest of that filter.
func listExcluded(app *v1alpha1.Application, s *settings.Settings, manifests []manifest.Manifest, kinds []schema.GroupKind) (ids []fleet.Resource, digest string) {
	filter, server := s.Filter, app.Spec.Destination.Server
	if len(filter.ResourceExclusions)+len(filter.ResourceInclusions)+len(filter.ResourceSelectors) > 0 {
		if cluster, known := s.FindCluster(fleet.Destination{Server: server, Name: app.Spec.Destination.Name}); known {
			server = cluster.Server
		}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", server, *filter))
		digest = fmt.Sprintf("%x", sum[:8])
	}
	for _, kind := range kinds {
		selector := labels.Everything()
		if filter.IsExcludedResource(kind.Group, kind.Kind, server) {
			selector = labels.Nothing()
		} else if parsed, err := labels.Parse(filter.GetLabelSelector(kind.Group, kind.Kind, server)); err == nil {
			selector = parsed
		}
		if selector.Empty() {
			continue
		}
		for _, m := range manifests {
			if m.GroupKind() == kind && !selector.Matches(labels.Set(m.Labels())) {
				ids = append(ids, Identify(m))
			}
		}
	}
	return ids, digest
}

func listDistinctKinds(manifests []manifest.Manifest) (kinds []schema.GroupKind) {
	for _, m := range manifests {
		if kind := m.GroupKind(); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Identify returns the resource identifier that rules match m by.
func Identify(m manifest.Manifest) fleet.Resource {
	id := fleet.Resource{Group: m.GroupKind().Group, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}
	if id.Name == "" {
		id.Name = m.GenerateName
	}
	return id
}

func isRole(m manifest.Manifest) bool {
	return (m.Kind == "Role" || m.Kind == "ClusterRole") && m.GroupKind().Group == "rbac.authorization.k8s.io"
}
