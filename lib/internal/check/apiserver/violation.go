package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Violation is one reason that the API server rejects an object, or one field that it drops.
type Violation struct {
	Message string
	Class   Class
}

// Class determines under which sync options and Kubernetes versions a Violation applies.
type Class uint8

// The values of Class.
const (
	// InvalidObject may depend on fields that a patch of an existing object omits.
	InvalidObject Class = iota
	// InvalidValue depends on one value alone.
	InvalidValue
	// WrongType is an InvalidValue of the wrong JSON type.
	WrongType
	// RecentRule is a violation that older Kubernetes releases accept.
	RecentRule
	// UnknownField is dropped, except by a server-side apply, which rejects it.
	UnknownField
	// PrunedField is always dropped, because server-side apply treats its parent object as schemaless.
	PrunedField
)

// rootField is the Field of an error that has no path.
const rootField = "<nil>"

// maxValueLength limits the length of a string value in a message.
const maxValueLength = 100

func convertErrors(errs field.ErrorList) []Violation {
	var violations []Violation
	for _, err := range errs {
		printed := *err
		// A composite value may contain the Application's name, in its tracking label or annotation.
		if value := reflect.Indirect(reflect.ValueOf(err.BadValue)); !isShortScalar(value) {
			printed.BadValue = field.OmitValueType{}
		}
		// OpenAPI errors repeat the path.
		printed.Detail = strings.TrimPrefix(printed.Detail, err.Field+" in body ")
		violations = append(violations, Violation{strings.TrimPrefix(printed.Error(), rootField+": "), classifyError(err)})
	}
	slices.SortFunc(violations, func(a, b Violation) int { return cmp.Compare(a.Message, b.Message) })
	return slices.Compact(violations)
}

func isShortScalar(value reflect.Value) bool {
	if value.Kind() == reflect.String {
		return value.Len() <= maxValueLength
	}
	return value.CanInt() || value.CanFloat() || value.Kind() == reflect.Bool
}

func classifyError(err *field.Error) Class {
	recentDetails := []string{"must not have leading 0s", "must not be an IPv4-mapped", "must not have an IPv4-mapped", "must not have bits set beyond", "apiVersion must specify API group"}
	switch {
	case slices.ContainsFunc(recentDetails, func(detail string) bool { return strings.HasPrefix(err.Detail, detail) }):
		return RecentRule
	case err.Type == field.ErrorTypeTypeInvalid:
		return WrongType
	case err.Type == field.ErrorTypeTooLong || err.Type == field.ErrorTypeNotSupported && fmt.Sprint(err.BadValue) != "":
		return InvalidValue
	}
	return InvalidObject
}
