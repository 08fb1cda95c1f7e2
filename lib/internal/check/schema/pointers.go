package schema

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/suggest"
)

// checkPointers reports jsonPointers of ignore rules that match no field in the schema of their kind.
// It uses the schema and not the manifests, because most rules target fields that the cluster adds.
func (v *Validator) checkPointers(s check.Subject) (findings []fleet.Diagnostic) {
	for _, specRule := range s.Resource.Spec.IgnoreDifferences {
		rule := fleet.IgnoreRule(specRule)
		selected := slices.DeleteFunc(slices.Clone(s.Manifests), func(m manifest.Manifest) bool { return !diffrules.Selects(rule, diffrules.Identify(m)) })
		for _, pointer := range rule.JSONPointers {
			// A pointer without a leading slash is reported by a separate diagnostic.
			if !strings.HasPrefix(pointer, "/") {
				continue
			}
			if reason := v.describeUnmatchedPointer(s, rule, selected, pointer); reason != "" {
				findings = append(findings, fleet.CodeIgnoreUnused.Newf("spec.ignoreDifferences for %s: the pointer %s matches no field: %s", diffrules.Describe(rule), pointer, reason))
			}
		}
	}
	return findings
}

// describeUnmatchedPointer returns the reason that pointer matches no field, or "" if it may match in one of selected.
func (v *Validator) describeUnmatchedPointer(s check.Subject, rule fleet.IgnoreRule, selected []manifest.Manifest, pointer string) (reason string) {
	path := slices.Collect(jsontext.Pointer(pointer).Tokens())
	if path[0] == "metadata" && len(selected) > 0 {
		return v.goSchemas.getMetadataSchema().describeMissingPath(path, 1)
	}
	for _, m := range selected {
		schemas := v.findSchemas(s, m)
		// A rule with a wildcard kind may target kinds that are not rendered here.
		if len(schemas) == 0 || m.Kind != rule.Kind {
			return ""
		}
		for _, candidate := range schemas {
			if reason = candidate.describeMissingPath(path, 0); reason == "" {
				return ""
			}
		}
		// A rule for an unknown field that the manifest sets is useful: without it the resource stays OutOfSync.
		if root, _ := object.Parse(m.JSON); ignore.PointerExists(root, pointer) {
			return ""
		}
	}
	return reason
}

// findSchemas returns the schemas that may apply to m in the destination cluster of s.
func (v *Validator) findSchemas(s check.Subject, m manifest.Manifest) (schemas []*valueSchema) {
	kind := schema.FromAPIVersionAndKind(m.APIVersion, m.Kind)
	if t := lookupGoType(kind); t != nil {
		return []*valueSchema{v.goSchemas.getSchema(t)}
	}
	for _, compiled := range compileKinds(v.findFleetCRDs(s.Fleet, s.Fleet.GetCluster(s.Application).ID(), kind.GroupKind()), kind.Version) {
		schemas = append(schemas, convertStructural(compiled.GetStructuralSchema(), true))
	}
	return schemas
}

// describeMissingPath returns the reason that s, the schema at path[:depth], has no field at path[depth:], or "" if it may have one.
func (s *valueSchema) describeMissingPath(path []string, depth int) string {
	if s == nil || depth == len(path) {
		return ""
	}
	parentPath, name := strings.Join(path[:depth], "."), path[depth]
	switch s.jsonType {
	case "":
		return ""
	case typeArray:
		if _, err := strconv.Atoi(name); err != nil {
			return parentPath + " is a list, which takes an index; jqPathExpressions can match every item"
		}
		return s.items.describeMissingPath(path, depth+1)
	case typeObject:
		if field, known := s.fields[name]; known {
			return field.describeMissingPath(path, depth+1)
		}
		if s.allowsUnknownFields {
			return s.additionalFields.describeMissingPath(path, depth+1)
		}
		return "the kind has no " + strings.Join(path[:depth+1], ".") + suggest.FormatHint(name, maps.Keys(s.fields))
	}
	return fmt.Sprintf("%s is of type %s; a slash within a key is written ~1", parentPath, s.jsonType)
}

// convertStructural returns the fields and types of structural, which may be nil. isResource adds the fields that every object has.
func convertStructural(structural *structuralschema.Structural, isResource bool) *valueSchema {
	if structural == nil {
		return nil
	}
	s := &valueSchema{
		jsonType: structural.Type, fields: map[string]*valueSchema{},
		allowsUnknownFields: structural.XPreserveUnknownFields, items: convertStructural(structural.Items, false),
	}
	if structural.XIntOrString {
		s.jsonType = typeIntOrString
	}
	if s.items != nil && structural.XPreserveUnknownFields {
		s.items.allowsUnknownFields = true
	}
	if additional := structural.AdditionalProperties; additional != nil {
		s.allowsUnknownFields, s.additionalFields = true, convertStructural(additional.Structural, false)
	}
	for name, property := range structural.Properties {
		s.fields[name] = convertStructural(&property, false)
	}
	if isResource || structural.XEmbeddedResource {
		s.fields["apiVersion"], s.fields["kind"], s.fields["metadata"] = nil, nil, nil
	}
	if isResource {
		s.fields["status"] = nil // Argo CD's rules often name a status that the schema omits.
	}
	return s
}
