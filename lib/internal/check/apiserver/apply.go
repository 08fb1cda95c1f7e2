package apiserver

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Method is how a sync writes a manifest.
type Method uint8

// The values of Method.
const (
	ClientSideApply Method = iota
	ServerSideApply
	Replace
)

const annotationLimitMessage = "metadata.annotations: Too long: a client-side apply copies the object into an annotation, and annotations are limited to 256 KiB; set the sync option ServerSideApply=true"

var getTypeConverter = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(clientscheme.Scheme) })

// ValidateApply returns the violations that writing m with method causes, in addition to those of a create.
func ValidateApply(m manifest.Manifest, method Method) []Violation {
	switch violations := validateMaskedSecret(m, method); method {
	case ClientSideApply:
		return append(violations, validateAnnotationSize(m)...)
	case ServerSideApply:
		return append(violations, validateListKeys(m)...)
	default:
		return violations
	}
}

func validateAnnotationSize(m manifest.Manifest) []Violation {
	const maxExpansion = len(`\u003c`) + 1 // Each byte may be escaped, and be in an annotation itself.
	if len(m.JSON)*maxExpansion < validation.TotalAnnotationSizeLimitB {
		return nil
	}
	encoded, _ := json.Marshal(m.Object()) // It was decoded from JSON.
	annotations := m.Annotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[corev1.LastAppliedConfigAnnotation] = string(encoded)
	if validation.ValidateAnnotationsSize(annotations) == nil {
		return nil
	}
	return []Violation{{annotationLimitMessage, InvalidValue}}
}

// validateListKeys reports the duplicate keys of a built-in object. A custom resource has them validated under every Method.
func validateListKeys(m manifest.Manifest) (violations []Violation) {
	object := &unstructured.Unstructured{}
	if object.UnmarshalJSON(m.JSON) != nil || !clientscheme.Scheme.Recognizes(object.GroupVersionKind()) {
		return nil
	}
	_, err := getTypeConverter().ObjectToTyped(object)
	errs, _ := errors.AsType[typed.ValidationErrors](err)
	for _, err := range errs {
		if strings.HasPrefix(err.ErrorMessage, "duplicate entries") && !isOpaque(err.Error()) {
			violations = append(violations, Violation{strings.TrimPrefix(err.Error(), ".") + ", which a server-side apply rejects", InvalidValue})
		}
	}
	return violations
}

// mergeContent returns the object that results from writing newContent to live, which was created from oldContent.
func (k *Kind) mergeContent(live runtime.Object, oldContent, newContent []byte, method Method) (merged []byte, err error) {
	if method == Replace {
		return newContent, nil
	}
	if k.scheme != nil {
		if live, err = k.scheme.ConvertToVersion(live, k.gvk.GroupVersion()); err != nil {
			return nil, err
		}
	}
	hasMergeKeys := k.scheme != nil && clientscheme.Scheme.Recognizes(k.gvk)
	if hasMergeKeys && method == ServerSideApply {
		return k.applyServerSide(live, oldContent, newContent)
	}
	liveContent, err := json.Marshal(live)
	if err != nil {
		return nil, err
	}
	if !hasMergeKeys {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(oldContent, newContent, liveContent)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(liveContent, patch)
	}
	patchMetadata, err := strategicpatch.NewPatchMetaFromStruct(live)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(oldContent, newContent, liveContent, patchMetadata, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(liveContent, patch, patchMetadata)
}

// applyServerSide applies oldContent to live, so that the field manager owns its fields, and then newContent.
func (k *Kind) applyServerSide(live runtime.Object, oldContent, newContent []byte) ([]byte, error) {
	manager, err := managedfields.NewDefaultFieldManager(getTypeConverter(), k.scheme, k.scheme, k.scheme, k.gvk, k.gvk.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	// The field manager assigns the fields of an object that has a UID and no managedFields to another owner.
	getMetadata(live).SetUID("")
	for _, content := range [][]byte{oldContent, newContent} {
		applied := &unstructured.Unstructured{}
		if err := applied.UnmarshalJSON(content); err != nil {
			return nil, err
		}
		if live, err = manager.Apply(live, applied, "argocd-controller", true); err != nil {
			return nil, err
		}
	}
	return json.Marshal(live)
}
