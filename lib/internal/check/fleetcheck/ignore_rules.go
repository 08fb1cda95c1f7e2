package fleetcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
)

// templateRuleKey identifies an ignore rule in an ApplicationSet template. It omits name and namespace, which may vary by Application.
type templateRuleKey struct {
	applicationSet fleet.Name
	index          int
	group, kind    string
}

// checkUnusedIgnoreRules reports ignoreDifferences entries that match no resource. It does not
// check their fields, because most rules target fields that the cluster adds.
func checkUnusedIgnoreRules(inventories []*inventory) (findings []fleet.Diagnostic) {
	// A template rule counts as used if it may match in any generated Application.
	usedRules := map[templateRuleKey]bool{}
	for _, inv := range inventories {
		for i, rule := range inv.Resource.Spec.IgnoreDifferences {
			key := templateRuleKey{inv.Origin.Set, i, rule.Group, rule.Kind}
			if key.applicationSet.Name != "" && !usedRules[key] {
				usedRules[key] = inv.mayMatchRule(fleet.IgnoreRule(rule))
			}
		}
	}
	for _, inv := range inventories {
		for i, specRule := range inv.Resource.Spec.IgnoreDifferences {
			rule := fleet.IgnoreRule(specRule)
			// The group "core" is reported by a separate diagnostic.
			if !usedRules[templateRuleKey{inv.Origin.Set, i, rule.Group, rule.Kind}] && rule.Group != "core" && !inv.mayMatchRule(rule) {
				findings = append(findings, inv.attributeFinding(fleet.CodeIgnoreUnused.Newf("spec.ignoreDifferences for %s matches no resource%s", diffrules.Describe(rule), inv.describeSimilarResource(rule))))
			}
		}
	}
	return findings
}

func (i *inventory) mayMatchRule(rule fleet.IgnoreRule) bool {
	isSelected := func(id fleet.Resource) bool { return diffrules.Selects(rule, id) }
	policy := i.Resource.Spec.SyncPolicy
	return !i.isRendered || slices.ContainsFunc(i.resources, isSelected) ||
		policy != nil && policy.ManagedNamespaceMetadata != nil && isSelected(fleet.Resource{Kind: "Namespace", Name: i.GetDestination().Namespace})
}

func (i *inventory) describeSimilarResource(rule fleet.IgnoreRule) string {
	for _, id := range i.resources {
		if strings.EqualFold(id.Kind, rule.Kind) {
			return fmt.Sprintf("; there is %s, in the group %q", id, id.Group)
		}
	}
	return ""
}
