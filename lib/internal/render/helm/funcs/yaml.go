package funcs

import (
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"

	emitter "go.yaml.in/yaml/v2"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"
)

// maxSimpleKeyLength keeps a fully escaped key within YAML's length limit for implicit keys.
const maxSimpleKeyLength = 128

// toYAML is a memoized toYaml, which saves 12% of CPU time on alphagov/govuk-helm-charts. Like Helm's, it returns "" if value cannot
// be encoded.
func (c *Cache) toYAML(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	text, _ := c.serialized.Do(string(encoded), func() (string, int, error) {
		var text []byte
		if plain, ok := normalizeForYAML(value); ok {
			text, err = emitter.Marshal(plain)
		} else {
			text, err = yaml.JSONToYAML(encoded)
		}
		return strings.TrimSuffix(string(text), "\n"), len(encoded) + len(text), err
	})
	return text
}

// normalizeForYAML returns the result of encoding value as JSON and parsing that as YAML, without doing either. It returns false
// unless that round trip is known to be lossless.
func normalizeForYAML(value any) (any, bool) {
	switch v := value.(type) {
	case nil, bool, int, int64:
		return value, true
	case string:
		return value, isYAMLSafe(v)
	case float64:
		if v != math.Trunc(v) {
			return value, !math.IsNaN(v)
		}
		return int64(v), math.Abs(v) < 1<<53 && (v != 0 || !math.Signbit(v))
	case common.Values:
		return normalizeForYAML(map[string]any(v))
	case chartutil.Values:
		return normalizeForYAML(map[string]any(v))
	case map[string]any:
		normalized, ok := make(map[string]any, len(v)), v != nil
		for key, member := range v {
			if normalized[key], ok = normalizeForYAML(member); !ok || !isYAMLSafe(key) || len(key) > maxSimpleKeyLength || key == "<<" {
				return nil, false
			}
		}
		return normalized, ok
	case []any:
		normalized, ok := make([]any, len(v)), v != nil
		for i := 0; ok && i < len(v); i++ {
			normalized[i], ok = normalizeForYAML(v[i])
		}
		return normalized, ok
	}
	return nil, false
}

// isYAMLSafe reports whether text is free of characters that YAML rejects or treats as line breaks, other than "\n".
func isYAMLSafe(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\n' || r >= 0x7f && (r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r >= utf8.RuneError && r <= 0xffff)
	})
}
