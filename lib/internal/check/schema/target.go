package schema

import (
	"context"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Target is one side of an Application: the manifests that a sync applies, and what is known about its cluster.
type Target struct {
	resource    *v1alpha1.Application
	isWardn     bool
	manifests   []manifest.Manifest
	kubeVersion string
	// cluster is equal for two targets that deploy to the same cluster.
	cluster string
	// findCRDs returns the CRDs for kind that may be installed. isOtherCluster is set if only another cluster's are known.
	findCRDs     func(kind schema.GroupKind) (crds []*definition, isOtherCluster bool)
	getState     func() *clusterState
	listPolicies func() []apiserver.Policy
	// isChange is set if only errors are reported. liveObjects are then the objects that a sync would update.
	isChange    bool
	liveObjects map[fleet.Resource]manifest.Manifest
}

// NewTarget returns the Target for s.
func (v *Validator) NewTarget(ctx context.Context, s check.Subject) *Target {
	cluster := s.Fleet.GetCluster(s.Application).ID()
	getState := func() *clusterState { return v.getFleetState(ctx, s.Fleet, cluster) }
	return &Target{
		getState: getState, listPolicies: func() []apiserver.Policy { return getState().listPolicies() },
		resource: s.Resource, isWardn: s.IsWardn(), cluster: cluster, kubeVersion: s.Fleet.GetKubeVersion(s.Application),
		manifests: filterApplied(diffrules.FilterIncluded(s.Resource, s.Fleet.Settings, s.Manifests)),
		findCRDs: func(kind schema.GroupKind) ([]*definition, bool) {
			if crds := v.findFleetCRDs(s.Fleet, cluster, kind); len(crds) > 0 {
				return crds, false
			}
			if crds := v.parseCRDs(v.installedCRDs, kind); len(crds) > 0 {
				return crds, false
			}
			return v.findFleetCRDs(s.Fleet, evaluate.AnyCluster, kind), true
		},
	}
}

// filterApplied returns the manifests that a sync applies, except Argo CD's own objects.
func filterApplied(manifests []manifest.Manifest) []manifest.Manifest {
	return slices.DeleteFunc(slices.Clone(manifests), func(m manifest.Manifest) bool {
		return isArgoCDObject(m) || syncoptions.GetRole(m) == syncoptions.Unapplied
	})
}

// findKinds returns the built-in Kind of m, or one for each CRD that its cluster may have.
func (t *Target) findKinds(m manifest.Manifest) []*apiserver.Kind {
	gvk := schema.FromAPIVersionAndKind(m.APIVersion, m.Kind)
	if lookupGoType(gvk) == nil {
		if crds, isOtherCluster := t.findCRDs(gvk.GroupKind()); !isOtherCluster {
			return compileKinds(crds, gvk.Version)
		}
	} else if kind := apiserver.LookupBuiltin(gvk); kind != nil {
		return []*apiserver.Kind{kind}
	}
	return nil
}

func (t *Target) getMethod(m manifest.Manifest) apiserver.Method {
	switch {
	case syncoptions.UsesReplace(t.resource, m):
		return apiserver.Replace
	case syncoptions.UsesServerSideApply(t.resource, m):
		return apiserver.ServerSideApply
	}
	return apiserver.ClientSideApply
}
