package schema

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/suggest"
)

// violation is one schema validation error in a resource.
type violation struct {
	apiserver.Violation
	// path contains the keys and indices from the root to the value.
	path []string
}

func (v violation) isDropped() bool {
	return v.Class == apiserver.UnknownField || v.Class == apiserver.PrunedField
}

// validateJSON validates content against s. field is the path of content in the resource, or "" for the root.
func validateJSON(content []byte, field string, s *valueSchema) []violation {
	root, err := object.Parse(content)
	if err != nil {
		return nil // content is empty if the field is absent.
	}
	w := walker{rootField: field}
	w.visitValue(root, s)
	return w.violations
}

// walker traverses a value and its schema together. Unlike a decoder, it reports every error.
type walker struct {
	rootField  string
	path       []pathSegment
	violations []violation
}

type pathSegment struct {
	parent, item *object.Node
	index        int
}

func (w *walker) formatPath() string {
	var path strings.Builder
	path.WriteString(w.rootField)
	for _, s := range w.path {
		path.WriteString(s.parent.FormatPathSegment(s.item, s.index))
	}
	if path.Len() == 0 {
		return "the resource"
	}
	return strings.TrimPrefix(path.String(), ".")
}

func (w *walker) reportInvalid(format string, args ...any) {
	w.addViolation(w.formatPath()+" "+fmt.Sprintf(format, args...), apiserver.InvalidValue)
}

func (w *walker) addViolation(message string, class apiserver.Class) {
	v := violation{Message: message, Class: class}
	for _, s := range w.path {
		if s.parent.Is(object.List) {
			v.path = append(v.path, strconv.Itoa(s.index))
		} else {
			v.path = append(v.path, s.item.Key)
		}
	}
	w.violations = append(w.violations, v)
}

func (w *walker) visitValue(n *object.Node, s *valueSchema) {
	jsonType := getJSONType(n)
	switch {
	case s == nil, jsonType == typeNull:
		return
	case s.validate != nil && mask.IsInvalidValue(n.Text):
		w.reportInvalid("is not a string or, under data, not base64")
		return
	case jsonType == typeString && strings.Contains(n.Text, mask.Prefix):
		return // The unmasked value is unknown.
	case !s.allowsType(jsonType):
		w.reportInvalid("must be of type %s, not %s", s.jsonType, jsonType)
		return
	case s.validate != nil:
		if err := s.validate(n); err != nil {
			w.reportInvalid("%v", err)
		}
		return
	case jsonType == typeObject:
		w.visitFields(n, s)
	case jsonType == typeArray && s.items != nil:
		for i, item := range n.Items {
			w.visitChild(pathSegment{n, item, i}, s.items)
		}
	}
}

func (w *walker) visitChild(segment pathSegment, s *valueSchema) {
	w.path = append(w.path, segment)
	w.visitValue(segment.item, s)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) visitFields(n *object.Node, s *valueSchema) {
	for _, item := range n.Items {
		switch field, known := s.fields[item.Key]; {
		case known:
			w.visitChild(pathSegment{n, item, 0}, field)
		case s.allowsUnknownFields:
			w.visitChild(pathSegment{n, item, 0}, s.additionalFields)
		default:
			class := apiserver.UnknownField
			if len(s.fields) == 0 {
				class = apiserver.PrunedField
			}
			w.path = append(w.path, pathSegment{n, item, 0})
			w.addViolation("unknown field "+w.formatPath()+suggest.FormatHint(item.Key, maps.Keys(s.fields)), class)
			w.path = w.path[:len(w.path)-1]
		}
	}
}
