package mask

import "github.com/kubectl-drydock/drydock/lib/internal/manifest"

// RestorePublicKeys returns masked with the non-secret fields of a cluster or repository Secret
// as plain stringData. source is the same object as [Source] returned it.
func RestorePublicKeys(masked, source manifest.Manifest) manifest.Manifest {
	keys := listPublicKeys(source)
	if !isSecret(source) || keys == nil {
		return masked
	}
	object, values, plain := masked.Object(), getMap(source.Object(), "data"), map[string]any{}
	for _, key := range keys {
		if text, isValid := decodeValue(values[key], true); values[key] != nil && isValid {
			plain[key] = Text(text, nil)
			delete(getMap(object, "data"), key)
		}
	}
	object["stringData"] = plain
	return buildManifest(object)
}
