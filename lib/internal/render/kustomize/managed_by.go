package kustomize

import (
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provenance"
	"sigs.k8s.io/kustomize/api/resmap"
)

// bundledVersion is kustomize5_version in Argo CD's hack/tool-versions.sh.
const bundledVersion = "5.8.3"

// correctManagedByLabels replaces the version in Kustomize's managed-by label, which the library takes from this executable's build
// information, with the one that Argo CD bundles.
func correctManagedByLabels(objects resmap.ResMap) error {
	libraryValue := "kustomize-" + provenance.GetProvenance().Semver()
	for _, object := range objects.Resources() {
		if labels := object.GetLabels(); labels[konfig.ManagedbyLabelKey] == libraryValue {
			labels[konfig.ManagedbyLabelKey] = "kustomize-v" + bundledVersion
			if err := object.SetLabels(labels); err != nil {
				return err
			}
		}
	}
	return nil
}
