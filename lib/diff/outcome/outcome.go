// Package outcome predicts what Argo CD does to each resource when a change is merged. It assumes that the old side
// is synced. For an Application without automated sync it predicts the next manual sync, without pruning.
package outcome

// Outcome is what happens to a live resource.
type Outcome string

// The outcomes.
const (
	Created Outcome = "created"
	Updated Outcome = "updated"
	// Recreated means that the resource is deleted and created again.
	Recreated Outcome = "recreated"
	// Pruned means that the resource is deleted automatically.
	Pruned Outcome = "pruned"
	// Pending means that the change needs a manual prune, a confirmation or a later sync.
	Pending Outcome = "pending"
	// Orphaned means that the resource is removed from the desired state and remains in the cluster.
	Orphaned Outcome = "orphaned"
	// Failed means that the sync cannot apply the resource.
	Failed Outcome = "failed"
	// Unchanged means that the change never reaches the cluster.
	Unchanged Outcome = "unchanged"
)

// Prediction is an outcome and its cause.
type Prediction struct {
	Outcome Outcome
	// Reason is empty for an ordinary create or update. It may contain repository text.
	Reason string
	// DeletesLive is set if applying a resource that is still desired deletes the live object, now or after Pending.
	DeletesLive bool
	// IsUpdateRejected is set if immutable fields make the sync fail or recreate the resource, now or after Pending.
	IsUpdateRejected bool
}

// IsApplied reports whether the new version of the resource reaches the cluster.
func (p Prediction) IsApplied() bool {
	return p.Outcome == Created || p.Outcome == Updated || p.Outcome == Recreated
}

func newPrediction(outcome Outcome, reason string) Prediction {
	return Prediction{Outcome: outcome, Reason: reason}
}

func newDeletion(outcome Outcome, reason string) Prediction {
	return Prediction{Outcome: outcome, Reason: reason, DeletesLive: true}
}
