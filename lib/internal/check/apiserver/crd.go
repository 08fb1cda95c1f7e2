package apiserver

import (
	"maps"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-drydock/drydock/lib/internal/suggest"
)

// CRD maps each served version to a function that compiles its Kind on first use.
// The function returns nil if the version has no valid structural schema.
type CRD map[string]func() *Kind

// ParseCRD returns the served versions of the CustomResourceDefinition in content, or none if it does not decode.
func ParseCRD(content []byte) CRD {
	var definition apiextensionsv1.CustomResourceDefinition
	if json.Unmarshal(content, &definition) != nil {
		return nil
	}
	crd := CRD{}
	for _, version := range definition.Spec.Versions {
		if version.Served {
			crd[version.Name] = sync.OnceValue(func() *Kind { return compileVersion(&definition.Spec, &version) })
		}
	}
	return crd
}

func compileVersion(spec *apiextensionsv1.CustomResourceDefinitionSpec, external *apiextensionsv1.CustomResourceDefinitionVersion) *Kind {
	var version apiextensions.CustomResourceDefinitionVersion
	err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(external, &version, nil)
	if err != nil || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	structural, err := structuralschema.NewStructural(version.Schema.OpenAPIV3Schema)
	if err != nil || len(structuralschema.ValidateStructural(nil, structural)) > 0 {
		return nil
	}
	structural = structural.DeepCopy() // PruneDefaults modifies values that the OpenAPI schema shares.
	validator, _, err := validation.NewSchemaValidator(version.Schema.OpenAPIV3Schema)
	if err != nil || defaulting.PruneDefaults(structural) != nil {
		return nil
	}
	var subresources apiextensions.CustomResourceSubresources
	if version.Subresources != nil {
		subresources = *version.Subresources
	}
	gvk := schema.GroupVersionKind{Group: spec.Group, Version: version.Name, Kind: spec.Names.Kind}
	return &Kind{
		gvk: gvk, plural: spec.Names.Plural, structural: structural, hasStatusSubresource: subresources.Status != nil,
		strategy: customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), spec.Scope == apiextensionsv1.NamespaceScoped,
			gvk, validator, nil, structural, subresources.Status, subresources.Scale, nil),
	}
}

// GetStructuralSchema returns the schema of a custom kind, which the caller must not modify.
func (k *Kind) GetStructuralSchema() *structuralschema.Structural { return k.structural }

// decodeCustomResource prunes and defaults content in the order of the API server's decoder.
func (k *Kind) decodeCustomResource(content []byte) (runtime.Object, []string, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(content); err != nil {
		return nil, nil, err
	}
	if k.hasStatusSubresource {
		delete(object.Object, "status")
	}
	metadata, hasMetadata, err := objectmeta.GetObjectMeta(object.Object, true)
	if err == nil && hasMetadata {
		err = objectmeta.SetObjectMeta(object.Object, metadata)
	}
	if err != nil {
		return nil, nil, err
	}
	unknownFields := pruning.PruneWithOptions(object.Object, k.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, k.structural)
	if err := objectmeta.Coerce(nil, object.Object, k.structural, false, false); err != nil {
		return nil, nil, err
	}
	defaulting.Default(object.Object, k.structural)
	return object, unknownFields, nil
}

// describeUnknownField returns the Violation for the pruned field at fieldPath, with a spelling suggestion.
func describeUnknownField(root *structuralschema.Structural, fieldPath string) Violation {
	violation := Violation{"unknown field " + fieldPath, PrunedField}
	keys := strings.Split(strings.TrimSuffix(NormalizePath(fieldPath), "."), ".")
	parent, hasPreservingAncestor := root, false
	for _, key := range keys[:len(keys)-1] {
		hasPreservingAncestor = hasPreservingAncestor || parent.XPreserveUnknownFields
		switch property, isDeclared := parent.Properties[key]; {
		case isDeclared:
			parent = &property
		case parent.Items != nil:
			parent = parent.Items
		case parent.AdditionalProperties != nil && parent.AdditionalProperties.Structural != nil:
			parent = parent.AdditionalProperties.Structural
		default:
			return violation // A key contains a dot.
		}
	}
	violation.Message += suggest.FormatHint(keys[len(keys)-1], maps.Keys(parent.Properties))
	if !hasPreservingAncestor && len(parent.Properties) > 0 {
		violation.Class = UnknownField
	}
	return violation
}
