package manifest

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// maxAliasBytes is the maximum number of bytes that alias expansion may add to a text.
const maxAliasBytes = 32 << 20

// CheckAliases returns an error if the YAML aliases in text expand by more than maxAliasBytes. Kustomize's YAML library has no such
// limit, and the others count nodes regardless of size. YAML embedded in strings is checked too, since Helm values and Kustomize
// plugin configurations use that form. Invalid YAML is accepted.
func CheckAliases(text []byte) error {
	budget := len(text) + maxAliasBytes
	if measureAliasExpansion(text, &budget); budget < 0 {
		return fmt.Errorf("its YAML aliases expand to more than the limit of %d MiB", maxAliasBytes>>20)
	}
	return nil
}

func measureAliasExpansion(text []byte, budget *int) {
	if !mayHaveAlias(text) {
		return
	}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for *budget >= 0 {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			return
		}
		measureNodeExpansion(&document, budget, map[*yaml.Node]int{})
	}
}

// measureNodeExpansion subtracts the size of the aliases in node from budget, and returns the expanded size of node.
func measureNodeExpansion(node *yaml.Node, budget *int, anchorSizes map[*yaml.Node]int) (size int) {
	if node.Kind == yaml.AliasNode {
		size = anchorSizes[node.Alias]
		*budget -= size
		return size
	}
	const overhead = 16
	size = overhead + len(node.Value)
	if node.Kind == yaml.ScalarNode && node.Style != 0 {
		measureAliasExpansion([]byte(node.Value), budget)
	}
	for _, child := range node.Content {
		if *budget < 0 {
			break
		}
		size += measureNodeExpansion(child, budget, anchorSizes)
	}
	if node.Anchor != "" {
		anchorSizes[node] = size
	}
	return size
}

// mayHaveAlias reports, without parsing, whether text has an anchor and an alias with the same first byte. It returns true for UTF-16.
func mayHaveAlias(text []byte) bool {
	if len(text) > 0 && text[0] >= 0xfe {
		return true
	}
	var checked [256]bool
	for rest := text; ; {
		_, after, found := bytes.Cut(rest, []byte("&"))
		if !found || len(after) == 0 {
			return false
		}
		if first := after[0]; first > ' ' && first != '&' && !checked[first] {
			if checked[first] = true; bytes.Contains(text, []byte{'*', first}) {
				return true
			}
		}
		rest = after
	}
}
