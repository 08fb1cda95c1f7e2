// Package manifest represents Kubernetes objects as JSON, and parses them from YAML as Argo CD's kube.SplitYAML does.
package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-drydock/drydock/lib/internal/kube"
)

// Manifest is one Kubernetes object. It is immutable, so renders and caches can share it. Only this package's constructors set its
// unexported fields.
type Manifest struct {
	APIVersion, Kind              string
	Namespace, Name, GenerateName string
	// JSON is compact, with its keys sorted bytewise.
	JSON []byte

	// metadata is the byte range of the metadata value in JSON, or empty if the field is absent.
	metadata span
	crd      *kube.CRD
}

type span struct{ start, end int }

// GroupKind returns the object's API group and kind.
func (m Manifest) GroupKind() schema.GroupKind {
	group, _, grouped := strings.Cut(m.APIVersion, "/")
	if !grouped {
		group = ""
	}
	return schema.GroupKind{Group: group, Kind: m.Kind}
}

// CheckKind returns an error if Argo CD cannot decode m. Unstructured.UnmarshalJSON needs a kind, and finds none if
// schema.ParseGroupVersion rejects the apiVersion.
func (m Manifest) CheckKind() error {
	if m.Kind == "" {
		return errors.New("the object has no kind")
	}
	if _, err := schema.ParseGroupVersion(m.APIVersion); err != nil {
		return errors.New("the object's apiVersion is neither VERSION nor GROUP/VERSION")
	}
	return nil
}

// IsCRD reports whether the object is a CustomResourceDefinition, even an incomplete one.
func (m Manifest) IsCRD() bool {
	return m.Kind == "CustomResourceDefinition" && m.GroupKind().Group == "apiextensions.k8s.io"
}

// CRD returns the API that m defines, and false unless m is a CustomResourceDefinition with spec.names.kind.
func (m Manifest) CRD() (kube.CRD, bool) {
	if m.crd == nil {
		return kube.CRD{}, false
	}
	return *m.crd, true
}

// Decode fills a Kubernetes type or a map as the API server would: field names
// are case-sensitive, and untyped integers become int64.
func (m Manifest) Decode(target any) error {
	return kubejson.Unmarshal(m.JSON, target)
}

// Object decodes m into a new map, which [Of] encodes to identical JSON. Numbers are [encoding/json.Number] values.
func (m Manifest) Object() map[string]any {
	content, _ := decodeJSON(m.JSON)
	object, _ := content.(map[string]any)
	return object
}

// FromObject returns the manifest of an object, or those of a list's items.
func FromObject(content map[string]any) ([]Manifest, error) {
	return flattenList(content)
}

// Of returns the manifest of one object. It does not flatten a list.
func Of(content map[string]any) (Manifest, error) {
	return buildManifest(content)
}

// flattenList returns the items of a list, not recursively, or else object itself, as GenerateManifests in Argo CD's repo-server does.
func flattenList(object any) ([]Manifest, error) {
	items, present := lookupField(object, "items")
	list, isList := items.([]any)
	if !isList {
		_, hasSpec := lookupField(object, "spec")
		_, hasStatus := lookupField(object, "status")
		if present && items == nil && !hasSpec && !hasStatus {
			return nil, nil
		}
		list = []any{object}
	}
	all := make([]Manifest, len(list))
	for i, item := range list {
		if !isObject(item) {
			return nil, fmt.Errorf("item %d of the list is not an object", i+1)
		}
		var err error
		if all[i], err = buildManifest(item); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func buildManifest(object any) (Manifest, error) {
	m := Manifest{
		APIVersion:   getNested[string](object, "apiVersion"),
		Kind:         getNested[string](object, "kind"),
		Namespace:    getNested[string](object, "metadata", "namespace"),
		Name:         getNested[string](object, "metadata", "name"),
		GenerateName: getNested[string](object, "metadata", "generateName"),
	}
	var err error
	if m.JSON, m.metadata, err = encodeCanonical(object); err != nil {
		return Manifest{}, errors.New(strings.TrimSpace(m.Kind+" "+m.Name) + ": " + err.Error())
	}
	if m.IsCRD() {
		m.crd = parseCRDSpec(getNested[any](object, "spec"))
	}
	return m, nil
}

func parseCRDSpec(spec any) *kube.CRD {
	crd := kube.CRD{
		Group:      getNested[string](spec, "group"),
		Kind:       getNested[string](spec, "names", "kind"),
		Namespaced: getNested[string](spec, "scope") != "Cluster",
	}
	if crd.Kind == "" {
		return nil
	}
	versions := getNested[[]any](spec, "versions")
	for _, version := range versions {
		if name := getNested[string](version, "name"); getNested[bool](version, "served") && !slices.Contains(crd.Versions, name) {
			crd.Versions = append(crd.Versions, name)
		}
	}
	if singleVersion := getNested[string](spec, "version"); singleVersion != "" && len(versions) == 0 {
		crd.Versions = []string{singleVersion}
	}
	return &crd
}

// Objects come as map[any]any from the YAML library, and as map[string]any from everywhere else.
func isObject(value any) bool {
	switch value.(type) {
	case map[string]any, map[any]any:
		return true
	}
	return false
}

func lookupField(object any, name string) (value any, present bool) {
	switch object := object.(type) {
	case map[string]any:
		value, present = object[name]
	case map[any]any:
		value, present = object[name]
	}
	return value, present
}

// getNested returns the value at path, or the zero V if it is absent or has another type.
func getNested[V any](value any, path ...string) V {
	for _, name := range path {
		value, _ = lookupField(value, name)
	}
	typed, _ := value.(V)
	return typed
}
