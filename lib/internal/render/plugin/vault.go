package plugin

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
)

// The annotations of argocd-vault-plugin.
const (
	vaultPathAnnotation    = "avp.kubernetes.io/path"
	vaultVersionAnnotation = "avp.kubernetes.io/secret-version"
	vaultIgnoreAnnotation  = "avp.kubernetes.io/ignore"
)

var (
	inlinePlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<path:[^#>\n]+#[^>\n]+>`) })
	// anyPlaceholder applies only to objects with vaultPathAnnotation.
	anyPlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>\n]+>`) })
)

// RedactPlaceholders replaces each argocd-vault-plugin placeholder with a mask derived from its path, key, version and modifiers, so
// that a diff detects a change to any of them.
func RedactPlaceholders(manifests []manifest.Manifest) ([]manifest.Manifest, error) {
	redacted := slices.Clone(manifests)
	for i, m := range manifests {
		object := m.Object()
		metadata, _ := object["metadata"].(map[string]any)
		annotations, _ := metadata["annotations"].(map[string]any)
		if annotations[vaultIgnoreAnnotation] == "true" {
			continue
		}
		path, hasPath := annotations[vaultPathAnnotation].(string)
		version, _ := annotations[vaultVersionAnnotation].(string)
		pattern := inlinePlaceholder()
		if hasPath {
			pattern = anyPlaceholder()
		}
		redact := func(text string) string {
			return pattern.ReplaceAllStringFunc(text, func(placeholder string) string {
				if placeholder = strings.Join(strings.Fields(placeholder), ""); strings.HasPrefix(placeholder, "<path:") {
					return mask.Placeholder(placeholder)
				}
				return mask.Placeholder(path, version, placeholder)
			})
		}
		if data, ok := object["data"].(map[string]any); ok && m.Kind == "Secret" {
			mask.ReplaceStrings(data, func(text string) string { return transformBase64(text, redact) })
		}
		mask.ReplaceStrings(object, redact)
		var err error
		if redacted[i], err = manifest.Of(object); err != nil {
			return nil, err
		}
	}
	return redacted, nil
}

// transformBase64 applies transform to the decoded text and encodes the result. It returns text unchanged if it is not base64.
func transformBase64(text string, transform func(string) string) string {
	plain, err := base64.StdEncoding.DecodeString(text)
	if changed := transform(string(plain)); err == nil && changed != string(plain) {
		return base64.StdEncoding.EncodeToString([]byte(changed))
	}
	return text
}
