package kustomize_test

import (
	"encoding/base64"
	"strings"
	"testing"
)

const crdHead = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: a
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
`

func formatCRD(schema string) string {
	return crdHead + "        " + strings.ReplaceAll(schema, "\n", "\n        ") + "\n    served: true\n"
}

// Only block-style schemas are extracted, so the output must equal that of the same schema in flow style.
func TestSchemaExtractionPreservesOutput(t *testing.T) {
	const target = "target: {kind: CustomResourceDefinition}"
	patch := "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}"
	for _, schema := range []string{
		"{type: object, on: 'on', empty: {}, none: [], text: '', lines: \"a\\n b\\n\", maximum: 1000000}",
		"{default: null}", "{maximum: 9223372036854775807}", "{minimum: 0.5}", "{a: &x [1], b: *x}", "{a: [}",
	} {
		for _, fields := range []string{
			"namespace: ns",
			"patches: [{patch: '" + patch + ", spec: {scope: Cluster}}'}]",
			"patches: [{patch: '" + patch + ", $patch: delete}'}]",
			"patches: [{patch: '" + patch + ", spec: {versions: [{name: v2}]}}'}]",
			"patches: [{" + target + ", patch: '- {op: add, path: /spec/scope, value: Cluster}'}]",
			"patches: [{" + target + ", patch: '- {op: add, path: /spec/versions/0/schema/openAPIV3Schema/title, value: t}'}]",
			"patches: [{" + target + ", patch: '- {op: copy, from: /spec/versions/0, path: /spec/versions/-}'}]",
			"patches: [{" + target + ", patch: '- {op: move, from: /spec/versions, path: /spec/other}'}]",
			"replacements: [{source: {name: a}, targets: [{select: {name: a}, fieldPaths: [spec.versions.*.schema.openAPIV3Schema.title], options: {create: true}}]}]",
			"components: [gone]",
		} {
			s := scenario{files: files{"app/kustomization.yaml": "resources: [crd.yaml]\n" + fields, "app/crd.yaml": formatCRD(schema)}}
			actual, actualErr := s.render(t)
			s.files["app/crd.yaml"] = strings.Replace(formatCRD(schema), "openAPIV3Schema:\n", "openAPIV3Schema: ", 1)
			expected, expectedErr := s.render(t)
			if actual != expected || (actualErr == nil) != (expectedErr == nil) {
				t.Errorf("%s with %s:\nactual  %s %v\nexpected %s %v", schema, fields, actual, actualErr, expected, expectedErr)
			}
		}
	}
}

func TestCRDAsDataKeepsItsSchema(t *testing.T) {
	crd := formatCRD("type: object")
	scenario{files: files{
		"app/kustomization.yaml": "{resources: [crd.yaml], secretGenerator: [{name: s, files: [crd.yaml], options: {disableNameSuffixHash: true}}]}",
		"app/crd.yaml":           crd,
	}}.assertOutput(t, crd, "{apiVersion: v1, kind: Secret, metadata: {name: s}, type: Opaque, data: {crd.yaml: \""+encodeWrappedBase64(crd)+"\"}}")
}

// encodeWrappedBase64 encodes text as Kustomize does a Secret's value, with escaped line breaks.
func encodeWrappedBase64(text string) (lines string) {
	for rest := base64.StdEncoding.EncodeToString([]byte(text)); rest != ""; rest = rest[min(70, len(rest)):] {
		lines += rest[:min(70, len(rest))] + `\n`
	}
	return lines
}
