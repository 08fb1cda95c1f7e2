package mask

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

const lastAppliedAnnotation = corev1.LastAppliedConfigAnnotation

// maskCopies masks the annotations in which kubectl, kapp and other tools copy a whole Secret.
func maskCopies(secret map[string]any, salt string) {
	annotations := getMap(secret, "metadata", "annotations")
	for key, value := range annotations {
		text, _ := decodeValue(value, false)
		decoded, _ := decodeValue(text, true)
		if strings.Contains(key, "last-applied") || strings.HasSuffix(key, "/applied") || strings.HasSuffix(key, "/original") ||
			key == "openshift.io/token-secret.value" || dataFieldPattern().MatchString(decoded) {
			annotations[key] = computeMask(salt, encodeJSON(value))
		}
	}
}

// ListSecretAnnotations returns the annotation keys of m if it is a Secret, sorted.
func ListSecretAnnotations(m manifest.Manifest) []string {
	if !isSecret(m) {
		return nil
	}
	return slices.Sorted(maps.Keys(m.Annotations()))
}

// Annotations masks the annotations of Secrets that have one of keys, as resource.sensitive.mask.annotations does.
func Annotations(manifests []manifest.Manifest, keys map[string]bool) []manifest.Manifest {
	if len(keys) == 0 {
		return manifests
	}
	return mapManifests(manifests, func(m manifest.Manifest) manifest.Manifest {
		if !slices.ContainsFunc(ListSecretAnnotations(m), func(key string) bool { return keys[key] }) {
			return m
		}
		object := m.Object()
		annotations := getMap(object, "metadata", "annotations")
		for key, value := range annotations {
			if text, _ := value.(string); keys[key] && !isMask(text) {
				annotations[key] = computeMask(m.Name, key, encodeJSON(value))
			}
		}
		return buildManifest(object)
	})
}
