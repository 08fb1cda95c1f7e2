package project

import (
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// isNamespaced reports whether m is namespaced. known is false for a custom kind whose CRD is not in the fleet.
func (v *validation) isNamespaced(m manifest.Manifest) (namespaced, known bool) {
	if namespaced, known = kube.IsNamespaced(m.GroupKind()); known {
		return namespaced, true
	}
	return v.Fleet.IsNamespaced(v.Application, m.GroupKind())
}

// checkResources validates the kind of each manifest against the project, and also its namespace if destinationPermitted is set.
func (v *validation) checkResources(destinationPermitted bool) {
	spec := v.project.Spec
	restrictsByName := slices.ContainsFunc(slices.Concat(spec.ClusterResourceWhitelist, spec.ClusterResourceBlacklist),
		func(item v1alpha1.ClusterResourceRestrictionItem) bool { return item.Name != "" })
	checkedNamespaces := map[string]bool{"": true, v.GetDestination().Namespace: true}
	for _, m := range v.Manifests {
		namespaced, known := v.isNamespaced(m)
		isPermitted := func(namespaced bool) bool {
			return v.project.IsGroupKindNamePermitted(m.GroupKind(), m.Name, namespaced)
		}
		switch {
		case isPermitted(namespaced) || !known && isPermitted(!namespaced) || !syncoptions.IsAppliedBySync(v.Subject, m):
		case !known:
			v.addFinding(fleet.CodeProjectResource, "project %s does not permit the kind %s, whether namespaced or cluster-scoped", v.project.Name, m.GroupKind())
		case namespaced:
			v.addFinding(fleet.CodeProjectResource, "project %s does not permit the kind %s", v.project.Name, m.GroupKind())
		case restrictsByName:
			v.addFinding(fleet.CodeProjectResource, "project %s does not permit the cluster-scoped %s", v.project.Name, diffrules.Identify(m))
		default:
			v.addFinding(fleet.CodeProjectResource, "project %s does not permit the cluster-scoped kind %s", v.project.Name, m.GroupKind())
		}
		if destinationPermitted && known && !checkedNamespaces[m.Namespace] && syncoptions.IsAppliedBySync(v.Subject, m) {
			checkedNamespaces[m.Namespace] = true
			findingIndex := len(v.findings)
			if !v.checkDestinationNamespace(m.Namespace) && v.findings[findingIndex].Code == fleet.CodeProjectDestination {
				v.findings[findingIndex].Message += ", the destination of " + diffrules.Identify(m).String()
			}
		}
	}
}

// checkCluster validates the manifests against the namespace and scope restrictions in the destination's cluster Secret.
func (v *validation) checkCluster() {
	if !v.isClusterKnown && len(v.Fleet.Settings.Clusters) > 0 {
		v.addFinding(fleet.CodeClusterUndeclared, "no Secret or fixture declares cluster %s", formatClusterName(v.cluster))
	}
	if len(v.cluster.Namespaces) == 0 {
		return
	}
	for _, m := range v.Manifests {
		namespaced, known := v.isNamespaced(m)
		switch {
		case !known || !syncoptions.IsAppliedBySync(v.Subject, m):
		case !namespaced && !v.cluster.ClusterResources:
			v.addFinding(fleet.CodeClusterUnmanaged, "Argo CD manages only namespaces of cluster %s, and the kind %s is cluster-scoped", formatClusterName(v.cluster), m.GroupKind())
		case namespaced && !slices.Contains(v.cluster.Namespaces, m.Namespace):
			v.addFinding(fleet.CodeClusterUnmanaged, "Argo CD does not manage namespace %q of cluster %s", m.Namespace, formatClusterName(v.cluster))
		}
	}
}
