package mask

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// secretsAnnotation records in a child object the secrets that it inherits from its parent. It is removed before the stream is written.
const secretsAnnotation = "drydock.invalid/secrets"

// isDeferred reports whether discovery reads m, so that it is masked only when it is written.
func isDeferred(m manifest.Manifest) bool {
	switch m.GroupKind().Group {
	case application.Group:
		return m.Kind == application.ApplicationKind || m.Kind == application.ApplicationSetKind || m.Kind == application.AppProjectKind
	case fleet.WardnGroup:
		return true
	}
	return isSecret(m) && listPublicKeys(m) != nil
}

// annotateSecrets records secrets in m, and in the template of an ApplicationSet.
func annotateSecrets(m manifest.Manifest, secrets []string) manifest.Manifest {
	if len(secrets) == 0 {
		return m
	}
	object := m.Object()
	for _, metadata := range listMetadata(object) {
		encoded := strings.Fields(removeSecretsAnnotation(metadata))
		for _, secret := range secrets {
			encoded = append(encoded, base64.StdEncoding.EncodeToString([]byte(secret)))
		}
		if metadata["annotations"] == nil {
			metadata["annotations"] = map[string]any{}
		}
		if annotations := getMap(metadata, "annotations"); annotations != nil {
			slices.Sort(encoded)
			annotations[secretsAnnotation] = strings.Join(slices.Compact(encoded), " ")
		}
	}
	return buildManifest(object)
}

func listMetadata(object map[string]any) []map[string]any {
	combined := []map[string]any{getMap(object, "metadata"), getMap(object, "spec", "template", "metadata")}
	return slices.DeleteFunc(combined, func(metadata map[string]any) bool { return metadata == nil })
}

// removeSecretsAnnotation deletes secretsAnnotation from metadata and returns its value.
func removeSecretsAnnotation(metadata map[string]any) string {
	annotations := getMap(metadata, "annotations")
	text, ok := annotations[secretsAnnotation].(string)
	if ok {
		if delete(annotations, secretsAnnotation); len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	}
	return text
}

// maskDeferred returns a masked copy of a deferred object, or nil if nothing in
// it is secret, and the secrets that names, shapes and its parent identify.
func maskDeferred(json []byte, flows []string) (masked map[string]any, secrets []string) {
	if len(flows) == 0 && !mayContainSecret(json) {
		return nil, nil
	}
	object := manifest.Manifest{JSON: json}.Object()
	for _, metadata := range listMetadata(object) {
		for encoded := range strings.FieldsSeq(removeSecretsAnnotation(metadata)) {
			secret, _ := decodeValue(encoded, true)
			secrets = append(secrets, secret)
		}
	}
	kind, _ := object["kind"].(string)
	name, _ := getMap(object, "metadata")["name"].(string)
	m := masker{salt: kind + "/" + name, byName: true}
	m.maskResource(object)
	secrets = append(secrets, m.foundSecrets...)
	m.knownSecrets, m.flows = buildMatcher(secrets, []manifest.Manifest{{Name: name}}), map[string]bool{}
	for _, digest := range flows {
		m.flows[digest] = true
	}
	if len(secrets)+len(flows) > 0 {
		masked = m.maskResource(object)
	}
	if !m.isChanged && !bytes.Contains(json, []byte(secretsAnnotation)) {
		return nil, nil
	}
	if masked == nil {
		masked = object
	}
	if original := getMap(object, "metadata", "annotations"); original[lastAppliedAnnotation] != nil {
		getMap(masked, "metadata", "annotations")[lastAppliedAnnotation] = computeMask(m.salt, encodeJSON(original[lastAppliedAnnotation]))
	}
	return masked, secrets
}
