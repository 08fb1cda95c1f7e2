package render

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// substituteVariables replaces ${VAR} as Flux does after a build: in each object's YAML,
// so that a value can become a number. Without variables it changes nothing.
func substituteVariables(manifests []manifest.Manifest, variables map[string]string, parser *manifest.Parser) ([]manifest.Manifest, error) {
	if len(variables) == 0 {
		return manifests, nil
	}
	result := make([]manifest.Manifest, len(manifests))
	for i, m := range manifests {
		var err error
		if result[i], err = substituteInManifest(m, variables, parser); err != nil {
			return nil, fmt.Errorf("substitution in %s %s: %w", m.Kind, m.Name, err)
		}
	}
	return result, nil
}

func substituteInManifest(m manifest.Manifest, variables map[string]string, parser *manifest.Parser) (manifest.Manifest, error) {
	if !bytes.Contains(m.JSON, []byte("${")) && !bytes.Contains(m.JSON, []byte("$$")) {
		return m, nil
	}
	serialized, err := yaml.JSONToYAML(m.JSON)
	if err != nil {
		return m, err
	}
	template, err := envsubst.Parse(string(serialized))
	if err != nil {
		return m, fmt.Errorf("%w; write $${ for a literal ${", err)
	}
	var lastVariable string
	text, err := template.Execute(func(name string) (string, bool) {
		value, set := variables[name]
		lastVariable = name
		return value, set
	})
	if err != nil {
		return m, fmt.Errorf("the variable %s is not set: set it, give it a default with ${%[1]s:=value}, or keep the text with $${%[1]s}", lastVariable)
	}
	objects, err := parser.Split([]byte(text))
	if parseErr, ok := errors.AsType[*manifest.Error](err); ok {
		// Omit the line number, which refers to generated YAML.
		return m, fmt.Errorf("a substituted value produces invalid YAML: %s", parseErr.Reason)
	}
	if len(objects) != 1 {
		return m, fmt.Errorf("a substituted value produces %d objects instead of 1", len(objects))
	}
	return objects[0], nil
}
