package mask

import (
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Placeholder returns a mask for an unavailable value, given the parts that identify it.
func Placeholder(parts ...string) string {
	return computeMask(parts...)
}

// ReplaceStrings replaces each string value in manifest content, in place, and returns the content.
func ReplaceStrings(content any, replace func(string) string) any {
	switch content := content.(type) {
	case string:
		return replace(content)
	case []any:
		for i, item := range content {
			content[i] = ReplaceStrings(item, replace)
		}
	case map[string]any:
		for key, member := range content {
			content[key] = ReplaceStrings(member, replace)
		}
	}
	return content
}

// Variables masks the secrets of a plugin's environment, given as NAME=value,
// in the manifests that [Source] returned for its output, and in its error message.
func Variables(env []string, manifests []manifest.Manifest, message string) ([]manifest.Manifest, string) {
	var secrets []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		secrets = append(secrets, extractSecrets(name, value)...)
	}
	m := masker{knownSecrets: buildMatcher(secrets, nil)}
	return maskOccurrences(manifests, buildMatcher(secrets, manifests)), m.maskText(message)
}
