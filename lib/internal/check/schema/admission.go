package schema

import (
	"context"
	"slices"
	"sync"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

// clusterState is what a set of Applications deploys to one cluster. It implements [apiserver.Cluster].
type clusterState struct {
	applications []*v1alpha1.Application
	// loadObjects returns a superset of the objects of kind.
	loadObjects  func(kind schema.GroupKind) []manifest.Manifest
	objects      memo.Map[schema.GroupKind, []manifest.Manifest]
	listPolicies func() []apiserver.Policy
}

func newClusterState(applications []*v1alpha1.Application, loadObjects func(schema.GroupKind) []manifest.Manifest) *clusterState {
	c := &clusterState{applications: applications, loadObjects: loadObjects}
	c.listPolicies = sync.OnceValue(func() []apiserver.Policy {
		if definitions := c.ListObjects(apiserver.PolicyKind); len(definitions) > 0 {
			return apiserver.ParsePolicies(definitions, c.ListObjects(apiserver.BindingKind))
		}
		return nil
	})
	return c
}

// newOwnState returns the state that t alone deploys.
func newOwnState(t *Target) *clusterState {
	return newClusterState([]*v1alpha1.Application{t.resource}, func(schema.GroupKind) []manifest.Manifest { return t.manifests })
}

type clusterKey struct {
	fleet   *evaluate.Fleet
	cluster string
}

// getFleetState returns the state that f deploys to cluster. Each kind that is listed reads the output of all its Applications.
func (v *Validator) getFleetState(ctx context.Context, f *evaluate.Fleet, cluster string) *clusterState {
	state, _ := v.clusters.Do(clusterKey{f, cluster}, func() (*clusterState, error) {
		members := slices.DeleteFunc(slices.Clone(f.ListMembers()), func(app *discover.Application) bool { return app.Entry != nil || f.GetCluster(app).ID() != cluster })
		var resources []*v1alpha1.Application
		for _, app := range members {
			resources = append(resources, check.NewSubject(f, app, nil, false).Resource)
		}
		return newClusterState(resources, func(kind schema.GroupKind) []manifest.Manifest {
			return slices.Concat(parallel.Map(members, func(app *discover.Application) []manifest.Manifest {
				if !slices.ContainsFunc(f.Render(ctx, app).Manifests, func(m manifest.Manifest) bool { return m.Kind == kind.Kind }) {
					return nil
				}
				manifests, _, _ := f.GetManifests(ctx, app) // The Application's own record has the error.
				return filterApplied(diffrules.FilterIncluded(check.NewSubject(f, app, nil, false).Resource, f.Settings, manifests))
			})...)
		}), nil
	})
	return state
}

// ListObjects implements [apiserver.Cluster].
func (c *clusterState) ListObjects(kind schema.GroupKind) []manifest.Manifest {
	objects, _ := c.objects.Do(kind, func() (objects []manifest.Manifest, _ error) {
		for _, m := range c.loadObjects(kind) {
			if m.GroupKind() == kind {
				objects = append(objects, m)
			}
		}
		return objects, nil
	})
	return objects
}

// FindNamespace implements [apiserver.Cluster]. A Namespace manifest overrides managedNamespaceMetadata.
func (c *clusterState) FindNamespace(name string) *corev1.Namespace {
	for _, m := range c.ListObjects(namespaceKind) {
		if m.Name == name {
			return apiserver.NewNamespace(name, m.Labels(), m.Annotations())
		}
	}
	for _, app := range c.applications {
		if app.Spec.Destination.Namespace == name && syncoptions.GetOptions(app).HasOption("CreateNamespace=true") {
			if metadata := app.Spec.SyncPolicy.ManagedNamespaceMetadata; metadata != nil {
				return apiserver.NewNamespace(name, metadata.Labels, metadata.Annotations)
			}
		}
	}
	return nil
}

// checkAdmission evaluates Pod Security and the ValidatingAdmissionPolicies for m.
func checkAdmission(ctx context.Context, t *Target, m manifest.Manifest) (findings []fleet.Diagnostic) {
	kinds := t.findKinds(m)
	if len(kinds) == 0 || syncoptions.MayBePartial(t.resource, m) {
		return nil
	}
	kind := kinds[0]
	if m.GroupKind() == namespaceKind {
		findings = convertViolations(t, m, apiserver.ValidatePodSecurityLabels(m))
	}
	// The API server accepts a workload, and rejects only the pods that its controller creates.
	if isPod := m.Kind == "Pod"; kind.HasPodSpec() && (isPod || !t.isChange) {
		if namespace := t.getState().FindNamespace(m.Namespace); namespace != nil {
			switch reason := kind.EvaluatePodSecurity(m, namespace); {
			case reason == "":
			case isPod:
				findings = append(findings, fleet.CodePodSecurity.Newf("it violates %s", reason))
			default:
				finding := fleet.CodePodSecurity.Newf("its pods would violate %s", reason)
				finding.Severity = fleet.Warning
				findings = append(findings, finding)
			}
		}
	}
	if policies := t.listPolicies(); len(policies) > 0 {
		var live *manifest.Manifest
		if old, exists := t.liveObjects[diffrules.Identify(m)]; exists && isUpdate(old, m) {
			live = &old
		}
		for _, denial := range kind.EvaluatePolicies(ctx, policies, t.getState(), m, live) {
			findings = append(findings, fleet.CodeAdmissionPolicy.Newf("%s", denial))
		}
	}
	return findings
}
