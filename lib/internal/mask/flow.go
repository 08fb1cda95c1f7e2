package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

var (
	// inlineFields are the fields of an Application, an ApplicationSet or a Wardn App that pass values to a render.
	inlineFields = newWordSet("values valuesObject parameters extVars tlas env substitute patches elements elementsYaml templatePatch")
	// documentFields are the fields whose string value is a YAML document of inline values.
	documentFields = newWordSet("values patch elementsYaml templatePatch")
)

// HasInlineValues reports whether a resource, given as JSON, may pass values to a render.
func HasInlineValues(resource []byte) bool {
	for field := range inlineFields {
		if bytes.Contains(resource, []byte(`"`+field+`":`)) {
			return true
		}
	}
	return false
}

func computeFlowDigest(value string) string { return computeMask("flow", strings.TrimSpace(value)) }

// listScalars returns the strings and numbers in content, including those of YAML documents in its strings.
func listScalars(content any, depth int) (scalars []string) {
	switch content := content.(type) {
	case map[string]any:
		for _, value := range content {
			scalars = append(scalars, listScalars(value, depth)...)
		}
	case []any:
		for _, item := range content {
			scalars = append(scalars, listScalars(item, depth)...)
		}
	case json.Number:
		return []string{content.String()}
	case string:
		scalars = []string{strings.TrimSpace(content)}
		if depth < maxParseDepth && strings.Contains(content, ":") && strings.ContainsAny(content, " \n\"") {
			parseCollections(content, func(parsed any) { scalars = append(scalars, listScalars(parsed, depth+1)...) })
		}
	}
	return scalars
}

// findFlows returns the inlineValues that equal one of secretValues, or are a part of one, also inside base64.
func findFlows(inlineValues, secretValues []string) []string {
	const minWholeLength = 3 // A shorter value is a count that many settings share.
	secretValues = slices.Concat(secretValues, decodeEmbedded(secretValues))
	wholeValues := map[string]bool{}
	for _, value := range secretValues {
		wholeValues[strings.TrimSpace(value)], wholeValues[base64.StdEncoding.EncodeToString([]byte(value))] = true, true
	}
	flows := map[string]bool{}
	var parts *matcher
	for _, value := range inlineValues {
		switch {
		case !isMaskable(value) || len(value) < minWholeLength:
		case wholeValues[value]:
			flows[value] = true
		case len(value) >= minPatternLength && !strings.Contains(value, "\n"):
			parts = parts.add(value, pattern{secret: value}).add(escapeJSON(value), pattern{secret: value})
		}
	}
	for _, value := range secretValues {
		for match, p := range parts.findInText(value) {
			if isWholeWord(value, match) || looksRandom(p.secret) {
				flows[p.secret] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(flows))
}

// decodeEmbedded returns the text of each run of base64 in values, such as the "auth" of an image pull secret.
func decodeEmbedded(values []string) (decoded []string) {
	const minLength, maxLength = 12, 1024
	for _, value := range values {
		for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isBase64Character(r) }) {
			if len(run) < minLength || len(run) > maxLength {
				continue
			}
			if text, err := base64.RawStdEncoding.DecodeString(run); err == nil && utf8.Valid(text) {
				decoded = append(decoded, string(text))
			}
		}
	}
	return decoded
}

// digestFlows returns the digests of flows, without the values that the masked
// manifests show anyway: a host name that is also in an Ingress is not a secret.
func digestFlows(flows []string, masked []manifest.Manifest) []string {
	var candidates *matcher
	for _, value := range flows {
		candidates = candidates.add(value, pattern{secret: value})
	}
	visible := map[string]bool{}
	for _, m := range masked {
		if !m.IsCRD() && !isDeferred(m) && !isSecret(m) {
			for _, value := range candidates.findInJSON(m.JSON) {
				visible[value] = true
			}
		}
	}
	var digests []string
	for _, value := range flows {
		if !visible[value] {
			digests = append(digests, computeFlowDigest(value))
		}
	}
	return digests
}
