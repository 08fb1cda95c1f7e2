package kustomize

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

const (
	schemaKey   = "openAPIV3Schema"
	tokenPrefix = "drydock-schema-"
	// maxSchemaCacheBytes limits the parsed schemas that a Builder caches, in bytes of YAML.
	maxSchemaCacheBytes = 32 << 20
)

// schemaExtractor excludes the OpenAPI schemas of CRDs from a build, which saves 40% of CPU time on cybozu-go/neco-apps.
//
// Schemas are most of the input of many builds, and Kustomize copies every node repeatedly but rarely modifies one of theirs. Each
// schema is therefore replaced by a scalar token. A patch that addresses a field of a token fails, and one that removes, copies or
// modifies a token changes the token counts. In both cases the build is repeated with the original files.
type schemaExtractor struct {
	// blocks maps each token to the YAML that it replaces, and tokenCounts to the number of replacements.
	blocks      map[string][]byte
	tokenCounts map[string]int
	// keyExposed is true if a file may contain schemaKey other than with a token as its value.
	keyExposed bool
}

func newSchemaExtractor() *schemaExtractor {
	return &schemaExtractor{blocks: map[string][]byte{}, tokenCounts: map[string]int{}}
}

// extractSchemas returns content with each block-style value of schemaKey replaced by a token.
func (d *schemaExtractor) extractSchemas(content []byte) []byte {
	// A byte search cannot find the key in UTF-16, which is detected by its byte order mark.
	d.keyExposed = d.keyExposed || len(content) > 0 && content[0] >= 0xfe
	var out []byte
	for rest := content; ; {
		index := bytes.Index(rest, []byte(schemaKey))
		if index < 0 {
			if out == nil {
				return content
			}
			return append(out, rest...)
		}
		start, keyEnd := bytes.LastIndexByte(rest[:index], '\n')+1, index+len(schemaKey)
		block := findSchemaBlock(rest[start:])
		out = append(out, rest[:keyEnd]...)
		if block == nil || start == 0 {
			d.keyExposed, rest = true, rest[keyEnd:]
			continue
		}
		sum := sha256.Sum256(block)
		token := tokenPrefix + hex.EncodeToString(sum[:])
		d.blocks[token] = block
		d.tokenCounts[token]++
		// The line break stays in rest, where the next key's line may begin.
		out, rest = append(out, ": "+token...), rest[start+len(bytes.TrimSuffix(block, []byte("\n"))):]
	}
}

// findSchemaBlock returns the first line of text and the lines indented below it, or nil unless that line contains only schemaKey.
func findSchemaBlock(text []byte) []byte {
	keyIndent, end, hasContent := 0, 0, false
	for line := range bytes.Lines(text) {
		rest := bytes.TrimLeft(line, " ")
		indent := len(line) - len(rest)
		if end == 0 {
			if keyIndent = indent; string(bytes.TrimRight(rest, " \r\n")) != schemaKey+":" {
				return nil
			}
		} else if len(bytes.TrimRight(rest, "\r\n")) > 0 {
			if indent <= keyIndent {
				break
			}
			hasContent = true
		}
		end += len(line)
	}
	if !hasContent {
		return nil
	}
	return text[:end]
}

// mayHaveCaused reports whether schema extraction may have caused or changed the build error err.
func (d *schemaExtractor) mayHaveCaused(err error) bool {
	message := err.Error()
	return len(d.blocks) > 0 && (d.keyExposed || strings.Contains(message, "yaml: ") || strings.Contains(message, tokenPrefix))
}

// restoreSchemas replaces the tokens in manifests with their schemas. It returns false unless each token occurs only as a CRD's
// schema, as often as it was inserted.
func (d *schemaExtractor) restoreSchemas(manifests []manifest.Manifest, parsed *memo.Budgeted[string, map[string]any]) bool {
	if len(d.blocks) == 0 {
		return true
	}
	schemaOf := func(token string) map[string]any {
		schema, _ := parsed.Do(token, func() (map[string]any, int, error) {
			return parseInvariantSchema(d.blocks[token]), len(d.blocks[token]), nil
		})
		return schema
	}
	parallel.Map(slices.Collect(maps.Keys(d.blocks)), schemaOf)

	found := map[string]int{}
	for i, m := range manifests {
		tokens := bytes.Count(m.JSON, []byte(tokenPrefix))
		if tokens == 0 {
			continue
		}
		object := m.Object()
		for _, schemaParent := range findSchemaParents(object) {
			token, _ := schemaParent[schemaKey].(string)
			if d.tokenCounts[token] == 0 {
				continue
			}
			if schema := schemaOf(token); schema != nil {
				schemaParent[schemaKey] = schema
				found[token]++
				tokens--
			}
		}
		var err error
		if manifests[i], err = manifest.Of(object); err != nil || tokens > 0 || !m.IsCRD() {
			return false
		}
	}
	return maps.Equal(found, d.tokenCounts)
}

// findSchemaParents returns the mappings of a CRD that may have a schema. Some are nil.
func findSchemaParents(crd map[string]any) []map[string]any {
	field := func(parent any, key string) map[string]any {
		fields, _ := parent.(map[string]any)
		child, _ := fields[key].(map[string]any)
		return child
	}
	spec := field(crd, "spec")
	parents := []map[string]any{field(spec, "validation")}
	versions, _ := spec["versions"].([]any)
	for _, version := range versions {
		parents = append(parents, field(version, "schema"))
	}
	return parents
}

// parseInvariantSchema returns the schema in block, or nil if a build could modify it.
func parseInvariantSchema(block []byte) map[string]any {
	var document yaml.Node
	if err := yaml.Unmarshal(block, &document); err != nil || len(document.Content) != 1 {
		return nil
	}
	fields, ok := convertMapping(document.Content[0], false)
	if !ok || !isPatchInvariant(document.Content[0]) {
		return nil
	}
	schema, _ := fields[schemaKey].(map[string]any)
	return schema
}

// isPatchInvariant reports whether node is unaffected by patches to other fields. Merging drops nulls, a JSON patch rounds long
// integers, and an anchor may be referenced elsewhere.
func isPatchInvariant(node *yaml.Node) bool {
	const exactDigits = 15
	if node.Anchor != "" || node.Tag == yaml.NodeTagNull || node.Tag == yaml.NodeTagInt && len(node.Value) > exactDigits {
		return false
	}
	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !isPatchInvariant(child) })
}
