package evaluate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// groupInCluster selects CRDs. Either part may be wildcard.
type groupInCluster struct{ group, cluster string }

const wildcard = "*"

// AnyCluster selects all of a fleet's clusters.
const AnyCluster = wildcard

// ListDefinedCRDs returns the CRDs that an Application renders with the built-in APIs alone.
func (f *Fleet) ListDefinedCRDs(app *discover.Application) []kube.CRD {
	s := f.getState(app)
	s.crdsOnce.Do(func() {
		if summary := f.summarize(app, app.Plans, app.Err); !summary.Failed {
			s.crds = summary.CRDs
		}
	})
	return s.crds
}

// listCRDs returns the selected CRDs.
func (f *Fleet) listCRDs(selection groupInCluster) []kube.CRD {
	found, _ := f.crdsByGroup.Do(selection, func() ([]kube.CRD, error) {
		all := slices.Concat(parallel.Map(f.listDeployingTo(selection.cluster), func(app *discover.Application) []kube.CRD {
			if f.mayDefineGroup(app, selection.group) {
				return f.ListDefinedCRDs(app)
			}
			return nil
		})...)
		return slices.DeleteFunc(all, func(crd kube.CRD) bool { return selection.group != wildcard && crd.Group != selection.group }), nil
	})
	return found
}

func (f *Fleet) listDeployingTo(cluster string) []*discover.Application {
	if cluster == wildcard {
		return f.ListMembers()
	}
	return f.listByCluster()[cluster]
}

func (f *Fleet) groupByCluster() map[string][]*discover.Application {
	byCluster := map[string][]*discover.Application{}
	for _, app := range f.ListMembers() {
		cluster := f.GetCluster(app).ID()
		byCluster[cluster] = append(byCluster[cluster], app)
	}
	return byCluster
}

// FindCRDs returns the CRDs that define a kind on a cluster, which may be [AnyCluster].
func (f *Fleet) FindCRDs(kind schema.GroupKind, cluster string) (found []manifest.Manifest) {
	defines := func(crd kube.CRD) bool { return crd.Group == kind.Group && crd.Kind == kind.Kind }
	if !slices.ContainsFunc(f.listCRDs(groupInCluster{kind.Group, cluster}), defines) {
		return nil
	}
	for _, app := range f.listDeployingTo(cluster) {
		if !f.mayDefineGroup(app, kind.Group) || !slices.ContainsFunc(f.ListDefinedCRDs(app), defines) {
			continue
		}
		for _, m := range f.runPlans(app, app.Plans, app.Err).Manifests {
			if crd, ok := m.CRD(); ok && defines(crd) {
				found = append(found, m)
			}
		}
	}
	return found
}

// IsNamespaced returns the scope of a custom kind, from the CRDs of the
// Application's own cluster or, failing that, of any.
func (f *Fleet) IsNamespaced(app *discover.Application, kind schema.GroupKind) (namespaced, known bool) {
	if discover.IsControllerKind(kind) {
		return true, true
	}
	for _, cluster := range []string{f.GetCluster(app).ID(), wildcard} {
		for _, crd := range f.listCRDs(groupInCluster{kind.Group, cluster}) {
			if crd.Kind == kind.Kind {
				return crd.Namespaced, true
			}
		}
	}
	return false, false
}

// filterServedAPIs returns the elements of asked that cluster serves through CRDs.
func (f *Fleet) filterServedAPIs(cluster settings.Cluster, asked []string) []string {
	var served []string
	for _, api := range asked {
		group, _, _ := strings.Cut(api, "/")
		if api == job.AllAPIs {
			group = wildcard
		} else if !mayBeCustom(api) {
			continue
		}
		available := discover.ListArgoCDAPIs(cluster)
		if !slices.Contains(available, api) {
			for _, crd := range f.listCRDs(groupInCluster{group, cluster.ID()}) {
				for _, version := range crd.Versions {
					available = append(available, crd.Group+"/"+version, crd.Group+"/"+version+"/"+crd.Kind)
				}
			}
		}
		if api == job.AllAPIs {
			served = append(served, available...)
		} else if slices.Contains(available, api) {
			served = append(served, api)
		}
	}
	return served
}

// mayBeCustom reports whether a CRD could provide an API: its group has a dot, and is not one of Kubernetes' own.
func mayBeCustom(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && !slices.ContainsFunc(kube.ListBuiltinAPIs(kube.DefaultVersion), func(builtin string) bool {
		return strings.HasPrefix(builtin, group) && strings.HasPrefix(builtin[len(group):], "/")
	})
}
