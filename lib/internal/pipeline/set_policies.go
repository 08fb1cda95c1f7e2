package pipeline

import (
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// listSetPolicies returns the policies of the ApplicationSets of f that do not have the default one.
func listSetPolicies(f *evaluate.Fleet) (policies []fleet.ApplicationSetPolicy) {
	for _, o := range f.Objects {
		if policy, ok := diffrules.ComputeSetPolicy(o.Manifest, f.Settings); ok {
			policies = append(policies, policy)
		}
	}
	return policies
}
