package schema

import (
	"math"
	"strconv"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// valueSchema describes the type and the fields of a value, from a Go type or a CRD's schema.
// A nil valueSchema allows any value.
type valueSchema struct {
	// jsonType is a JSON Schema type or typeIntOrString. The empty string allows any type.
	jsonType string
	// fields are the declared properties. If allowsUnknownFields is set, additionalFields applies to all others.
	fields              map[string]*valueSchema
	allowsUnknownFields bool
	additionalFields    *valueSchema
	items               *valueSchema
	// validate, if not nil, checks that a value decodes into the Go type.
	validate func(*object.Node) error
}

// The values of valueSchema.jsonType.
const (
	typeObject      = "object"
	typeArray       = "array"
	typeString      = "string"
	typeInteger     = "integer"
	typeNumber      = "number"
	typeBoolean     = "boolean"
	typeNull        = "null"
	typeIntOrString = "integer or string"
)

// getJSONType returns the narrowest JSON Schema type of a value.
func getJSONType(n *object.Node) string {
	switch {
	case n.Kind == object.Map:
		return typeObject
	case n.Kind == object.List:
		return typeArray
	case n.Kind == object.String:
		return typeString
	case n.Text == "null":
		return typeNull
	case n.Text == "true" || n.Text == "false":
		return typeBoolean
	}
	if value, _ := parseNumber(n); value == math.Trunc(value) {
		return typeInteger
	}
	return typeNumber
}

func parseNumber(n *object.Node) (float64, bool) {
	if !n.Is(object.Literal) {
		return 0, false
	}
	value, err := strconv.ParseFloat(n.Text, 64)
	return value, err == nil
}

func (s *valueSchema) allowsType(jsonType string) bool {
	return s.jsonType == "" || s.jsonType == jsonType || s.jsonType == typeNumber && jsonType == typeInteger ||
		s.jsonType == typeIntOrString && (jsonType == typeInteger || jsonType == typeString)
}
