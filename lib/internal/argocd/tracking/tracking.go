package tracking

import (
	"fmt"

	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// applyTracking returns m with its final namespace and tracking metadata.
func (app Application) applyTracking(m manifest.Manifest) (manifest.Manifest, error) {
	namespace, namespaceChanged := "", m.Namespace != ""
	if app.isNamespaced(m.GroupKind()) {
		namespace, namespaceChanged = m.Namespace, m.Namespace == ""
		if namespaceChanged {
			namespace = app.Namespace
		}
	}
	// The repo-server does not track CRDs, but the controller tracks any object whose namespace it changes.
	if m.IsCRD() && !namespaceChanged && !app.TracksCRDs {
		return m, nil
	}
	// The legacy label also goes into pod templates and selectors.
	if m.Metadata().Kind() != '{' || app.Tracking.LabelKey == common.LabelKeyLegacyApplicationName {
		return app.applyTrackingToObject(m, namespace, namespaceChanged)
	}
	metadata := manifest.ParseFields(m.Metadata())
	if namespaceChanged && namespace == "" {
		metadata.Delete("namespace")
	} else if namespaceChanged {
		metadata.SetString("namespace", namespace)
	}
	// Run Argo CD's tracking on a stub with the same identity, then copy the resulting metadata.
	trackingMetadata := map[string]any{"name": m.Name, "namespace": namespace}
	if err := app.setAppInstance(map[string]any{"apiVersion": m.APIVersion, "kind": m.Kind, "metadata": trackingMetadata}); err != nil {
		return m, err
	}
	for _, section := range []string{"annotations", "labels"} {
		added, isSet := trackingMetadata[section].(map[string]any)
		if !isSet {
			continue
		}
		entries, err := getStringEntries(metadata, section)
		if err != nil {
			return m, err
		}
		if section == "annotations" {
			entries.Delete(common.AnnotationInstallationID)
		}
		for key, value := range added {
			entries.SetString(key, value.(string))
		}
		metadata.Set(section, entries.JSON())
	}
	return m.WithMetadata(metadata), nil
}

func (app Application) applyTrackingToObject(m manifest.Manifest, namespace string, namespaceChanged bool) (manifest.Manifest, error) {
	object := unstructured.Unstructured{Object: m.Object()}
	if namespaceChanged {
		object.SetNamespace(namespace)
	}
	if err := app.setAppInstance(object.Object); err != nil {
		// With several invalid entries, Argo CD's error depends on map order. Report the first instead.
		for _, section := range []string{"annotations", "labels"} {
			if _, err := getStringEntries(manifest.ParseFields(m.Metadata()), section); err != nil {
				return m, err
			}
		}
		return m, err
	}
	return manifest.Of(object.Object)
}

func (app Application) setAppInstance(object map[string]any) error {
	t := app.Tracking
	return argo.NewResourceTracking().SetAppInstance(&unstructured.Unstructured{Object: object},
		t.LabelKey, app.Instance, app.Namespace, v1alpha1.TrackingMethod(t.Method), t.InstallationID)
}

// getStringEntries returns the labels or annotations named by section. Argo CD requires every value to be a string.
func getStringEntries(metadata manifest.Fields, section string) (manifest.Fields, error) {
	value := metadata.Get(section)
	if len(value) > 0 && value.Kind() != '{' && value.Kind() != 'n' {
		return nil, fmt.Errorf("metadata.%s is not a mapping", section)
	}
	entries := manifest.ParseFields(value)
	for _, entry := range entries {
		if entry.Value.Kind() != '"' {
			return nil, fmt.Errorf("the value of %q in metadata.%s is not a string: quote it", entry.Name, section)
		}
	}
	return entries, nil
}
