package mask

import "github.com/kubectl-drydock/drydock/lib/internal/manifest"

// InlineSecrets are the secrets that are written in an Application or an ApplicationSet. The zero value is empty.
type InlineSecrets struct {
	secrets []string
	matcher *matcher
}

// ExtractInlineSecrets returns the secrets of a resource and of its overrides, given as JSON.
func ExtractInlineSecrets(resources ...[]byte) InlineSecrets {
	var secrets []string
	for _, resource := range resources {
		_, found := maskDeferred(resource, nil)
		secrets = append(secrets, found...)
	}
	return InlineSecrets{secrets, buildMatcher(secrets, nil)}
}

// MaskManifests masks the secrets in the Application's output. Like [Source], it leaves Argo CD's objects usable.
func (s InlineSecrets) MaskManifests(manifests []manifest.Manifest) []manifest.Manifest {
	return maskOccurrences(manifests, buildMatcher(s.secrets, manifests))
}

// MaskText masks the secrets, URL credentials and known shapes in an error or a diagnostic.
func (s InlineSecrets) MaskText(message string) string {
	m := masker{knownSecrets: s.matcher}
	return m.maskMessage(message)
}

// Propagate records, in an Application that the ApplicationSet generated, the secrets that it contains.
func (s InlineSecrets) Propagate(application []byte) []byte {
	return annotateSecrets(manifest.Manifest{JSON: application}, s.matcher.findInJSON(application)).JSON
}
