package diffrules

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/diff"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo/normalizers"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// computeCanonicalForms returns the edits that Argo CD's normalizers make to
// manifests. It parses only the kinds that they affect.
func computeCanonicalForms(s *settings.Settings, manifests []manifest.Manifest) (all []fleet.Form) {
	for _, m := range manifests {
		kind := m.GroupKind()
		key := strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/")
		fields := s.Overrides[key].KnownTypeFields
		builtin := key == "argoproj.io/Rollout" || key == "Endpoints" || isRole(m) && bytes.Contains(m.JSON, []byte(`"rules":[]`))
		if len(fields) == 0 && !builtin {
			continue
		}
		form := fleet.Form{Resource: Identify(m)}
		for _, field := range fields {
			form.KnownTypes = append(form.KnownTypes, field.Field+"="+field.Type)
		}
		// Skip Secrets: their values are masked, so normalizing them is meaningless.
		normalizer, err := normalizers.NewKnownTypesNormalizer(map[string]v1alpha1.ResourceOverride{key: {KnownTypeFields: fields}})
		if err != nil || key == "Secret" {
			continue
		}
		// Argo CD's conversions need numbers as Kubernetes decodes them.
		var original unstructured.Unstructured
		if original.UnmarshalJSON(m.JSON) != nil {
			continue
		}
		canonical := original.DeepCopy()
		diff.Normalize(canonical, diff.WithNormalizer(normalizer), diff.WithLogr(logr.Discard()))
		if form.Edits = appendEdits(nil, "", original.Object, canonical.Object); len(form.Edits)+len(form.KnownTypes) > 0 {
			all = append(all, form)
		}
	}
	return all
}

// missingField represents a missing field, as distinct from a null one.
type missingField struct{}

// appendEdits appends the smallest replacements that turn from into to.
func appendEdits(all []fleet.Edit, pointer jsontext.Pointer, from, to any) []fleet.Edit {
	switch from := from.(type) {
	case map[string]any:
		if to, ok := to.(map[string]any); ok {
			keys := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				all = appendEdits(all, pointer.AppendToken(key), getField(from, key), getField(to, key))
			}
			return all
		}
	case []any:
		if to, ok := to.([]any); ok && len(to) == len(from) {
			for i := range from {
				all = appendEdits(all, pointer.AppendToken(strconv.Itoa(i)), from[i], to[i])
			}
			return all
		}
	}
	if before, after := encodeValue(from), encodeValue(to); !bytes.Equal(before, after) {
		all = append(all, fleet.Edit{Pointer: string(pointer), From: before, To: after})
	}
	return all
}

func getField(fields map[string]any, key string) any {
	if value, ok := fields[key]; ok {
		return value
	}
	return missingField{}
}

func encodeValue(value any) jsontext.Value {
	if _, missing := value.(missingField); missing {
		return nil
	}
	text, _ := json.Marshal(value, json.Deterministic(true)) // It was decoded from JSON.
	return text
}
