package ignore

import (
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// resolvePointer returns the node at pointer, skipping list items that have mark, so that a rule sees the effect of earlier rules.
func resolvePointer(n *object.Node, pointer string, mark uint8) *object.Node {
	if pointer != "" && pointer[0] != '/' {
		return nil
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		if !n.Is(object.List) {
			n = n.Get(token)
		} else if index, err := strconv.Atoi(token); err == nil {
			n = getItem(n, index, mark)
		} else {
			return nil
		}
	}
	return n
}

// PointerExists reports whether root has a value at the JSON pointer.
func PointerExists(root *object.Node, pointer string) bool {
	return resolvePointer(root, pointer, 0) != nil
}

// getItem returns an unmarked item of a list. A negative index counts from the end.
func getItem(list *object.Node, index int, mark uint8) *object.Node {
	items := list.ListUnmarked(mark)
	if index < 0 {
		index += len(items)
	}
	if index < 0 || index >= len(items) {
		return nil
	}
	return items[index]
}

// parseAnnotationRules returns the rule in the resource's ignore-differences annotation. Like Argo CD, it skips
// an annotation that does not parse.
func parseAnnotationRules(root *object.Node) []fleet.IgnoreRule {
	var annotation struct {
		Pointers []string `yaml:"jsonPointers"`
	}
	text := root.GetAnnotation("argocd.argoproj.io/ignore-differences")
	if text == "" || yaml.Unmarshal([]byte(text), &annotation) != nil {
		return nil
	}
	return []fleet.IgnoreRule{{Group: "*", Kind: "*", JSONPointers: annotation.Pointers}}
}

// applyForms converts both versions to canonical form if both sides have the same known types. It returns the
// fields that differed only before the conversion.
func applyForms(id fleet.Resource, before, after ResourceVersion) (normalizedFields []string) {
	var forms [2]fleet.Form
	for i, side := range []ResourceVersion{before, after} {
		if formIndex := slices.IndexFunc(side.Rules.Forms, func(f fleet.Form) bool { return f.Resource == id }); formIndex >= 0 {
			forms[i] = side.Rules.Forms[formIndex]
		}
	}
	if !slices.Equal(forms[0].KnownTypes, forms[1].KnownTypes) {
		return nil
	}
	equalAt := func(pointer string) bool {
		return object.Equal(resolvePointer(before.Object, pointer, 0), resolvePointer(after.Object, pointer, 0))
	}
	var differing []string
	for _, edit := range slices.Concat(forms[0].Edits, forms[1].Edits) {
		if !equalAt(edit.Pointer) {
			differing = append(differing, edit.Pointer)
		}
	}
	for i, side := range []ResourceVersion{before, after} {
		for _, edit := range forms[i].Edits {
			applyEdit(side.Object, edit)
		}
	}
	for _, pointer := range differing {
		if equalAt(pointer) {
			normalizedFields = append(normalizedFields, object.SanitizeLine(strings.Join(slices.Collect(jsontext.Pointer(pointer).Tokens()), ".")))
		}
	}
	return normalizedFields
}

// applyEdit applies edit to root, unless the current value differs from edit.From because the stream was modified.
func applyEdit(root *object.Node, edit fleet.Edit) {
	// An absent value does not parse, and stays nil.
	from, _ := object.Parse(edit.From)
	to, _ := object.Parse(edit.To)
	pointer := jsontext.Pointer(edit.Pointer)
	parent, current := resolvePointer(root, string(pointer.Parent()), 0), resolvePointer(root, edit.Pointer, 0)
	switch {
	case pointer == "" || !object.Equal(current, from):
	case parent.Is(object.Map):
		parent.Put(pointer.LastToken(), to)
	case current != nil && to != nil:
		*current = *to
	}
}
