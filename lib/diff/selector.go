package diff

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// hasSelectorOn reports whether a selector in one of manifests matches on the label called key.
func hasSelectorOn(manifests []jsontext.Value, key string) bool {
	return slices.ContainsFunc(manifests, func(text jsontext.Value) bool {
		if !bytes.Contains(text, []byte(`elector`)) || !bytes.Contains(text, []byte(key)) {
			return false
		}
		root, err := object.Parse(text)
		return err == nil && root.GetString("kind") != "CustomResourceDefinition" && containsSelectorOn(root, key)
	})
}

func containsSelectorOn(n *object.Node, key string) bool {
	if field := strings.ToLower(n.Key); strings.HasSuffix(field, "selector") && field != "nodeselector" {
		isKey := func(expression *object.Node) bool { return expression.GetString("key") == key }
		if n.Get(key) != nil || n.Get("matchLabels", key) != nil || slices.ContainsFunc(n.GetItems("matchExpressions"), isKey) || strings.Contains(n.GetString(), key) {
			return true
		}
	}
	return slices.ContainsFunc(n.Items, func(item *object.Node) bool { return containsSelectorOn(item, key) })
}
