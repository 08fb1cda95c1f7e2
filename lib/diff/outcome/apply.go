package outcome

import "github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"

// predictResource returns the outcome for r if its Application syncs and no other resource blocks it.
func (s *Sync) predictResource(r *Resource) Prediction {
	switch {
	case r.New == nil:
		return s.predictRemoval(r)
	case IsWardn(s.Application):
		return s.predictWrite(r, r.Old != nil)
	case r.New.IsExcluded:
		return newPrediction(Unchanged, "Argo CD's settings exclude it, so it is no longer applied")
	case r.New.isSkipped:
		return newPrediction(Unchanged, "it has the hook type Skip")
	case len(r.New.phases) == 0 && r.Old.isTarget():
		// The live object loses its target, as if the manifest were removed.
		p := s.predictRemoval(r)
		p.DeletesLive = p.Outcome != Orphaned
		p.Reason = "it becomes a hook that no sync applies, and " + p.Reason
		return p
	case len(r.New.phases) == 0 && r.New.isConditional:
		return newPrediction(Pending, "the hook runs only when a sync fails or the Application is deleted")
	case len(r.New.phases) == 0:
		return newPrediction(Unchanged, "Argo CD does not run hooks of this type")
	case r.New.isHook:
		return s.predictHook(r)
	}
	return s.predictApply(r)
}

func (s *Sync) hasLiveObject(r *Resource) bool {
	return r.Old.isLive() && !s.ChangesCluster && !r.New.hasGeneratedName
}

// predictHook mirrors the deletion of hooks in syncContext.runTasks and syncContext.Sync.
func (s *Sync) predictHook(r *Resource) Prediction {
	switch {
	case !s.hasLiveObject(r):
	case r.New.deletesOnSuccess:
		return newDeletion(Pruned, "it is a hook, which the HookSucceeded policy deletes after it runs")
	case r.New.deletesBeforeCreation && r.IsInvalid:
		return newDeletion(Failed, "the BeforeHookCreation policy deletes it, and the API server rejects the new object")
	case r.New.deletesBeforeCreation:
		return newDeletion(Recreated, "it is a hook, which the BeforeHookCreation policy deletes before it runs")
	case r.requiresPruning() && r.New.phases[0] != preSync && s.predictRemoval(r).Outcome == Pruned:
		return newDeletion(Recreated, "automated sync prunes it before it runs as a hook")
	}
	return s.predictApply(r)
}

// predictApply mirrors syncContext.applyObject. Replace and Force count on the live object too, and Force does not
// count in the Application's syncOptions.
func (s *Sync) predictApply(r *Resource) Prediction {
	if !s.hasLiveObject(r) {
		return s.predictWrite(r, false)
	}
	if !r.IsModified && !r.New.isHook && s.getOptions().has("ApplyOutOfSyncOnly=true") {
		return newPrediction(Unchanged, "ApplyOutOfSyncOnly=true skips it, because it is in sync")
	}
	hasOption := func(option string) bool { return r.New.options.has(option) || r.Old.options.has(option) }
	replaces, forces := hasOption("Replace=true") || s.getOptions().has("Replace=true"), hasOption("Force=true")
	isServerSide := !r.New.options.has("ServerSideApply=false") && (r.New.options.has("ServerSideApply=true") || s.getOptions().has("ServerSideApply=true"))
	switch {
	case !forces:
	case replaces && (r.isCRD() || r.isNamespace()):
		// Argo CD updates these kinds in place, because deleting one would delete its contents.
	case replaces && r.IsInvalid:
		return newDeletion(Failed, "Replace=true with Force=true deletes it, and the API server rejects the new object")
	case replaces:
		return newDeletion(Recreated, "Replace=true with Force=true does that on every sync")
	case isServerSide:
		// newApplyOptions ignores Force under server-side apply.
	case r.IsInvalid:
		return newDeletion(Failed, "Force=true deletes it, and restores the old manifest when the API server rejects the new one")
	case len(r.ImmutableFields) > 0:
		return Prediction{Outcome: Recreated, Reason: "Force=true does that when the API server rejects the update", DeletesLive: true, IsUpdateRejected: true}
	}
	return s.predictWrite(r, true)
}

// predictWrite returns the API server's response to a create or, if isUpdate is set, an update.
func (s *Sync) predictWrite(r *Resource, isUpdate bool) Prediction {
	switch {
	case r.IsInvalid:
		return Prediction{Outcome: Failed, Reason: "the API server rejects it", IsUpdateRejected: isUpdate && len(r.ImmutableFields) > 0}
	case !isUpdate:
		return newPrediction(Created, "")
	case !r.IsModified && RespectsIgnoreDifferences(s.Application):
		return newPrediction(Unchanged, "RespectIgnoreDifferences=true keeps the live values")
	case len(r.ImmutableFields) > 0:
		return Prediction{Outcome: Failed, Reason: "the API server rejects the update", IsUpdateRejected: true}
	}
	return newPrediction(Updated, "")
}

func (r *Resource) isCRD() bool { return ignore.IsCRD(r.ID) }

func (r *Resource) isNamespace() bool { return r.ID.Group == "" && r.ID.Kind == "Namespace" }
