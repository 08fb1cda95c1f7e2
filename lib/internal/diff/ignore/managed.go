package ignore

import (
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// markManaged marks the changed fields that the old version's managedFields
// give to one of the managers. It reports whether there are any managedFields.
func markManaged(managers []string, before, after *object.Node, mark uint8) bool {
	entries := before.GetItems("metadata", "managedFields")
	for _, entry := range entries {
		if slices.Contains(managers, entry.GetString("manager")) {
			markOwned(entry.Get("fieldsV1"), before, after, mark)
		}
	}
	return len(entries) > 0
}

// markOwned walks a field set, whose keys are "f:name" for a field and "k:{…}" for a list's item.
func markOwned(fieldSet, before, after *object.Node, mark uint8) {
	if fieldSet == nil || before == nil || after == nil {
		return
	}
	// A manager that owns a map does not own its keys, which the field set lists individually.
	if len(fieldSet.Items) == 0 && before.Kind != object.Map && !object.Equal(before, after) {
		before.Marks |= mark
		after.Marks |= mark
	}
	for _, member := range fieldSet.Items {
		if field, ok := strings.CutPrefix(member.Key, "f:"); ok {
			markOwned(member, before.Get(field), after.Get(field), mark)
		} else if text, ok := strings.CutPrefix(member.Key, "k:"); ok {
			if keys, err := object.Parse([]byte(text)); err == nil {
				markOwned(member, findKeyedItem(before, keys), findKeyedItem(after, keys), mark)
			}
		}
	}
}

func findKeyedItem(list, keys *object.Node) *object.Node {
	for _, item := range list.Items {
		if !slices.ContainsFunc(keys.Items, func(key *object.Node) bool { return !object.Equal(item.Get(key.Key), key) }) {
			return item
		}
	}
	return nil
}
