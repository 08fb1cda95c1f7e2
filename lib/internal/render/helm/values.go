package helm

import (
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/render/helm/funcs"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

type valuesKey struct {
	digest tree.Digest
	object bool
	major  int
}

// mergeValues returns the merged user-supplied values of j. The result may share maps with the cache, and must not be modified.
// Caching parsed files saves 10% of CPU time on the benchmark fleet apps-1000.
func (e *Engine) mergeValues(j *TemplateJob) (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range j.Values {
		values, err := e.values.Do(valuesKey{layer.File.Digest, layer.Object, j.HelmMajor}, func() (map[string]any, int, error) {
			text, err := layer.File.ReadYAML()
			if err != nil {
				return nil, 0, err
			}
			values, err := readValues(getDialect(j.HelmMajor), text, layer.Object)
			return values, len(text), err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", layer.File.Name, err)
		}
		merged = loader.MergeMaps(merged, values)
	}
	if len(j.Set)+len(j.SetString)+len(j.SetFile) == 0 {
		return merged, nil
	}
	merged = funcs.CopyMap(merged)
	return merged, setParameters(merged, j)
}

// readValues parses text. If object is true, it first converts the JSON to YAML, as Argo CD does for a valuesObject.
func readValues(d dialect, text []byte, object bool) (map[string]any, error) {
	if !object {
		return d.readValues(text)
	}
	text, err := yaml.JSONToYAML(text)
	if err != nil {
		return nil, err
	}
	return d.readValues(text)
}

func setParameters(values map[string]any, j *TemplateJob) error {
	for _, assignment := range j.Set {
		if err := strvals.ParseInto(assignment, values); err != nil {
			return wrapParameterError(assignment, err)
		}
	}
	for _, assignment := range j.SetString {
		if err := strvals.ParseIntoString(assignment, values); err != nil {
			return wrapParameterError(assignment, err)
		}
	}
	for _, p := range j.SetFile {
		err := strvals.ParseIntoFile(p.Name+"=file", values, func([]rune) (any, error) {
			content, err := p.File.Read()
			return string(content), err
		})
		if err != nil {
			return wrapParameterError(p.Name, err)
		}
	}
	return nil
}

// wrapParameterError names the parameter but not its value, which may be secret.
func wrapParameterError(assignment string, err error) error {
	name, _, _ := strings.Cut(assignment, "=")
	return fmt.Errorf("parameter %s: %w", name, err)
}
