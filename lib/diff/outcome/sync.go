package outcome

import (
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Resource is one resource of a [Sync].
type Resource struct {
	ID fleet.Resource
	// Old or New is nil if the resource is absent on that side.
	Old, New *Version
	// IsModified is set if both versions exist and differ after Argo CD's normalization and ignore rules.
	IsModified bool
	// IsIdentical is set if the change does not edit the resource.
	IsIdentical bool
	// IsInvalid is set if the API server rejects New even as a create.
	IsInvalid bool
	// ImmutableFields lists the fields for which the API server rejects the update.
	ImmutableFields []string
	PodEffect       PodEffect
	// Prediction is set by [Sync.Predict].
	Prediction
}

// Sync is the reconciliation of one Application after the change.
type Sync struct {
	// Application is the live Application resource. It is nil for a root that no Application deploys.
	Application *object.Node
	// Namespace is the destination namespace.
	Namespace string
	// Resources contains every changed resource, and the unchanged ones that satisfy [MayRecreate].
	Resources []*Resource
	// HasOtherTargets is set if the Application has a resource that is not in Resources and is not excluded.
	HasOtherTargets bool
	// Removal is the prediction for the Application resource if the change removes it, else nil.
	Removal *Prediction
	// Override, if not nil, is why the Application does not sync: Pending, Failed or Unchanged.
	Override *Prediction
	// ChangesCluster is set if the destination is another cluster, where none of the resources exists.
	ChangesCluster bool
}

// Predict sets the Prediction of each of s.Resources. It returns true if automated sync stops with a SyncError
// because it would prune every resource.
func (s *Sync) Predict() (isEmptied bool) {
	for _, r := range s.Resources {
		r.Prediction = s.predictResource(r)
	}
	switch {
	case s.Override != nil && s.Override.Outcome == Unchanged:
		for _, r := range s.Resources {
			r.Prediction = *s.Override
		}
	case s.Override != nil:
		s.blockTasks(*s.Override, func(*Resource) bool { return true })
	case IsWardn(s.Application):
	case s.Removal != nil:
		s.blockUnconfirmedDeletion()
	case s.isAutomated() && !s.startsAutomatically():
		s.blockTasks(newPrediction(Pending, "nothing that starts an automated sync changes, so it waits for the next sync"), func(*Resource) bool { return true })
	case s.wouldPruneAll():
		isEmptied = true
		s.blockTasks(newPrediction(Pending, "automated sync does not prune every resource without allowEmpty"), func(*Resource) bool { return true })
	default:
		s.blockLaterWaves()
	}
	s.pruneNamespaceContents()
	return isEmptied
}

// blockTasks replaces the prediction of each selected resource that the sync would otherwise apply or prune.
func (s *Sync) blockTasks(cause Prediction, isSelected func(*Resource) bool) {
	for _, r := range s.Resources {
		switch {
		case !r.IsApplied() && r.Outcome != Pruned || !isSelected(r):
		case r.IsIdentical:
			r.Prediction = newPrediction(Unchanged, "")
		case r.Outcome == Pruned || r.DeletesLive:
			r.Outcome, r.Reason = Pending, cause.Reason
		default:
			r.Outcome, r.Reason = cause.Outcome, cause.Reason
		}
	}
}

// startsAutomatically mirrors the OutOfSync status of CompareAppState and the conditions of autoSync.
func (s *Sync) startsAutomatically() bool {
	return s.ChangesCluster || slices.ContainsFunc(s.Resources, func(r *Resource) bool {
		if r.New.isTarget() {
			return !r.New.isSkipped && (r.IsModified || !r.Old.isLive())
		}
		return s.prunesAutomatically() && r.requiresPruning() && !r.Old.ignoresExtraneous
	})
}

// wouldPruneAll mirrors the allowEmpty check of autoSync, for a sync that starts.
func (s *Sync) wouldPruneAll() bool {
	return s.prunesAutomatically() && s.getAutomated().GetString("allowEmpty") != "true" && !s.HasOtherTargets && !s.ChangesCluster &&
		!slices.ContainsFunc(s.Resources, func(r *Resource) bool { return r.New.isTarget() })
}

// requiresPruning reports whether the live object is tracked, is not a hook, and has no target.
func (r *Resource) requiresPruning() bool {
	return r.Old.isTarget() && (r.New == nil || r.New.isHook && !r.New.IsExcluded) && (r.Old.IsTracked || !r.isCRD())
}

func (s *Sync) getAutomated() *object.Node {
	return s.Application.Get("spec", "syncPolicy", "automated")
}

func (s *Sync) isAutomated() bool {
	return s.getAutomated().Is(object.Map) && s.getAutomated().GetString("enabled") != "false"
}

func (s *Sync) prunesAutomatically() bool {
	return s.isAutomated() && s.getAutomated().GetString("prune") == "true"
}

func (s *Sync) getOptions() syncOptions { return getApplicationOptions(s.Application) }

func getApplicationOptions(application *object.Node) syncOptions {
	return application.GetStrings("spec", "syncPolicy", "syncOptions")
}

// RespectsIgnoreDifferences reports whether a sync of application keeps the live values of ignored fields.
func RespectsIgnoreDifferences(application *object.Node) bool {
	return getApplicationOptions(application).has("RespectIgnoreDifferences=true")
}

// getOptionValue returns the value of a sync option of v, or else of the Application.
func (s *Sync) getOptionValue(v *Version, name string) string {
	return slices.Concat(v.options, s.getOptions()).getValue(name)
}
