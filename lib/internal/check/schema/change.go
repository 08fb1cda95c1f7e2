package schema

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// ValidateChanges returns the errors in the manifests of each side. It skips a manifest that is
// equal on both sides and subject to the same rules, since its errors are not new. before may be nil.
func (v *Validator) ValidateChanges(ctx context.Context, before, after *Target) (oldErrors, newErrors []fleet.Diagnostic) {
	if after = after.withChangeScope(before); before == nil {
		return nil, filterErrors(v.checkManifests(ctx, after, after.manifests))
	}
	before = before.withChangeScope(before)
	oldManifests, newManifests := before.manifests, after.manifests
	if before.cluster == after.cluster && before.kubeVersion == after.kubeVersion &&
		slices.Equal(syncoptions.GetOptions(before.resource), syncoptions.GetOptions(after.resource)) {
		oldChanged, newChanged := listChanged(before, after), listChanged(after, before)
		if !slices.ContainsFunc(slices.Concat(oldChanged, newChanged), definesRules) {
			oldManifests, newManifests = oldChanged, newChanged
		}
	}
	return filterErrors(v.checkManifests(ctx, before, oldManifests)), filterErrors(v.checkManifests(ctx, after, newManifests))
}

// withChangeScope returns a copy of t that is applied over live, which may be nil.
func (t *Target) withChangeScope(live *Target) *Target {
	scoped := *t
	scoped.isChange = true
	// Finding the policies of other Applications would read the output of the whole fleet.
	scoped.listPolicies = newOwnState(t).listPolicies
	if live != nil && live.cluster == t.cluster {
		scoped.liveObjects = live.indexManifests()
	}
	return &scoped
}

// ListDeclarationErrors returns the errors in the Application resource of s and in its sync annotations.
func (v *Validator) ListDeclarationErrors(ctx context.Context, s check.Subject) []fleet.Diagnostic {
	if s.IsWardn() {
		return nil
	}
	return filterErrors(append(v.checkApplicationFields(s), syncoptions.CheckApplication(ctx, s)...))
}

// definesRules reports whether m affects the validation of other objects.
func definesRules(m manifest.Manifest) bool {
	return m.IsCRD() || slices.Contains([]schema.GroupKind{namespaceKind, apiserver.PolicyKind, apiserver.BindingKind}, m.GroupKind())
}

func filterErrors(findings []fleet.Diagnostic) []fleet.Diagnostic {
	return slices.DeleteFunc(findings, func(d fleet.Diagnostic) bool { return d.Severity != fleet.Error })
}

func (t *Target) indexManifests() map[fleet.Resource]manifest.Manifest {
	index := make(map[fleet.Resource]manifest.Manifest, len(t.manifests))
	for _, m := range t.manifests {
		index[diffrules.Identify(m)] = m
	}
	return index
}

// listChanged returns the manifests of t that other does not have in the same form.
func listChanged(t, other *Target) []manifest.Manifest {
	index := other.indexManifests()
	return slices.DeleteFunc(slices.Clone(t.manifests), func(m manifest.Manifest) bool { return bytes.Equal(m.JSON, index[diffrules.Identify(m)].JSON) })
}

// ValidateUpdates validates each changed manifest of after as an update of its counterpart in before. The result is not nil.
func ValidateUpdates(before, after *Target) *fleet.UpdateValidation {
	result := &fleet.UpdateValidation{}
	if before.cluster != after.cluster {
		return result // Every object is created.
	}
	oldManifests := before.indexManifests()
	for _, m := range listChanged(after, before) {
		id := diffrules.Identify(m)
		old, exists := oldManifests[id]
		if !exists || !isUpdate(old, m) {
			continue
		}
		fields := slices.DeleteFunc(validateUpdate(after, old, m), func(field string) bool { return after.mayKeepLiveValue(id, field) })
		if len(fields) > 0 {
			result.Rejected = append(result.Rejected, fleet.RejectedUpdate{Resource: id, Fields: fields})
		}
	}
	return result
}

// isUpdate reports whether a sync writes after to the object that before created, in the same API version. A hook is recreated.
func isUpdate(before, after manifest.Manifest) bool {
	return after.Name != "" && before.APIVersion == after.APIVersion && syncoptions.GetRole(after) == syncoptions.Managed
}

// validateUpdate returns the rejected fields under the most permissive of the CRDs that may be installed.
func validateUpdate(t *Target, before, after manifest.Manifest) []string {
	var outcomes [][]string
	for _, kind := range t.findKinds(after) {
		outcomes = append(outcomes, kind.ValidateUpdate(before, after, t.getMethod(after)))
	}
	if len(outcomes) == 0 {
		return nil
	}
	return slices.MinFunc(outcomes, func(a, b []string) int { return len(a) - len(b) })
}

// mayKeepLiveValue reports whether RespectIgnoreDifferences may make a sync retain the live value at or below field.
func (t *Target) mayKeepLiveValue(id fleet.Resource, field string) bool {
	if !syncoptions.GetOptions(t.resource).HasOption("RespectIgnoreDifferences=true") {
		return false
	}
	path := apiserver.NormalizePath(field)
	overlaps := func(pointer string) bool {
		ignored := strings.ReplaceAll(strings.TrimPrefix(pointer, "/"), "/", ".") + "."
		return strings.HasPrefix(ignored, path) || strings.HasPrefix(path, ignored)
	}
	for _, rule := range t.resource.Spec.IgnoreDifferences {
		if diffrules.Selects(fleet.IgnoreRule(rule), id) && (len(rule.JQPathExpressions) > 0 || slices.ContainsFunc(rule.JSONPointers, overlaps)) {
			return true
		}
	}
	return false
}
