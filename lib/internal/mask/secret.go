package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/common"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// strippedSuffix names the entry that contains the mask of a public URL whose
// credentials were removed. No valid key of a Secret ends in it.
const strippedSuffix = "#credentials"

// isSecret reports whether a resource is a Secret. It accepts an empty kind, as in SecretList items, and a misspelt kind or built-in group.
func isSecret(m manifest.Manifest) bool {
	if m.Kind == "" {
		return m.GroupKind().Group == ""
	}
	return strings.EqualFold(m.Kind, "Secret") && !strings.Contains(m.GroupKind().Group, ".")
}

// embedsSecret reports whether m may wrap a whole Secret, as nested lists and policies do.
func embedsSecret(m manifest.Manifest) bool {
	return !m.IsCRD() && !isDeferred(m) && bytes.Contains(m.JSON, []byte(`"kind":"Secret"`))
}

func visitSecrets(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			visitSecrets(item, visit)
		}
	case map[string]any:
		if isSecretObject(value) {
			visit(value)
			return
		}
		for _, member := range value {
			visitSecrets(member, visit)
		}
	}
}

func isSecretObject(object map[string]any) bool {
	return object["kind"] == "Secret" && object["apiVersion"] == "v1"
}

// listPublicKeys returns the keys that the settings read from one of Argo CD's own Secrets.
func listPublicKeys(m manifest.Manifest) []string {
	if !bytes.Contains(m.Metadata(), []byte(common.LabelKeySecretType)) {
		return nil
	}
	switch m.Labels()[common.LabelKeySecretType] {
	case common.LabelValueSecretTypeCluster:
		return []string{"name", "server", "namespaces", "clusterResources", "project"}
	case common.LabelValueSecretTypeRepository, common.LabelValueSecretTypeRepoCreds:
		return []string{"name", "url", "type", "project", "enableOCI"}
	}
	return nil
}

// secretContent collects what masking removes from the Secrets of one source.
type secretContent struct {
	// secrets are masked wherever they occur, and values are the decoded values of all non-public entries.
	secrets, values []string
}

// maskSecret folds stringData into data and masks every value except those of the public keys.
func (c *secretContent) maskSecret(secret map[string]any, public []string) {
	name, _ := getMap(secret, "metadata")["name"].(string)
	secretType, _ := secret["type"].(string)
	masked := map[string]any{}
	for _, field := range []string{"data", "stringData"} {
		entries, ok := secret[field].(map[string]any)
		if !ok && secret[field] != nil {
			secret[field] = computeMask(name, field, encodeJSON(secret[field]))
			continue
		}
		for key, value := range entries {
			plaintext, valid := decodeValue(value, field == "data")
			delete(masked, key+strippedSuffix)
			masked[key] = recordDefect(computeMask(name, key, plaintext), findDefect(secretType, key, plaintext))
			if !valid {
				mask := computeMask(name, key, field, encodeJSON(value))
				// A value that was already masked, as ciphertext or a placeholder, may be valid.
				if !strings.Contains(plaintext, Prefix) {
					mask = recordDefect(mask, Undecodable)
				}
				masked[key] = mask
			}
			if c.secrets = append(c.secrets, extractSecrets(key, plaintext)...); !slices.Contains(public, key) {
				c.secrets, c.values = append(c.secrets, findRandomTokens(plaintext)...), append(c.values, plaintext)
			}
			if slices.Contains(public, key) && (valid || field == "stringData") && !isMask(plaintext) {
				if stripped := repourl.Redact(plaintext); (key == "url" || key == "server") && stripped != plaintext {
					masked[key+strippedSuffix], plaintext = masked[key], stripped
				}
				masked[key] = base64.StdEncoding.EncodeToString([]byte(plaintext))
			}
		}
	}
	if _, malformed := secret["stringData"].(string); !malformed {
		delete(secret, "stringData")
	}
	if malformed, ok := secret["data"].(string); ok && len(masked) > 0 {
		masked[""] = malformed
	}
	if len(masked) > 0 {
		secret["data"] = masked
	}
	maskCopies(secret, name)
}

// maskUnknownFields masks the fields that a Secret does not have: they are its data, misspelt or indented wrongly.
func (c *secretContent) maskUnknownFields(secret map[string]any) {
	metadata := getMap(secret, "metadata")
	name, _ := metadata["name"].(string)
	maskField := func(object map[string]any, key string) {
		if plaintext, _ := decodeValue(object[key], false); plaintext != "" {
			object[key], c.secrets = computeMask(name, key, plaintext), append(c.secrets, extractSecrets(key, plaintext)...)
		}
	}
	for key := range secret {
		if !isOneOf(key, "apiVersion kind metadata type immutable data stringData sops status") {
			maskField(secret, key)
		}
	}
	maskField(metadata, "data")
	maskField(metadata, "stringData")
}

// decodeValue returns the plain text of a Secret's value, and whether the API server would accept it.
func decodeValue(value any, encoded bool) (plaintext string, valid bool) {
	text, isText := value.(string)
	switch {
	case !isText && value != nil:
		return encodeJSON(value), false
	case !encoded:
		return text, true
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return text, false
	}
	return string(decoded), true
}

// extractSecrets returns the secrets in one entry: the whole value if its key is
// sensitive, and otherwise the passwords in its URLs and settings.
func extractSecrets(key, plaintext string) []string {
	if isSecretEntry(key, plaintext) {
		return []string{plaintext}
	}
	const maxScannedLength = 16 << 10
	if len(plaintext) > maxScannedLength {
		return nil
	}
	m := masker{byName: true}
	m.maskText(plaintext)
	return m.foundSecrets
}

// findRandomTokens returns the random-looking parts of a short value without whitespace, such as the end of a webhook URL.
// Commit IDs and host names are excluded because they are not mixed-case.
func findRandomTokens(plaintext string) (tokens []string) {
	const minLength, maxValueLength = 16, 512
	if len(plaintext) > maxValueLength || strings.ContainsAny(strings.TrimSpace(plaintext), " \n") {
		return nil
	}
	for part := range strings.FieldsFuncSeq(plaintext, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(part) >= minLength && strings.ContainsAny(part, "0123456789") && part != strings.ToLower(part) && part != strings.ToUpper(part) && !isName(part) {
			tokens = append(tokens, part)
		}
	}
	return tokens
}

// finalizeSecret salts a masked Secret's masks with its final namespace, and masks its public values.
func finalizeSecret(m manifest.Manifest) manifest.Manifest {
	fields := manifest.ParseFields(m.JSON)
	data := manifest.ParseFields(fields.Get("data"))
	if len(data) == 0 {
		return m
	}
	var finalized manifest.Fields
	for _, entry := range data {
		key := string(entry.Name)
		if base, stripped := bytes.CutSuffix(entry.Name, []byte(strippedSuffix)); !stripped || data.Get(string(base)) == nil {
			mask := computeMask(m.Namespace, m.Name, key, string(entry.Value), string(data.Get(key+strippedSuffix)))
			mask = recordDefect(mask, GetDefect(data.GetString(key)))
			finalized = append(finalized, manifest.Field{Name: entry.Name, Value: []byte(`"` + mask + `"`)})
		}
	}
	fields.Set("data", finalized.JSON())
	return m.WithFields(fields)
}

func encodeJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// getMap returns the mapping at a path, or nil.
func getMap(object map[string]any, path ...string) map[string]any {
	for _, name := range path {
		object, _ = object[name].(map[string]any)
	}
	return object
}
