package outcome

import (
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// IsWardn reports whether an Application's resource is one of Wardn's.
func IsWardn(application *object.Node) bool {
	return strings.HasPrefix(application.GetString("apiVersion"), fleet.WardnGroup+"/")
}

func (s *Sync) predictWardnRemoval(r *Resource) Prediction {
	switch {
	case s.Application.GetString("spec", "syncPolicy", "prune") != "true":
		return newPrediction(Orphaned, "its App does not set syncPolicy.prune, so it is orphaned")
	case r.ID.Namespace != s.Namespace:
		return newPrediction(Orphaned, "Wardn prunes only in the destination namespace, so it is orphaned")
	case s.Removal != nil:
		return newPrediction(Pruned, "its App has syncPolicy.prune, so expect it to be deleted with the App")
	}
	return newPrediction(Pruned, "syncPolicy.prune deletes it")
}
