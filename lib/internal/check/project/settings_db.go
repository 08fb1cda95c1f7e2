package project

import (
	"context"
	"errors"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/db"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
)

// settingsDB implements, from Secret metadata, the methods of db.ArgoDB that Argo CD's
// project validation calls. It assumes that an undeclared cluster exists.
type settingsDB struct {
	db.ArgoDB
	settings *settings.Settings
}

func (d settingsDB) GetProjectRepositories(project string) (scoped []*v1alpha1.Repository, _ error) {
	for _, r := range d.settings.Repositories {
		if r.Project == project && !r.Template {
			scoped = append(scoped, &v1alpha1.Repository{Repo: r.URL})
		}
	}
	return scoped, nil
}

func (d settingsDB) GetProjectClusters(_ context.Context, project string) (scoped []*v1alpha1.Cluster, _ error) {
	for _, c := range d.settings.Clusters {
		if c.Project == project {
			scoped = append(scoped, toArgoCDCluster(c))
		}
	}
	return scoped, nil
}

func (d settingsDB) GetClusterServersByName(_ context.Context, name string) ([]string, error) {
	cluster, _ := d.settings.FindCluster(fleet.Destination{Name: name})
	return []string{cluster.Server}, nil
}

func (d settingsDB) GetCluster(_ context.Context, server string) (*v1alpha1.Cluster, error) {
	if server == v1alpha1.KubernetesInternalAPIServerAddr && !d.settings.InClusterEnabled {
		return nil, errors.New("cluster.inClusterEnabled is false in argocd-cm")
	}
	cluster, _ := d.settings.FindCluster(fleet.Destination{Server: server})
	return toArgoCDCluster(cluster), nil
}
