package schemagen

import (
	"reflect"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

func configSchema() schema {
	var codes []fleet.Code
	for _, info := range fleet.ListCodes() {
		if info.Code.IsConfigurable() {
			codes = append(codes, info.Code)
		}
	}
	version := schema{"type": []string{"string", "number"}}
	d := &deriver{
		tag: "yaml",
		customSchemas: map[reflect.Type]func(*deriver) schema{
			reflect.TypeFor[config.Code]():          oneOf(codes...),
			reflect.TypeFor[config.Entry]():         entrySchema,
			reflect.TypeFor[runtime.RawExtension](): constantSchema(schema{"type": "object"}),
			reflect.TypeFor[intstr.IntOrString]():   constantSchema(schema{"type": []string{"integer", "string"}}),
		},
		refinements: map[string]schema{
			"Config.argocdVersion": version, "Environment.argocdVersion": version,
			"Config.kubeVersion": version, "Environment.kubeVersion": version,
			"Environment":         requireFields("entries"),
			"Environment.entries": {"minItems": 1},
			"Diff.failOn":         {"items": schema{"enum": diff.ListGates()}},
			"ApplicationSource":   {"anyOf": []schema{requireFields("path"), requireFields("chart")}},
		},
	}
	return d.deriveFile(config.FileName, func(d *deriver) schema { return d.deriveObject(reflect.TypeFor[config.Config]()) })
}

// entrySchema is a path, or a source as Argo CD's JSON has it.
func entrySchema(d *deriver) schema {
	defer func(tag string) { d.tag = tag }(d.tag)
	d.tag = "json"
	return schema{"anyOf": []schema{{"type": "string"}, d.deriveType(reflect.TypeFor[v1alpha1.ApplicationSource]())}}
}

func TestConfig(t *testing.T) {
	generatedConfig, err := new(drydock.Client).Configuration(t.Context(), newExampleRequest(t))
	expectNoError(t, err)
	expectSchemaMatchesParser(t, loadPublishedSchema(t, "config", configSchema()), func(text string) error {
		_, err := config.Load(tree.NewMemory(map[string][]byte{config.FileName: []byte(text)}, nil), ".")
		return err
	}, []string{
		readDocumentedExample(t, "configuration.md", "# Configuration"),
		string(generatedConfig),
		"argocdVersion: 3.4",
		"environments: {a: {entries: [{path: a, helm: {valuesObject: {x: [1]}}}]}}",
		"environments: {a: {entries: [{path: a, kustomize: {replicas: [{name: a, count: 2}], patches: [{path: p, target: {kind: Pod}}]}}]}}",
		"environments: {a: {entries: [{path: a, plugin: {parameters: [{name: a, array: [b]}, {name: c, map: {d: e}}]}}]}}",
	}, []string{
		"environment: {}",
		"aliases: one",
		"environments: {a: {entries: []}}",
		"environments: {a: {kubeVersion: 1.33.0}}",
		"environments: {a: {entries: [{helm: {}}]}}",
		"environments: {a: {entries: [{path: a, helm: {valueFile: b}}]}}",
		"diagnostics: {ignore: [no.such-code]}",
	})
}
