package schema

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistration "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// lookupGoType returns the type into which the API server or Argo CD decodes a kind, or nil.
func lookupGoType(kind schema.GroupVersionKind) reflect.Type {
	switch kind {
	case apiextensions.SchemeGroupVersion.WithKind("CustomResourceDefinition"):
		return reflect.TypeFor[apiextensions.CustomResourceDefinition]()
	case apiregistration.SchemeGroupVersion.WithKind("APIService"):
		return reflect.TypeFor[apiregistration.APIService]()
	case v1alpha1.ApplicationSchemaGroupVersionKind:
		return reflect.TypeFor[v1alpha1.Application]()
	case v1alpha1.ApplicationSetSchemaGroupVersionKind:
		return reflect.TypeFor[v1alpha1.ApplicationSet]()
	case v1alpha1.AppProjectSchemaGroupVersionKind:
		return reflect.TypeFor[v1alpha1.AppProject]()
	}
	return scheme.Scheme.AllKnownTypes()[kind]
}

// goSchemaCache compiles Go types to schemas that match strict decoding. The zero value is ready to use.
type goSchemaCache struct {
	mu     sync.Mutex
	byType map[reflect.Type]*valueSchema
}

func (g *goSchemaCache) getSchema(t reflect.Type) *valueSchema {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.byType == nil {
		g.byType = map[reflect.Type]*valueSchema{}
	}
	return g.compileType(t)
}

func (g *goSchemaCache) getMetadataSchema() *valueSchema {
	return g.getSchema(reflect.TypeFor[metav1.ObjectMeta]())
}

func (g *goSchemaCache) compileType(t reflect.Type) *valueSchema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s := g.byType[t]; s != nil {
		return s
	}
	s := &valueSchema{}
	g.byType[t] = s // Cached before its fields are compiled, because t may be recursive.
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[intstr.IntOrString]():
		s.jsonType = typeIntOrString
	case t == reflect.TypeFor[apiextensions.JSONSchemaPropsOrArray]() || t == reflect.TypeFor[apiextensions.JSONSchemaPropsOrBool]():
		// Their UnmarshalJSON methods are not strict, and would decode again at each nesting level of a CRD.
		s.allowsUnknownFields = true
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		s.allowsUnknownFields, s.validate = true, func(n *object.Node) error { return validateByUnmarshaling(n, t) }
	case t.Kind() == reflect.Struct:
		s.jsonType, s.fields = typeObject, g.compileFields(t)
	case t.Kind() == reflect.Map:
		s.jsonType, s.allowsUnknownFields, s.additionalFields = typeObject, true, g.compileType(t.Elem())
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.validate = validateBase64
	case t.Kind() == reflect.Slice:
		s.jsonType, s.items = typeArray, g.compileType(t.Elem())
	case t.Kind() == reflect.String:
		s.jsonType = typeString
	case t.Kind() == reflect.Bool:
		s.jsonType = typeBoolean
	case zero.CanInt():
		s.jsonType, s.validate = typeInteger, func(n *object.Node) error { return validateIntegerRange(n, t.Bits()) }
	case zero.CanUint() || zero.CanFloat():
		s.jsonType = typeNumber
	default:
		s.allowsUnknownFields = true
	}
	return s
}

func (g *goSchemaCache) compileFields(t reflect.Type) map[string]*valueSchema {
	fields := map[string]*valueSchema{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "-" || !field.IsExported():
		case name == "" && field.Anonymous:
			embeddedFields := maps.Clone(g.compileType(field.Type).fields)
			if embeddedFields != nil {
				maps.Copy(embeddedFields, fields)
				fields = embeddedFields
			}
		default:
			fields[cmp.Or(name, field.Name)] = g.compileType(field.Type)
		}
	}
	return fields
}

func validateByUnmarshaling(n *object.Node, t reflect.Type) error {
	text, err := json.Marshal(n.ToGoValue(0))
	if err == nil && json.Unmarshal(text, reflect.New(t).Interface()) != nil {
		err = fmt.Errorf("is not a valid %s", strings.ToLower(t.Name()))
	}
	return err
}

func validateBase64(n *object.Node) error {
	if _, err := base64.StdEncoding.DecodeString(n.Text); err != nil || n.Kind != object.String {
		return errors.New("is not base64")
	}
	return nil
}

func validateIntegerRange(n *object.Node, bits int) error {
	if _, err := strconv.ParseInt(n.Text, 10, bits); errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("does not fit in %d bits", bits)
	}
	return nil
}
