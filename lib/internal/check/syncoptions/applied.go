package syncoptions

import (
	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/sync/hook"

	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// IsAppliedBySync reports whether a sync of s applies m to the cluster.
// It is false for excluded kinds, deletion hooks and Unapplied manifests.
func IsAppliedBySync(s check.Subject, m manifest.Manifest) bool {
	if s.Fleet.Settings.Filter.IsExcludedResource(m.GroupKind().Group, m.Kind, s.Fleet.GetCluster(s.Application).Server) {
		return false
	}
	role := GetRole(m)
	return role == Managed || role == Hook && len(hook.Types(newAnnotatedObject(m))) > 0
}
