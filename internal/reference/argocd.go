// Package reference renders Applications with Argo CD's own repo-server and
// controller code, which runs real helm and kustomize executables. The parity suite
// and the benchmark compare drydock with it. No plugin may import it.
package reference

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/controller"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Namespace is where the controller runs.
const Namespace = "argocd"

// ArgoCD is one installation, with one destination cluster.
type ArgoCD struct {
	// Config is the data of argocd-cm.
	Config  map[string]string
	Cluster Cluster
}

// Cluster is what a destination would report.
type Cluster struct {
	KubeVersion string
	APIVersions []string
	// ClusterScoped are the kinds that have no namespace.
	ClusterScoped []string
}

// IsNamespaced reports whether a kind is namespaced, which is all that the controller queries.
func (c Cluster) IsNamespaced(kind schema.GroupKind) (bool, error) {
	return !slices.Contains(c.ClusterScoped, kind.Kind), nil
}

// Render returns what Argo CD would apply.
func (a ArgoCD) Render(ctx context.Context, app *v1alpha1.Application, generate RepoServer) ([]*unstructured.Unstructured, error) {
	spec := argo.NormalizeApplicationSpec(&app.Spec)
	request, err := a.newManifestRequest(ctx, app.InstanceName(Namespace), spec)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, source := range spec.GetSources() {
		// The tests' registry has no TLS.
		request.Repo = &v1alpha1.Repository{Repo: source.RepoURL, InsecureOCIForceHttp: !strings.HasPrefix(source.RepoURL, "http")}
		request.ApplicationSource, request.Revision = &source, source.TargetRevision
		response, err := generate(ctx, request)
		if err != nil {
			return nil, err
		}
		generated, err := decodeManifests(response.Manifests)
		if err != nil {
			return nil, err
		}
		objects = append(objects, generated...)
	}
	objects, _, err = controller.NormalizeTargetObjects(request.Namespace, objects, a.Cluster, func(object *unstructured.Unstructured) error {
		return argo.NewResourceTracking().SetAppInstance(object, request.AppLabelKey, request.AppName, request.Namespace,
			v1alpha1.TrackingMethod(request.TrackingMethod), request.InstallationID)
	})
	return objects, err
}

// newManifestRequest is what the controller would send to the repo-server, without the source.
func (a ArgoCD) newManifestRequest(ctx context.Context, instance string, spec *v1alpha1.ApplicationSpec) (*apiclient.ManifestRequest, error) {
	refs, err := argo.GetRefSources(ctx, spec.GetSources(), spec.Project, func(_ context.Context, url, _ string) (*v1alpha1.Repository, error) {
		return &v1alpha1.Repository{Repo: url}, nil
	}, nil)
	request := &apiclient.ManifestRequest{
		AppName: instance, Namespace: spec.Destination.Namespace,
		// As on a hard refresh. The cache's key function would rewrite RefSources.
		NoCache:     true,
		ProjectName: spec.Project, ProjectSourceRepos: []string{"*"},
		RefSources: refs, HasMultipleSources: spec.HasMultipleSources(),
		KubeVersion: a.Cluster.KubeVersion, ApiVersions: a.Cluster.APIVersions,
		TrackingMethod:   cmp.Or(a.Config["application.resourceTrackingMethod"], "annotation"),
		AppLabelKey:      cmp.Or(a.Config["application.instanceLabelKey"], "app.kubernetes.io/instance"),
		InstallationID:   a.Config["installationID"],
		KustomizeOptions: &v1alpha1.KustomizeOptions{BuildOptions: a.Config["kustomize.buildOptions"]},
		HelmOptions:      &v1alpha1.HelmOptions{ValuesFileSchemes: []string{"https", "http"}},
	}
	request.EnabledSourceTypes = map[string]bool{
		string(v1alpha1.ApplicationSourceTypeHelm):      a.Config["helm.enable"] != "false",
		string(v1alpha1.ApplicationSourceTypeKustomize): a.Config["kustomize.enable"] != "false",
		string(v1alpha1.ApplicationSourceTypeDirectory): a.Config["jsonnet.enable"] != "false",
	}
	if program := a.Config["kustomize.path.v5"]; program != "" {
		request.KustomizeOptions.Versions = []v1alpha1.KustomizeVersion{{Name: "v5", Path: program}}
	}
	return request, err
}
