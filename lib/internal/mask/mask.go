// Package mask replaces secret values with digests, so that reports can be
// posted and a changed secret still shows as a change.
//
// [Source] runs on a render's output before it is cached, and defers only the
// objects that discovery reads. [Application] and [Object] mask those as the
// stream is written, and a [Rewriter] then removes or keys the digests.
package mask

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Prefix starts every mask. Hexadecimal digits follow it.
const Prefix = "masked:"

const (
	digestBytes = 8
	maskLength  = len(Prefix) + 2*digestBytes
)

// Source masks the output of one source: its Secrets, the values that a name or
// a shape marks as secret, and all other occurrences of those. Argo CD's own objects stay usable.
func Source(raw []manifest.Manifest) Output {
	return SourceWithFlows(raw, func() []string { return nil })
}

// SourceWithFlows is [Source], and also reports which inline values reach a
// Secret. It calls getInlineValues only if raw contains one.
func SourceWithFlows(raw []manifest.Manifest, getInlineValues func() []string) Output {
	var content secretContent
	manifests := mapManifests(raw, content.maskSecrets)
	var flows []string
	if len(content.values) > 0 {
		var scalars []string
		for _, value := range getInlineValues() {
			scalars = append(scalars, listScalars(value, 0)...)
		}
		flows = findFlows(scalars, content.values)
	}
	secrets := content.secrets
	for _, value := range flows {
		if looksRandom(value) && !strings.ContainsAny(value, "\n{") && !strings.Contains(value, "://") {
			secrets = append(secrets, value)
		}
	}

	// The first pass only collects, so that the second can mask a secret in objects that precede its definition.
	hasSecret := make([]bool, len(manifests))
	for i, m := range manifests {
		// CRD descriptions contain example values that would be false positives.
		if !m.IsCRD() && !isDeferred(m) && mayContainSecret(m.JSON) {
			probe := masker{byName: true}
			probe.maskResource(m.Object())
			hasSecret[i], secrets = probe.isChanged, append(secrets, slices.DeleteFunc(probe.foundSecrets, isName)...)
		}
	}
	known := buildMatcher(secrets, manifests)
	masked := make([]manifest.Manifest, len(manifests))
	for i, m := range manifests {
		masked[i] = maskManifest(m, known, hasSecret[i])
	}
	return Output{masked, known.listFingerprints(), digestFlows(flows, masked)}
}

// maskSecrets masks m if it is a Secret, and otherwise the Secrets that it embeds.
func (c *secretContent) maskSecrets(m manifest.Manifest) manifest.Manifest {
	if !isSecret(m) && !embedsSecret(m) && !embedsSecretYAML(m) {
		return m
	}
	object := m.Object()
	if isSecret(m) {
		c.maskUnknownFields(object)
		c.maskSecret(object, listPublicKeys(m))
	} else {
		visitSecrets(object, func(secret map[string]any) { c.maskSecret(secret, nil) })
		ReplaceStrings(object, func(text string) string { return c.maskEmbeddedYAML(m.Kind+"/"+m.Name, text) })
	}
	return buildManifest(object)
}

// mayContainSecret is the prefilter that avoids decoding most objects.
func mayContainSecret(json []byte) bool {
	return containsSensitiveName(json, secretIfRandom, true) || mayContainURLCredentials(json) || containsShapeMarker(json)
}

// ContainsUnmaskedSecret reports whether the output of [Source] contains a secret in a deferred object. Such output must not be cached.
func ContainsUnmaskedSecret(masked []manifest.Manifest) bool {
	return slices.ContainsFunc(masked, func(m manifest.Manifest) bool {
		if !isDeferred(m) {
			return false
		}
		_, secrets := maskDeferred(m.JSON, nil)
		return len(secrets) > 0
	})
}

// Application masks what [Source] deferred, once namespaces are final. getFlows, which may be
// nil, returns the [Output.Flows] of the Applications that a manifest declares.
func Application(final []manifest.Manifest, getFlows func(manifest.Manifest) []string) []manifest.Manifest {
	return mapManifests(final, func(m manifest.Manifest) manifest.Manifest {
		if isDeferred(m) {
			var flows []string
			if getFlows != nil {
				flows = getFlows(m)
			}
			if masked, _ := maskDeferred(m.JSON, flows); masked != nil {
				m = buildManifest(masked)
			}
		}
		if isSecret(m) {
			m = finalizeSecret(m)
		}
		return m
	})
}

// Object masks an Application, ApplicationSet or AppProject, given as JSON. flows are the [Output.Flows] of its sources.
func Object(resource []byte, flows ...string) []byte {
	if masked, _ := maskDeferred(resource, flows); masked != nil {
		return buildManifest(masked).JSON
	}
	return resource
}

// Text masks, in an error or a diagnostic, URL credentials, known shapes and
// the secrets of an Application's resource, which may be nil.
func Text(message string, resource []byte) string {
	if message == "" {
		return ""
	}
	return ExtractInlineSecrets(resource).MaskText(message)
}

// maskOccurrences masks the known secrets wherever they occur.
func maskOccurrences(manifests []manifest.Manifest, known *matcher) []manifest.Manifest {
	if known == nil {
		return manifests
	}
	return mapManifests(manifests, func(m manifest.Manifest) manifest.Manifest { return maskManifest(m, known, false) })
}

// maskManifest masks the known secrets in m and, if allRules is set, those that a name or shape identifies.
func maskManifest(m manifest.Manifest, known *matcher, allRules bool) manifest.Manifest {
	present := known.findInJSON(m.JSON)
	switch {
	case isDeferred(m):
		return annotateSecrets(m, present)
	case len(present) == 0 && !allRules:
		return m
	}
	objectMasker := masker{salt: m.Kind + "/" + m.Name, knownSecrets: known, byName: allRules, knownOnly: !allRules}
	return buildManifest(objectMasker.maskResource(m.Object()))
}

// mapManifests applies transform to each manifest, and copies the slice only if one changes.
func mapManifests(manifests []manifest.Manifest, transform func(manifest.Manifest) manifest.Manifest) []manifest.Manifest {
	result, shared := manifests, true
	for i, m := range manifests {
		transformed := transform(m)
		if bytes.Equal(transformed.JSON, m.JSON) {
			continue
		}
		if shared {
			result, shared = slices.Clone(manifests), false
		}
		result[i] = transformed
	}
	return result
}

// buildManifest encodes content that was decoded from a manifest, which cannot fail.
func buildManifest(object map[string]any) manifest.Manifest {
	m, err := manifest.Of(object)
	if err != nil {
		panic(err)
	}
	return m
}

// computeMask returns the mask of its last argument, salted with the others.
func computeMask(parts ...string) string {
	message := make([]byte, 0, 256)
	for _, part := range parts {
		message = append(binary.AppendUvarint(message, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(message)
	return Prefix + hex.EncodeToString(sum[:digestBytes])
}

func isMask(value string) bool {
	digits, ok := strings.CutPrefix(strings.TrimSpace(value), Prefix)
	return ok && len(digits) == 2*digestBytes && strings.Trim(digits, "0123456789abcdef") == ""
}
