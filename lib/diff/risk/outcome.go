package risk

import (
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// DeletionOutcome is what happens to a live resource with a risk of class Deletion.
type DeletionOutcome = outcome.Outcome

// The deletion outcomes.
const (
	Pruned    = outcome.Pruned
	Recreated = outcome.Recreated
	Pending   = outcome.Pending
	Orphaned  = outcome.Orphaned
)

// AssessOutcome returns the Deletion and Immutable risks that follow from the prediction for r.
func AssessOutcome(r *outcome.Resource) (risks []Risk) {
	if r.Outcome == outcome.Unchanged {
		return nil
	}
	// A removed Application has the risks of its own resources instead.
	if isGuarded(r.ID) && (r.New == nil || r.DeletesLive) || r.DeletesLive && r.Old.Cascades {
		action, fate := "is deleted", r.Outcome
		switch {
		case r.New == nil:
			action = "is removed"
		case r.Outcome == Recreated:
			action = "is deleted and recreated"
		case r.Outcome == Pending:
			action = "will be deleted by a later sync"
		case r.Outcome == outcome.Failed:
			fate = Pruned
		}
		risks = append(risks, Risk{Class: Deletion, Resource: r.ID, Message: object.SanitizeLine(action + ": " + r.Reason), Fate: fate})
	}
	if r.IsUpdateRejected {
		consequence := "the sync fails unless it is recreated"
		if r.DeletesLive {
			consequence = "the sync deletes and recreates it"
		}
		risks = append(risks, Risk{Class: Immutable, Resource: r.ID, Message: object.SanitizeLine("changes immutable " + strings.Join(r.ImmutableFields, ", ") + ": " + consequence)})
	}
	return risks
}

// isGuarded reports whether deleting a resource of this kind can destroy data.
func isGuarded(id fleet.Resource) bool {
	switch formatGroupKind(id) {
	case "/Namespace", "/PersistentVolumeClaim", "/PersistentVolume", "apps/StatefulSet", "apiextensions.k8s.io/CustomResourceDefinition":
		return true
	}
	return false
}
