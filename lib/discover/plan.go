package discover

import (
	"cmp"
	"context"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// PlanOptions vary a plan from the one that discovery makes.
type PlanOptions struct {
	// ServedAPIs are the custom APIs that templates find, unless the cluster's APIs are configured.
	ServedAPIs []string
	// AlternateSeed gives the random, certificate and clock functions other values.
	AlternateSeed bool
}

// Plan returns a plan for each source of app, and the reads that it took.
func (f *Fleet) Plan(ctx context.Context, app *Application, options PlanOptions) ([]*render.Plan, *input.ReadSet, error) {
	inputs := f.Repository.planCache.NewReadSet()
	cluster := f.GetCluster(app)
	c := render.Context{
		Inputs:              inputs,
		ControllerNamespace: f.Settings.Namespace,
		EnabledTypes:        f.Settings.EnabledSourceTypes,
		Plugins:             render.Plugins{Registry: f.Repository.Plugins, Definitions: f.Settings.Plugins, KnownAPIs: ListArgoCDAPIs(cluster)},
		Target: job.Target{
			HelmMajor:             getHelmMajor(f.ArgoCDVersion),
			KubeVersion:           f.GetKubeVersion(app),
			APIVersions:           firstNonEmpty(cluster.APIVersions, f.Repository.Options.APIVersions, f.APIVersions),
			KustomizeBuildOptions: f.Settings.KustomizeBuildOptions,
			KustomizeVersions:     f.Settings.KustomizeVersions,
			ValueFileSchemes:      f.Settings.ValueFileSchemes,
			JsonnetDisabled:       !render.IsTypeEnabled(f.Settings.EnabledSourceTypes, v1alpha1.ApplicationSourceTypeDirectory),
			HelmRepositories:      f.Settings.HelmRepositories(),
			MaxDirectoryBytes:     cmp.Or(f.Repository.Options.MaxDirectoryBytes, f.Settings.MaxDirectoryBytes),
			RealValues:            f.Repository.Options.ShowSecrets,
			AlternateSeed:         options.AlternateSeed,
		},
	}
	if len(c.Target.APIVersions) == 0 {
		c.Target.APIVersions, c.Target.InferAPIs = options.ServedAPIs, true
	}
	if app.Entry != nil {
		c.Local = f.Repository.Tree.Snapshot
	} else if !app.IsWardn() {
		c.Target.Enforcement = job.EnforcementWarn
		if !f.IsOnRemoteCluster(app.Parent) {
			c.Target.RejectsEscapingSymlinks = f.Settings.RejectsEscapingSymlinks
			if f.Settings.Found {
				c.Target.Enforcement = job.EnforcementFail
			}
		}
	}
	plans, err := f.selectDefinition(app).Plan(ctx, c)
	return plans, inputs, err
}

// IsOnRemoteCluster reports whether parent or an ancestor deploys to a cluster other than the controller's, where another Argo CD
// instance would read its output. parent may be nil.
func (f *Fleet) IsOnRemoteCluster(parent *Application) bool {
	return parent != nil && (!f.Settings.MayBeControllerCluster(parent.GetDestination()) || f.IsOnRemoteCluster(parent.Parent))
}

// GetCluster returns the cluster that an Application deploys to.
func (f *Fleet) GetCluster(app *Application) settings.Cluster {
	cluster, _ := f.Settings.FindCluster(app.GetDestination())
	return cluster
}

// GetDefaultKubeVersion is the Kubernetes version of the clusters that state none.
func (f *Fleet) GetDefaultKubeVersion() string {
	return cmp.Or(f.Repository.Options.KubeVersion, f.KubeVersion, kube.DefaultVersion)
}

// GetKubeVersion returns the Kubernetes version of an Application's cluster.
func (f *Fleet) GetKubeVersion(app *Application) string {
	return cmp.Or(f.GetCluster(app).KubeVersion, f.GetDefaultKubeVersion())
}

func firstNonEmpty(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// ListArgoCDAPIs returns the APIs that a cluster has because Argo CD runs in it.
func ListArgoCDAPIs(cluster settings.Cluster) []string {
	if cluster.ID() != v1alpha1.KubernetesInternalAPIServerAddr {
		return nil
	}
	return []string{argoAPIVersion, argoAPIVersion + "/" + kindApplication, argoAPIVersion + "/" + kindApplicationSet, argoAPIVersion + "/" + kindProject}
}
