package render

import (
	"slices"
	"strings"
)

// listInlineValues returns the values and YAML documents that the Application's spec passes to the job.
func (j *Job) listInlineValues() []string {
	var values []string
	addAssignments := func(assignments []string) {
		for _, assignment := range assignments {
			_, value, _ := strings.Cut(assignment, "=")
			values = append(values, value, strings.ReplaceAll(value, `\,`, ","))
		}
	}
	for _, value := range j.Variables {
		values = append(values, value)
	}
	switch {
	case j.Helm != nil:
		for _, source := range j.Helm.Values {
			if source.File.Name == "helm.values" || source.Object {
				content, _ := source.File.Read() // Inline content is in memory.
				values = append(values, string(content))
			}
		}
		addAssignments(j.Helm.Set)
		addAssignments(j.Helm.SetString)
	case j.Kustomize != nil:
		values = append(values, j.Kustomize.Edits.Patches)
	case j.Plugin != nil:
		values = append(values, j.Plugin.ListInlineValues()...)
	case j.Directory.HasJsonnet():
		for _, variable := range slices.Concat(j.Directory.Jsonnet.ExtVars, j.Directory.Jsonnet.TLAs) {
			values = append(values, variable.Value)
		}
	}
	return values
}
