package health

import (
	"encoding/json"

	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/utils/kube/scheme"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// simulateCreation returns manifest as the API server would store it on creation,
// which is the minimal input of a health script: it has server-set metadata
// and, for a built-in kind, default values and an empty status.
func simulateCreation(manifest []byte) map[string]any {
	var object map[string]any
	_ = json.Unmarshal(applyDefaults(manifest), &object) // A manifest is always a JSON object.
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata["generation"], metadata["resourceVersion"] = 1.0, "1"
		metadata["uid"], metadata["creationTimestamp"] = "00000000-0000-0000-0000-000000000000", "2000-01-01T00:00:00Z"
	}
	return object
}

// applyDefaults sets the defaults of a built-in kind. It returns a custom resource or an undecodable manifest, such as a masked Secret, unchanged.
func applyDefaults(manifest []byte) []byte {
	var kind metav1.TypeMeta
	if kubejson.Unmarshal(manifest, &kind) != nil {
		return manifest
	}
	typed, err := scheme.Scheme.New(kind.GroupVersionKind())
	if err != nil || kubejson.Unmarshal(manifest, typed) != nil {
		return manifest
	}
	scheme.Scheme.Default(typed)
	defaulted, err := json.Marshal(typed)
	if err != nil {
		return manifest
	}
	return defaulted
}
