package outcome

import (
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// predictRemoval returns the outcome for a resource that no longer has a target.
func (s *Sync) predictRemoval(r *Resource) Prediction {
	switch {
	case IsWardn(s.Application):
		return s.predictWardnRemoval(r)
	case r.Old.IsExcluded:
		return newPrediction(Unchanged, "Argo CD's settings excluded it")
	case !r.Old.isLive():
		return newPrediction(Unchanged, "the hook has no live object")
	case s.ChangesCluster:
		return newPrediction(Orphaned, "it is orphaned on the old cluster")
	case s.Removal != nil:
		return s.predictCascade(r)
	case r.isCRD() && !r.Old.IsTracked:
		return newPrediction(Orphaned, "Argo CD does not track CRDs, so it is orphaned, not pruned")
	case r.Old.isHook:
		return newPrediction(Orphaned, "Argo CD does not prune hooks, so it is orphaned")
	}
	// This mirrors syncContext.pruneObject and objRequiresPruneConfirmation.
	switch option := s.getOptionValue(r.Old, "Prune"); {
	case option == "false":
		return newPrediction(Orphaned, "Prune=false leaves it orphaned")
	case option == "confirm":
		return newPrediction(Pending, "Prune=confirm keeps it until that is confirmed")
	case !s.prunesAutomatically():
		return newPrediction(Pending, "it remains until a manual sync with pruning")
	case r.isCRD():
		return newPrediction(Pruned, "it has tracking metadata, so automated sync prunes it with all its custom resources")
	}
	return newPrediction(Pruned, "automated sync prunes it")
}

// predictCascade mirrors shouldBeDeleted of the application controller, for a resource of a removed Application.
func (s *Sync) predictCascade(r *Resource) Prediction {
	switch {
	case r.isCRD():
		return newPrediction(Orphaned, "Argo CD does not delete CRDs with their Application, so it is orphaned")
	case s.Removal.Outcome == Orphaned || s.Removal.Outcome == Unchanged:
		return newPrediction(Orphaned, "its Application is not deleted: "+s.Removal.Reason)
	case !hasResourcesFinalizer(s.Application):
		return newPrediction(Orphaned, "its Application has no resources finalizer, so it is orphaned")
	case s.getOptionValue(r.Old, "Delete") == "false":
		return newPrediction(Orphaned, "Delete=false leaves it orphaned")
	case r.Old.isKept:
		return newPrediction(Orphaned, "helm.sh/resource-policy: keep leaves it orphaned")
	case s.Removal.Outcome != Pruned:
		return newPrediction(Pending, "its Application is not deleted yet: "+s.Removal.Reason)
	}
	return newPrediction(Pruned, "its Application's finalizer deletes it")
}

func hasResourcesFinalizer(application *object.Node) bool {
	return slices.ContainsFunc(application.GetStrings("metadata", "finalizers"), func(finalizer string) bool {
		name, _, _ := strings.Cut(finalizer, "/")
		return name == "resources-finalizer.argocd.argoproj.io"
	})
}

// blockUnconfirmedDeletion mirrors finalizeApplicationDeletion, which deletes nothing while one resource needs a
// confirmation. isObjRequiresDeletionConfirmation accepts either option.
func (s *Sync) blockUnconfirmedDeletion() {
	if slices.ContainsFunc(s.Resources, func(r *Resource) bool {
		return r.Outcome == Pruned && (s.getOptionValue(r.Old, "Delete") == "confirm" || s.getOptionValue(r.Old, "Prune") == "confirm")
	}) {
		s.blockTasks(newPrediction(Pending, "its Application's finalizer deletes it once that is confirmed"), func(*Resource) bool { return true })
	}
}

// pruneNamespaceContents accounts for Kubernetes deleting the contents of a pruned Namespace, whatever their options.
func (s *Sync) pruneNamespaceContents() {
	isPruned := map[string]bool{}
	for _, r := range s.Resources {
		if r.isNamespace() && r.Outcome == Pruned {
			isPruned[r.ID.Name] = true
		}
	}
	for _, r := range s.Resources {
		if r.New == nil && isPruned[r.ID.Namespace] && (r.Outcome == Orphaned || r.Outcome == Pending) {
			r.Prediction = newPrediction(Pruned, "it is deleted with its Namespace")
		}
	}
}
