//go:build cluster

package cluster

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// object is a manifest or a live object. A field path joins keys and list indexes with slashes.
type object map[string]any

// edits maps field paths to new values. A nil value deletes the field.
type edits map[string]any

func readFixture[T any](t *testing.T, name string) (result T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "testdata", "cluster", name))
	requireNoError(t, err)
	requireNoError(t, yaml.UnmarshalStrict(content, &result))
	return result
}

func listSortedKeys[M ~map[string]V, V any](entries M) []string {
	return slices.Sorted(maps.Keys(entries))
}

func (o object) encodeJSON(t *testing.T) []byte {
	t.Helper()
	content, err := json.Marshal(o)
	requireNoError(t, err)
	return content
}

// encodeDocuments returns objects as a YAML stream in block style.
func encodeDocuments(t *testing.T, objects []object) []byte {
	t.Helper()
	documents := make([][]byte, len(objects))
	for index, manifest := range objects {
		var err error
		documents[index], err = yaml.Marshal(manifest)
		requireNoError(t, err)
	}
	return bytes.Join(documents, []byte("---\n"))
}

// substituteVariables returns a deep copy of o. Its arguments are pairs of a variable and its value.
func (o object) substituteVariables(t *testing.T, pairs ...string) (result object) {
	t.Helper()
	requireNoError(t, json.Unmarshal([]byte(strings.NewReplacer(pairs...).Replace(string(o.encodeJSON(t)))), &result))
	return result
}

// getString returns the string at a field path without list indexes, or "" if there is none.
func (o object) getString(fieldPath string) string {
	var value any = map[string]any(o)
	for key := range strings.SplitSeq(fieldPath, "/") {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	text, _ := value.(string)
	return text
}

// applyEdits returns o with changes applied in the order of their paths. It modifies neither argument.
func (o object) applyEdits(changes edits) object {
	var result any = map[string]any(o)
	for _, fieldPath := range listSortedKeys(changes) {
		result = setField(result, strings.Split(fieldPath, "/"), changes[fieldPath])
	}
	return result.(map[string]any)
}

// setField returns a copy of node with value at keys. An index equal to a list's length appends, and "~1" in a key is a slash.
func setField(node any, keys []string, value any) any {
	if len(keys) == 0 {
		return value
	}
	if list, isList := node.([]any); isList {
		index, err := strconv.Atoi(keys[0])
		if err != nil {
			panic(err)
		}
		list = slices.Concat(list, []any{nil})
		list[index] = setField(list[index], keys[1:], value)
		return slices.DeleteFunc(list, func(item any) bool { return item == nil })
	}
	fields, key := map[string]any{}, strings.ReplaceAll(keys[0], "~1", "/")
	if existing, isMap := node.(map[string]any); isMap {
		maps.Copy(fields, existing)
	}
	if fields[key] = setField(fields[key], keys[1:], value); fields[key] == nil {
		delete(fields, key)
	}
	return fields
}

// templates maps a name to a valid manifest.
type templates map[string]object

func (m templates) buildManifest(t *testing.T, name string, changes edits) object {
	t.Helper()
	if m[name] == nil {
		t.Fatalf("there is no template named %q", name)
	}
	return m[name].applyEdits(changes)
}
