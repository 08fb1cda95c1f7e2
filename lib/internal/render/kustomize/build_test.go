package kustomize_test

import (
	"sync"
	"testing"
)

func TestSourceOptionsMatchKustomizeEdit(t *testing.T) {
	scenario{
		files: files{
			"app/kustomization.yaml":     "namePrefix: old-\nresources: [web.yaml]\nimages: [{name: web, newName: mirror/web}]\nlabels: [{pairs: {app: old}}]\n",
			"app/web.yaml":               formatDeployment("name: web", "", "{name: web, image: 'web:1'}"),
			"app/paused.yaml":            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}",
			"parts/a/kustomization.yaml": componentHeader + "resources: [a.yaml]",
			"parts/a/a.yaml":             formatConfigMap("a", ""),
		},
		options: `{namePrefix: -p-, nameSuffix: -s, namespace: ns, images: ['web=*:$ARGOCD_APP_NAME'], replicas: [{name: web, count: "3"}],
commonLabels: {app: $ARGOCD_APP_NAME}, labelWithoutSelector: true, forceCommonLabels: true,
patches: [{path: paused.yaml}], components: ['../parts/*']}`,
	}.assertOutput(t,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: -p-a-s, namespace: ns, labels: {app: shop}}, data: {}}",
		formatDeployment("name: -p-web-s, namespace: ns, labels: {app: shop}", "paused: true, replicas: 3,", "{name: web, image: 'mirror/web:shop'}"))
}

func TestAnnotationSubstitutionIsOptIn(t *testing.T) {
	s := scenario{files: files{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": formatConfigMap("a", "")}}
	s.options = "{commonAnnotations: {by: $ARGOCD_APP_NAME}, components: [gone], ignoreMissingComponents: true}"
	s.assertOutput(t, formatConfigMap("a, annotations: {by: $ARGOCD_APP_NAME}", ""))
	s.options = "{commonAnnotations: {by: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true}"
	s.assertOutput(t, formatConfigMap("a, annotations: {by: shop}", ""))
}

func TestOutputOrder(t *testing.T) {
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: z}}"
	s := scenario{files: files{"app/kustomization.yaml": "resources: [all.yaml]", "app/all.yaml": formatConfigMap("a", "") + "\n---\n" + namespace}}
	s.assertOutput(t, namespace, formatConfigMap("a", ""))
	s.flags = "--reorder none --enable-alpha-plugins --enable-exec"
	s.assertOutput(t, formatConfigMap("a", ""), namespace)
}

func TestSymlinksInsideTheRepository(t *testing.T) {
	s := scenario{files: files{
		"app/kustomization.yaml":  "-> real.yaml",
		"app/real.yaml":           "resources: [base]",
		"app/base":                "-> ../base",
		"base/kustomization.yaml": "resources: [a.yaml]",
		"base/a.yaml":             "-> ../shared/a.yaml",
		"shared/a.yaml":           formatConfigMap("a", ""),
	}, options: "nameSuffix: -s"}
	s.assertError(t, "security; file 'base/a.yaml' is not in or below 'base'")
	s.flags = "--load-restrictor LoadRestrictionsNone"
	s.assertOutput(t, formatConfigMap("a-s", ""))
}

func TestBuildErrors(t *testing.T) {
	const unrestricted = "--load-restrictor=LoadRestrictionsNone"
	for name, c := range map[string]struct{ kustomization, options, flags, expected string }{
		"missing file":      {kustomization: "resources: [gone.yaml]", expected: "open app/gone.yaml: file does not exist"},
		"no kustomization":  {kustomization: "resources: [../plain]", expected: "in directory 'plain'"},
		"unknown field":     {kustomization: "resource: []", expected: `kustomize build app: invalid Kustomization: json: unknown field "resource"`},
		"broken base":       {kustomization: "resources: [../broken]", expected: "kustomize build app: couldn't make target for path 'broken': invalid Kustomization"},
		"secret literal":    {kustomization: "secretGenerator: [{name: s, literals: [a=hunter2, hunter3]}]", expected: "literal sources [a=(masked) (masked)]: invalid literal source (masked),"},
		"cycle":             {kustomization: "resources: [../loop]", expected: "cycle detected"},
		"plugin cycle":      {kustomization: "transformers: [../loop]", expected: "cycle detected"},
		"above the root":    {kustomization: "resources: [../../app/a.yaml]", flags: unrestricted, expected: "leads outside the repository"},
		"absolute":          {kustomization: "resources: [/a.yaml]", flags: unrestricted, expected: "leads outside the repository"},
		"symlink out":       {kustomization: "resources: [out]", flags: unrestricted, expected: "leads outside the repository"},
		"labels clash":      {kustomization: "commonLabels: {a: x, b: x, c: x}", options: "commonLabels: {a: z, b: z, c: z}", expected: "label a already in"},
		"templates alone":   {kustomization: "resources: []", options: "{commonLabels: {a: z}, labelIncludeTemplates: true}", expected: "--without-selector"},
		"replica count":     {kustomization: "resources: []", options: "replicas: [{name: a, count: many}]", expected: "kustomize.replicas of a"},
		"null patches":      {kustomization: "patches:", options: "patches: [{path: a.yaml}]", expected: "is not a list"},
		"missing component": {kustomization: "resources: []", options: "components: [gone]", expected: "app/gone"},
		"unknown flag":      {flags: "--load_restrictor none", expected: "kustomize.buildOptions in argocd-cm: unknown flag"},
		"bad restrictor":    {flags: "--load-restrictor none", expected: "LoadRestrictionsNone"},
		"bad schema":        {kustomization: "openapi: {path: a.txt}\nresources: [a.yaml]\npatches: [{path: a.yaml}]", expected: "invalid schema file"},
		"program":           {kustomization: "generators: [fn.yaml]", flags: "--enable-alpha-plugins --enable-exec", expected: "only Kustomize's built-in plugins"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario{files: files{
				"app/kustomization.yaml":    c.kustomization,
				"app/a.yaml":                formatConfigMap("a", ""),
				"app/a.txt":                 "{",
				"app/out":                   "-> ../../x",
				"app/fn.yaml":               "{apiVersion: example.com/v1, kind: Program, metadata: {name: a}}",
				"broken/kustomization.yaml": "[",
				"plain/a.yaml":              "",
				"loop/kustomization.yaml":   "resources: [../app]",
			}, options: c.options, flags: c.flags}.assertError(t, c.expected)
		})
	}
}

func TestCustomSchemaDoesNotAffectOtherBuilds(t *testing.T) {
	repository := func(field string) scenario {
		return scenario{files: files{
			"app/kustomization.yaml":  "resources: [../base]\npatches: [{path: patch.yaml}]",
			"app/patch.yaml":          formatDeployment("name: web", "", "{name: b}"),
			"base/kustomization.yaml": "resources: [web.yaml]\n" + field,
			"base/web.yaml":           formatDeployment("name: web", "", "{name: a}"),
			"base/schema.json":        `{"definitions": {}}`,
		}}
	}
	var builds sync.WaitGroup
	for range 4 {
		builds.Go(func() {
			repository("openapi: {path: schema.json}").assertOutput(t, formatDeployment("name: web", "", "{name: b}"))
		})
		builds.Go(func() { repository("").assertOutput(t, formatDeployment("name: web", "", "{name: b}, {name: a}")) })
	}
	builds.Wait()
}

func TestTransformedPluginConfigurations(t *testing.T) {
	s := scenario{files: files{
		"app/kustomization.yaml":     "resources: [a.yaml]\ntransformers: [../plugins]",
		"app/a.yaml":                 formatConfigMap("a", ""),
		"app/patches/real.yaml":      formatConfigMap("a", "k: real"),
		"plugins/patch.yaml":         "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p, annotations: {config.kubernetes.io/local-config: 'true'}}, path: unset}",
		"plugins/kustomization.yaml": "resources: [patch.yaml]\npatches: [{target: {name: p}, path: set.yaml}]",
		"plugins/set.yaml":           "- {op: replace, path: /path, value: patches/real.yaml}",
	}}
	s.assertOutput(t, formatConfigMap("a", "k: real"))
	if reason := s.plan(t).UntrackedInputsReason; reason != "" {
		t.Errorf("a restricted build is unlisted: %s", reason)
	}
	s.flags = "--load-restrictor LoadRestrictionsNone"
	if s.plan(t).UntrackedInputsReason == "" {
		t.Error("an unrestricted build is taken as listed")
	}
	s.files["plugins/set.yaml"] = "- {op: replace, path: /path, value: ../elsewhere.yaml}"
	s.assertError(t, "the render read elsewhere.yaml, which is not among its listed inputs")
	s.files["plugins/set.yaml"] = "- {op: replace, path: /path, value: 'http://127.0.0.1:1/p.yaml'}"
	s.assertError(t, "the render read http://127.0.0.1:1/p.yaml, which is not among its listed inputs")
}
