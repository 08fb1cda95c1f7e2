package appset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/jeremywohl/flatten"
	"k8s.io/apimachinery/pkg/runtime"
)

// pluginResponse is a fixture for what a generator plugin returns.
type pluginResponse struct {
	ConfigMapRef string `json:"configMapRef"`
	// Input contains the input parameters that this response applies to. Nil matches any input.
	Input   map[string]any   `json:"input"`
	Outputs []map[string]any `json:"outputs"`
}

const pluginExample = `plugins:
  - configMapRef: %q
    input: %s
    outputs:
      - KEY: VALUE
`

// generatePlugin converts a fixture to parameter sets. It mirrors Argo CD's
// PluginGenerator.generateParams, whose service cannot be replaced.
func (e *expansion) generatePlugin(s *spec) ([]params, error) {
	name, parameters := s.Plugin.ConfigMapRef.Name, s.Plugin.Input.Parameters
	input := map[string]any{}
	if len(parameters) > 0 {
		if err := json.Unmarshal(marshalCanonical(parameters), &input); err != nil {
			return nil, fmt.Errorf("input of plugin %s: %w", name, err)
		}
	}
	responses := e.Fixtures.plugins
	i := slices.IndexFunc(responses, func(a pluginResponse) bool {
		return a.ConfigMapRef == name && bytes.Equal(marshalCanonical(a.Input), marshalCanonical(input))
	})
	if i < 0 {
		i = slices.IndexFunc(responses, func(a pluginResponse) bool { return a.ConfigMapRef == name && a.Input == nil })
	}
	if i < 0 {
		return nil, newMissingFixtureError("a generator needs the response of plugin "+name, pluginExample, name, marshalCanonical(input))
	}
	var results []params
	for _, output := range responses[i].Outputs {
		p := runtime.DeepCopyJSON(output)
		if !e.set.Spec.GoTemplate {
			var err error
			if p, err = flatten.Flatten(p, "", flatten.DotStyle); err != nil {
				return nil, err
			}
			for key, value := range p {
				p[key] = fmt.Sprint(value)
			}
		}
		p["generator"] = map[string]any{"input": map[string]v1alpha1.PluginParameters{"parameters": parameters}}
		results = append(results, p)
	}
	return e.addValues(s.Plugin.Values, results)
}
