// Package apiserver validates creates and updates with the API server's own decoding, defaulting and registry
// strategies. A masked or fake value never causes a violation.
package apiserver

import (
	"context"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/api/meta"
	apicontent "k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

type strategy = rest.RESTCreateUpdateStrategy

// Kind validates the objects of one kind and API version. It is safe for concurrent use.
type Kind struct {
	gvk      schema.GroupVersionKind
	strategy strategy
	// scheme is set for a built-in kind, and structural for a custom one.
	scheme     *runtime.Scheme
	structural *structuralschema.Structural
	// hasStatusSubresource is set for a custom kind whose status is dropped from a manifest.
	hasStatusSubresource bool
	// plural is the resource name of a custom kind.
	plural string
}

// The values that the API server would generate. They are constant so that messages are deterministic.
const (
	generatedUID        = "00000000-0000-4000-8000-000000000000"
	generatedNameSuffix = "xxxxx"
)

// ValidateCreate returns the violations that a create of m would cause, sorted. It returns none for a
// built-in object that does not decode, since the decoder reports only its first error.
func (k *Kind) ValidateCreate(m manifest.Manifest) []Violation {
	content, opaque := prepareContent(m, k.scheme != nil)
	object, unknownFields, err := k.decode(content)
	if err != nil {
		if k.structural == nil || len(opaque) > 0 {
			return nil
		}
		return []Violation{{Message: err.Error()}}
	}
	violations := convertErrors(k.filterErrors(k.create(object), opaque))
	for _, fieldPath := range unknownFields {
		violations = append(violations, describeUnknownField(k.structural, fieldPath))
	}
	return violations
}

// ValidateMetadata validates content, the metadata of an object whose Kind is unavailable. isCustomResource selects
// the name syntax of a CRD's objects; otherwise any name that an aggregated API could accept is valid.
func ValidateMetadata(content []byte, isCustomResource bool) []Violation {
	var metadata metav1.ObjectMeta
	if json.Unmarshal(content, &metadata) != nil {
		return nil
	}
	validateName := validatePathSegment
	if isCustomResource {
		validateName = validation.NameIsDNSSubdomain
	}
	fillMetadata(&metadata, false)
	errs := validation.ValidateObjectMeta(&metadata, false, validateName, field.NewPath("metadata"))
	return convertErrors(new(Kind).filterErrors(errs, nil))
}

// validatePathSegment is the validation.ValidateNameFunc for a name that only has to be safe in a URL path.
func validatePathSegment(name string, isPrefix bool) []string {
	if isPrefix {
		return apicontent.IsPathSegmentPrefix(name)
	}
	return apicontent.IsPathSegmentName(name)
}

// decode returns the defaulted internal form of content, and for a custom resource the paths of the pruned fields.
func (k *Kind) decode(content []byte) (object runtime.Object, unknownFields []string, err error) {
	if k.structural != nil {
		return k.decodeCustomResource(content)
	}
	versioned, err := k.decodeVersioned(content)
	if err != nil {
		return nil, nil, err
	}
	object, err = k.scheme.UnsafeConvertToVersion(versioned, runtime.InternalGroupVersioner)
	return object, nil, err
}

// decodeVersioned returns the defaulted external form of a built-in object.
func (k *Kind) decodeVersioned(content []byte) (runtime.Object, error) {
	object, err := k.scheme.New(k.gvk)
	if err == nil {
		err = json.Unmarshal(content, object)
	}
	if err != nil {
		return nil, err
	}
	k.scheme.Default(object)
	return object, nil
}

// create modifies object as the registry does before it stores one, and returns the validation errors.
func (k *Kind) create(object runtime.Object) field.ErrorList {
	ctx := k.prepareRequest(object, "create")
	allocateService(object, nil)
	k.strategy.PrepareForCreate(ctx, object)
	return rest.ValidateCreate(ctx, object, k.strategy)
}

// prepareRequest fills in the metadata of object, and returns the context that its strategy expects.
func (k *Kind) prepareRequest(object runtime.Object, verb string) context.Context {
	metadata := getMetadata(object)
	fillMetadata(metadata, k.strategy.NamespaceScoped())
	return request.WithRequestInfo(request.WithNamespace(context.Background(), metadata.GetNamespace()), &request.RequestInfo{
		IsResourceRequest: true, Verb: verb, APIGroup: k.gvk.Group, APIVersion: k.gvk.Version,
		Resource: k.getResource().Resource, Namespace: metadata.GetNamespace(), Name: metadata.GetName(),
	})
}

func (k *Kind) getResource() schema.GroupVersionResource {
	if k.plural != "" {
		return k.gvk.GroupVersion().WithResource(k.plural)
	}
	resource, _ := meta.UnsafeGuessKindToResource(k.gvk)
	return resource
}

func getMetadata(object runtime.Object) metav1.Object {
	metadata, _ := meta.Accessor(object) // Every kind that has a strategy has metadata.
	return metadata
}

// fillMetadata sets the fields that the client or the API server sets before validation.
func fillMetadata(metadata metav1.Object, isNamespaced bool) {
	rest.WipeObjectMetaSystemFields(metadata)
	metadata.SetUID(generatedUID)
	metadata.SetResourceVersion("1")
	metadata.SetManagedFields(nil)
	if prefix := metadata.GetGenerateName(); prefix != "" && metadata.GetName() == "" {
		metadata.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + generatedNameSuffix)
	}
	if !isNamespaced {
		metadata.SetNamespace("")
	} else if metadata.GetNamespace() == "" {
		metadata.SetNamespace(metav1.NamespaceDefault)
	}
}
