package kustomize_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
)

// allFieldsKustomization names a file in every field that can, with "@/" in front of each.
const allFieldsKustomization = `
resources: ["@/a.yaml"]
configurations: ["@/config.yaml"]
crds: ["@/crd.json"]
openapi: {path: "@/schema.json"}
generatorOptions: {disableNameSuffixHash: true}
configMapGenerator: [{name: b, files: ["@/plain.txt", "key=@/keyed.txt"], envs: ["@/b.env"]}]
secretGenerator: [{name: c, env: "@/c.env"}]
patchesStrategicMerge: ["@/merge.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {inline: x}}"]
patchesJson6902: [{path: "@/6902.yaml", target: {version: v1, kind: ConfigMap, name: a}}]
patches: [{path: "@/patch.yaml"}]
replacements: [{path: "@/replace.yaml"}]
generators: ["@/generator.yaml"]
transformers: ["@/transformer.yaml", "{apiVersion: builtin, kind: PatchStrategicMergeTransformer, metadata: {name: p}, paths: ['@/inline.yaml']}"]
validators: ["@/validator.yaml"]
`

func buildReferencedFiles(prefix string) (kustomization string, referenced files) {
	referenced = files{
		"a.yaml": formatConfigMap("a", ""), "config.yaml": "{}", "crd.json": "{}", "schema.json": `{"definitions": {}}`,
		"plain.txt": "1", "keyed.txt": "2", "b.env": "B=3", "c.env": "C=4",
		"merge.yaml": formatConfigMap("a", "merge: x"), "patch.yaml": formatConfigMap("a", "patch: x"), "inline.yaml": formatConfigMap("a", "plugin: x"),
		"6902.yaml":        "- {op: add, path: /data/json, value: x}",
		"replace.yaml":     "{source: {name: b, fieldPath: data.B}, targets: [{select: {name: a}, fieldPaths: [data.merge]}]}",
		"generator.yaml":   "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: d}, options: {disableNameSuffixHash: true}, Files: ['" + prefix + "d.txt']}",
		"d.txt":            "5",
		"transformer.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: '" + prefix + "last.yaml'}",
		"last.yaml":        formatConfigMap("a", "plugin: last"),
		"validator.yaml":   "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: v}}",
	}
	return strings.ReplaceAll(allFieldsKustomization, "@/", prefix), referenced
}

var allExpectedObjects = []string{
	formatConfigMap("a", "inline: x, json: x, merge: '3', patch: x, plugin: last"),
	formatConfigMap("b", "B: '3', key: '2', plain.txt: '1'"),
	formatConfigMap("d", "d.txt: '5'"),
	"{apiVersion: v1, kind: Secret, metadata: {name: c}, type: Opaque, data: {C: NA==}}",
}

func TestInputsAreExactlyTheReferencedFiles(t *testing.T) {
	kustomization, referenced := buildReferencedFiles("")
	repository := files{"app/kustomization.yaml": "bases: [../base]", "base/kustomization.yaml": kustomization}
	for name, content := range referenced {
		repository["base/"+name] = content
	}
	scenario{files: repository}.assertOutput(t, allExpectedObjects...)

	before := scenario{files: repository}.key(t)
	changes := func(name string) bool {
		edited := maps.Clone(repository)
		edited[name] += "\n"
		return scenario{files: edited}.key(t) != before
	}
	for _, name := range append(slices.Collect(maps.Keys(repository)), "base/Kustomization") {
		if !changes(name) {
			t.Errorf("%s is not an input", name)
		}
	}
	for _, name := range []string{"app/README.md", "base/unused.yaml", "sibling/kustomization.yaml"} {
		if changes(name) {
			t.Errorf("%s is an input", name)
		}
	}
}

func TestUntrackedReadIsNotReportedAsMissingFile(t *testing.T) {
	j := scenario{files: files{"app/kustomization.yaml": "resources: []"}}.plan(t)
	j.Mounts[0].Layers[0].Absent = nil
	_, err := newBuilder().Render(j)
	if untracked, ok := errors.AsType[*job.UntrackedInputError](err); !ok || untracked.Name != "app/kustomization.yml" {
		t.Errorf("actual %v", err)
	}
}

func TestFailedFetchStillListsLocalFiles(t *testing.T) {
	src := scenario{files: files{
		"app/kustomization.yaml":  "resources: ['https://git.test/org/repo//base', ../base]",
		"base/kustomization.yaml": "resources: [a.yaml]",
		"base/a.yaml":             formatConfigMap("a", ""),
	}}.source(t)
	if _, err := kustomize.Plan(t.Context(), src); !errors.Is(err, errNotServed) {
		t.Fatalf("actual %v", err)
	}
	if !slices.ContainsFunc(slices.Collect(input.IterateReads(src.View.ReadSet)), func(r input.Read) bool { return r.Name == "base/a.yaml" }) {
		t.Error("base/a.yaml is not listed")
	}
}

func TestReferences(t *testing.T) {
	src := scenario{files: files{
		"app/Kustomization":       "resources: [a.yaml, gone.yaml, 'https://git.test/org/repo']\nbases: [../base]\npatches: [{path: p.yaml}]",
		"app/a.yaml":              "",
		"app/p.yaml":              "",
		"base/kustomization.yaml": "",
	}}.source(t)
	resources, others, err := kustomize.ListReferences(src.View, "app")
	if err != nil || !slices.Equal(resources, []string{"app/a.yaml", "base"}) || !slices.Equal(others, []string{"app/p.yaml"}) {
		t.Errorf("actual %v, %v, %v", resources, others, err)
	}
}
