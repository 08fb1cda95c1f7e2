package plugin

import "encoding/json"

// ListInlineValues returns the values of the source's plugin variables, and its parameters as a JSON document.
func (j *GenerateJob) ListInlineValues() []string {
	spec := j.request.Source.Plugin
	if spec == nil {
		return nil
	}
	parameters, _ := json.Marshal(spec.Parameters) // They were decoded from JSON.
	values := []string{string(parameters)}
	for _, variable := range spec.Env {
		if variable != nil {
			values = append(values, variable.Value)
		}
	}
	return values
}
