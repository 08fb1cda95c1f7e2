// Package sops reads SOPS-encrypted files without a key, and replaces each ciphertext with a placeholder derived from it. SOPS
// preserves the ciphertext of unedited values, so a changed placeholder indicates a changed or re-encrypted value.
package sops

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

const (
	ciphertextPrefix = "ENC[AES256_GCM,"
	metadataField    = "sops"
	// operatorGroup has resources that are applied encrypted, for the cluster to decrypt.
	operatorGroup = "isindir.github.com"
)

func isCiphertext(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, ciphertextPrefix) && strings.HasSuffix(text, "]")
}

func isEncrypted(m manifest.Manifest) bool {
	// The first search is far quicker, as it does not start with a quote.
	return bytes.Contains(m.JSON, []byte(ciphertextPrefix)) && bytes.Contains(m.JSON, []byte(`"mac":"`+ciphertextPrefix)) && manifest.ParseFields(m.JSON).Get(metadataField) != nil
}

// MaskOutput replaces the ciphertexts of each encrypted manifest in output with placeholders, and removes its SOPS metadata.
func MaskOutput(output job.Output) (job.Output, error) {
	needsMasking := func(m manifest.Manifest) bool { return isEncrypted(m) && m.GroupKind().Group != operatorGroup }
	if !slices.ContainsFunc(output.Manifests, needsMasking) {
		return output, nil
	}
	output.Manifests = slices.Clone(output.Manifests)
	for i, m := range output.Manifests {
		if !needsMasking(m) {
			continue
		}
		object, err := maskManifest(m, &output.Warnings)
		if err == nil {
			output.Manifests[i], err = manifest.Of(object)
		}
		if err != nil {
			return output, err
		}
	}
	return output, nil
}

func maskManifest(m manifest.Manifest, warnings *[]fleet.Diagnostic) (map[string]any, error) {
	object := m.Object()
	delete(object, metadataField)
	if identity := []string{m.APIVersion, m.Kind, m.Namespace, m.Name}; slices.ContainsFunc(identity, func(part string) bool { return isCiphertext(part) }) {
		name := "encrypted-" + strings.TrimPrefix(mask.Placeholder(identity...), mask.Prefix)[:8]
		if err := assignPlaceholderIdentity(object, name); err != nil {
			return nil, err
		}
		*warnings = append(*warnings, fleet.CodeSOPSIdentity.Newf("SOPS has encrypted the kind, name or namespace of a resource, which is shown as %s %s", object["kind"], name))
	}
	dropComments(object)
	mask.ReplaceStrings(object, maskCiphertext)
	return object, nil
}

func maskCiphertext(text string) string {
	if isCiphertext(text) {
		return mask.Placeholder(text)
	}
	return text
}

// assignPlaceholderIdentity sets the name of object, and replaces or removes an encrypted apiVersion, kind or namespace.
func assignPlaceholderIdentity(object map[string]any, name string) error {
	metadata, _ := object["metadata"].(map[string]any)
	if isCiphertext(object["kind"]) || isCiphertext(object["apiVersion"]) {
		if object["data"] == nil && object["stringData"] == nil {
			return errors.New("SOPS has encrypted the kind of a resource that is not a Secret: leave apiVersion, kind and metadata readable, with encrypted_regex or unencrypted_regex")
		}
		object["apiVersion"], object["kind"] = "v1", "Secret"
	}
	if metadata == nil {
		return errors.New("an encrypted resource has no metadata")
	}
	if metadata["name"] = name; isCiphertext(metadata["namespace"]) {
		delete(metadata, "namespace")
	}
	return nil
}

// dropComments removes the list items in which SOPS stores encrypted comments.
func dropComments(content any) any {
	switch content := content.(type) {
	case []any:
		kept := content[:0]
		for _, item := range content {
			if text, _ := item.(string); !isCiphertext(text) || !strings.HasSuffix(text, ",type:comment]") {
				kept = append(kept, dropComments(item))
			}
		}
		return kept
	case map[string]any:
		for key, member := range content {
			content[key] = dropComments(member)
		}
	}
	return content
}

var errNotEncrypted = errors.New("it is not encrypted with SOPS")

// MaskObjects returns the resources in an encrypted YAML or JSON file, with placeholders for ciphertexts.
func MaskObjects(content []byte, parser *manifest.Parser) (objects []map[string]any, warnings []fleet.Diagnostic, err error) {
	if err := checkEncrypted(content); err != nil {
		return nil, nil, err
	}
	manifests, err := parser.Split(content)
	if err != nil {
		return nil, nil, err
	}
	for _, m := range manifests {
		object, err := maskManifest(m, &warnings)
		if err != nil {
			return nil, nil, err
		}
		objects = append(objects, object)
	}
	return objects, warnings, nil
}

func checkEncrypted(content []byte) error {
	if !bytes.Contains(manifest.DecodeText(content), []byte(ciphertextPrefix)) {
		return errNotEncrypted
	}
	return nil
}

// MaskFile returns one placeholder for the entire content of an encrypted file.
func MaskFile(content []byte) (string, error) {
	return mask.Placeholder(strings.ReplaceAll(string(manifest.DecodeText(content)), "\r\n", "\n")), checkEncrypted(content)
}

// MaskVariables returns the entries of an encrypted dotenv file.
func MaskVariables(content []byte) (map[string]string, error) {
	variables, lineNumber := map[string]string{}, 0
	for line := range strings.Lines(string(manifest.DecodeText(content))) {
		lineNumber++
		name, value, hasAssignment := strings.Cut(strings.TrimSpace(line), "=")
		switch {
		case strings.Contains(strings.TrimSpace(line), "\r"):
			return nil, fmt.Errorf("line %d contains a bare carriage return: save the file with LF line ends", lineNumber)
		case name == "" || strings.HasPrefix(name, "#") || strings.HasPrefix(name, metadataField+"_"):
		case strings.Contains(value, ciphertextPrefix) && !isCiphertext(strings.TrimSpace(value)):
			return nil, fmt.Errorf("line %d has quotes or other text around its ciphertext, which SOPS did not write", lineNumber)
		case !hasAssignment:
			return nil, fmt.Errorf("line %d is not NAME=value", lineNumber)
		default:
			variables[strings.TrimSpace(name)] = maskCiphertext(strings.TrimSpace(value))
		}
	}
	return variables, checkEncrypted(content)
}
