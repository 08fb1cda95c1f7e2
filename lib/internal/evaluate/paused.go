package evaluate

import (
	"strconv"

	"github.com/argoproj/argo-cd/v3/common"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// CheckPaused returns a finding if the controller skips app. It is still rendered, since that output is applied when the pause ends.
func (f *Fleet) CheckPaused(app *discover.Application) []fleet.Diagnostic {
	skipsReconcile := func(annotations map[string]string) bool {
		value, set := annotations[common.AnnotationKeyAppSkipReconcile]
		if !set {
			return false
		}
		on, _ := strconv.ParseBool(value)
		return on
	}
	var annotated string
	switch resource, isArgoCD := app.AsArgoCD(); {
	case !isArgoCD:
		return nil
	case skipsReconcile(resource.Annotations):
		annotated = "it"
	case skipsReconcile(f.GetCluster(app).Annotations):
		annotated = "its cluster"
	default:
		return nil
	}
	return []fleet.Diagnostic{fleet.CodePaused.Newf("Argo CD applies none of its output while %s has the annotation %s", annotated, common.AnnotationKeyAppSkipReconcile)}
}
