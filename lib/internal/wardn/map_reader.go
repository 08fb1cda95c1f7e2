package wardn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// mapReader reads one mapping of an object. Reading a field deletes it, so the
// remaining fields are the unknown ones. An absent mapping reads as empty.
type mapReader struct {
	path     string
	fields   map[string]any
	children []*mapReader
	// errs is shared by all readers of one object. The errors contain no field values.
	errs *[]error
}

func newMapReader(object map[string]any) *mapReader {
	return &mapReader{fields: object, errs: new([]error)}
}

func (r *mapReader) hasFields() bool { return len(r.fields) > 0 }

func (r *mapReader) formatPath(name string) string { return strings.TrimPrefix(r.path+"."+name, ".") }

func (r *mapReader) addError(name, reason string) {
	*r.errs = append(*r.errs, fmt.Errorf("%s %s", r.formatPath(name), reason))
}

func (r *mapReader) joinErrors() error { return errors.Join(*r.errs...) }

// skipFields marks the fields in names as read, so that they are not reported as unknown.
func (r *mapReader) skipFields(names ...string) {
	for _, name := range names {
		delete(r.fields, name)
	}
}

func consumeField[T any](r *mapReader, name, expectedType string) T {
	value := r.fields[name]
	r.skipFields(name)
	typed, ok := value.(T)
	if !ok && value != nil {
		r.addError(name, "must be "+expectedType)
	}
	return typed
}

// readString consumes every field in aliases and returns the first non-empty value.
func (r *mapReader) readString(aliases ...string) (first string) {
	for _, name := range aliases {
		first = cmp.Or(first, consumeField[string](r, name, "a string: quote it"))
	}
	return first
}

func (r *mapReader) readMap(name string) *mapReader {
	child := &mapReader{path: r.formatPath(name), fields: consumeField[map[string]any](r, name, "a mapping"), errs: r.errs}
	r.children = append(r.children, child)
	return child
}

// readStringOrMap reads a field that is a string or a mapping. The result for the other type is empty.
func (r *mapReader) readStringOrMap(name string) (string, *mapReader) {
	text, isString := r.fields[name].(string)
	if isString {
		r.skipFields(name)
	}
	return text, r.readMap(name)
}

func (r *mapReader) readStringList(name string) []string {
	var values []string
	for i, item := range consumeField[[]any](r, name, "a list") {
		text, ok := item.(string)
		if !ok {
			r.addError(name+"["+strconv.Itoa(i)+"]", "must be a string")
		}
		values = append(values, text)
	}
	return values
}

// readStringMap consumes all remaining fields as strings.
func (r *mapReader) readStringMap() map[string]string {
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r.fields)) {
		values[name] = r.readString(name)
	}
	return values
}

// listUnreadFields returns the sorted paths of the unread fields of r and its descendants.
func (r *mapReader) listUnreadFields() []string {
	var paths []string
	for name := range r.fields {
		paths = append(paths, r.formatPath(name))
	}
	for _, child := range r.children {
		paths = append(paths, child.listUnreadFields()...)
	}
	slices.Sort(paths)
	return paths
}
