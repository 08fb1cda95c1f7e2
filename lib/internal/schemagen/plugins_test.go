package schemagen

import (
	"reflect"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
)

func pluginsSchema() schema {
	forbidFields := func(fields ...string) schema {
		properties := schema{}
		for _, field := range fields {
			properties[field] = false
		}
		return schema{"properties": properties}
	}
	native := forbidFields("init", "generate", "postRenderers", "copy", "limits", "showStderr")
	native["properties"].(schema)["allow"] = forbidFields("hostEnv")
	size := schema{"minimum": 0, "maximum": 1<<32 - 1}
	d := &deriver{
		tag: "yaml",
		customSchemas: map[reflect.Type]func(*deriver) schema{
			reflect.TypeFor[config.Engine]():   oneOf(config.NativeKustomize, config.AVPCompat, config.Exec),
			reflect.TypeFor[config.Duration](): constantSchema(schema{"type": "string", "pattern": `^([0-9.]+(ns|us|ms|s|m|h))+$`}),
		},
		refinements: map[string]schema{
			"Plugin": {
				"required": []string{"engine"},
				"if":       schema{"properties": schema{"engine": schema{"const": config.Exec}}},
				"then":     schema{"allOf": []schema{requireFields("generate"), forbidFields("buildOptions")}},
				"else":     native,
			},
			"Step":               requireFields("command"),
			"Step.command":       {"minItems": 1},
			"Allow.hostEnv":      {"items": schema{"type": "string", "pattern": `^[^*?=]+$`}},
			"Limits.stdoutBytes": size, "Limits.stderrBytes": size,
		},
	}
	return d.deriveFile(config.PluginPolicyName, func(d *deriver) schema { return d.deriveObject(reflect.TypeFor[config.PluginPolicy]()) })
}

func TestPlugins(t *testing.T) {
	expectSchemaMatchesParser(t, loadPublishedSchema(t, "plugins", pluginsSchema()), func(text string) error {
		_, err := config.ParsePluginPolicy([]byte(text))
		return err
	}, []string{
		readDocumentedExample(t, "configuration.md", "### The policy"),
		"plugins: {}",
		`plugins: {"": {engine: avp-compat, allow: {env: ["*"]}}}`,
		"plugins: {a: {engine: exec, generate: {command: [a], timeout: 1m30s}, showStderr: true, copy: []}}",
	}, []string{
		"plugin: {}",
		"plugins: {a: {}}",
		"plugins: {a: {engine: shell}}",
		"plugins: {a: {engine: exec}}",
		"plugins: {a: {engine: exec, generate: {command: []}}}",
		"plugins: {a: {engine: exec, generate: {command: a b}}}",
		"plugins: {a: {engine: exec, generate: {command: [a], timeout: 30}}}",
		"plugins: {a: {engine: exec, generate: {command: [a]}, buildOptions: --enable-helm}}",
		"plugins: {a: {engine: exec, generate: {command: [a]}, limits: {stdoutBytes: -1}}}",
		`plugins: {a: {engine: exec, generate: {command: [a]}, allow: {hostEnv: ["*"]}}}`,
		"plugins: {a: {engine: native-kustomize, generate: {command: [a]}}}",
		"plugins: {a: {engine: avp-compat, allow: {hostEnv: [HOME]}}}",
	})
}
