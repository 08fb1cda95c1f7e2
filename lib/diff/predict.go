package diff

import (
	"cmp"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// predictor runs the model of package outcome over the Applications, each after its parent.
type predictor struct {
	*comparer
	overview     *pair.Overview
	controlPlane []*Application
	byName       map[applicationKey]*Application
	isVisited    map[*Application]bool
}

type applicationKey struct {
	environment               string
	name                      fleet.Name
	usesBaselineConfiguration bool
}

// predictOutcomes sets the outcomes of apps, and the risks, restarts and sync errors that follow from them.
func (c *comparer) predictOutcomes(apps, controlPlane []*Application, overview *pair.Overview) {
	p := predictor{c, overview, controlPlane, map[applicationKey]*Application{}, map[*Application]bool{}}
	for _, app := range apps {
		p.byName[applicationKey{app.Environment, fleet.Name{Namespace: app.Namespace, Name: app.Name}, app.UsesBaselineConfiguration}] = app
	}
	for _, app := range apps {
		p.predictApplication(app)
	}
}

func (p *predictor) predictApplication(app *Application) {
	if p.isVisited[app] {
		return
	}
	p.isVisited[app] = true
	s := &app.sync
	s.Application = cmp.Or(s.newSpec, s.oldSpec)
	if app.Spec != nil || app.Change == Removed {
		p.predictSpec(app)
	}
	if s.Predict() {
		d := fleet.CodeSyncEmptied.Newf("the Application has no resources left, so automated sync stops with a SyncError and prunes nothing; set allowEmpty to prune them")
		app.addDiagnostic(d.WithDefaultLocation(app.Origin.Place()), true)
	}
	for _, change := range s.changes {
		if change.visible != nil {
			change.visible.setOutcome(change.Prediction)
		}
		if change.RestartsPods() {
			app.Restarts = append(app.Restarts, change.ID)
		}
		for _, found := range risk.AssessOutcome(&change.Resource) {
			if change.movedTo != "" {
				found.Message += ", unless " + object.SanitizeLine(change.movedTo) + " takes it over first"
			}
			app.risks = append(app.risks, found)
		}
		if change.Outcome != outcome.Unchanged {
			app.risks = append(app.risks, change.risks...)
		}
	}
}

func (r *Resource) setOutcome(p outcome.Prediction) {
	r.Outcome, r.OutcomeReason = p.Outcome, object.SanitizeLine(p.Reason)
}

// predictSpec predicts the change to the Application resource, and passes its effect on to app.sync.
func (p *predictor) predictSpec(app *Application) {
	s := &app.sync
	prediction, live := p.predictOwnerAction(app)
	if app.Spec != nil {
		app.Spec.setOutcome(prediction)
	}
	override := outcome.Prediction{Outcome: outcome.Pending, Reason: "the change to its Application is not applied: " + prediction.Reason}
	switch {
	case app.Change == Removed:
		s.Removal = &prediction
	case s.oldSpec == nil:
		if !prediction.IsApplied() {
			s.Override = &override
		}
	default:
		s.Application = live
		if prediction.IsApplied() || prediction.Outcome == outcome.Unchanged {
			override.Outcome = outcome.Unchanged
		}
		if haveEqualFields(live, s.oldSpec, "destination") && !haveEqualFields(live, s.newSpec, "destination") {
			if s.ChangesCluster = false; override.Outcome == outcome.Unchanged {
				app.risks = slices.DeleteFunc(app.risks, func(found risk.Risk) bool { return found.Class == risk.Destination })
			}
		}
		// The manifests were rendered from a spec that does not become live. If no source file changes, neither do the live ones.
		renderInputs := []string{"source", "sources", "sourceHydrator", "destination"}
		if haveEqualFields(live, s.oldSpec, renderInputs...) && !haveEqualFields(live, s.newSpec, renderInputs...) && !p.mayReadChangedFile(app) {
			s.Override = &override
		}
	}
}

func haveEqualFields(a, b *object.Node, specFields ...string) bool {
	return !slices.ContainsFunc(specFields, func(field string) bool { return !object.Equal(a.Get("spec", field), b.Get("spec", field)) })
}

// mayReadChangedFile reports whether a file other than the one that declares app may have changed its manifests.
func (p *predictor) mayReadChangedFile(app *Application) bool {
	return len(p.overview.Coverage) == 0 || slices.ContainsFunc(p.overview.Coverage, func(file fleet.Coverage) bool {
		return file.File != app.Origin.File && slices.Contains(file.Applications, app.QualifiedName())
	})
}

// predictOwnerAction returns what the parent or the ApplicationSet of app does to the Application resource, and
// the resource that is live afterwards. A change that has no owner in the diff is assumed to be applied.
func (p *predictor) predictOwnerAction(app *Application) (outcome.Prediction, *object.Node) {
	s, id, isGenerated := &app.sync, app.ID(), app.Origin.Set != fleet.Name{}
	if isGenerated {
		id = fleet.Resource{Group: "argoproj.io", Kind: "ApplicationSet", Namespace: app.Origin.Set.Namespace, Name: app.Origin.Set.Name}
	}
	declared := p.findInParent(app, id)
	switch {
	case declared != nil && !declared.IsApplied() && declared.Outcome != outcome.Pruned:
		prediction := declared.Prediction
		prediction.Reason = "in " + app.Origin.Parent.String() + ", " + prediction.Reason
		if isGenerated && declared.New != nil && declared.Outcome == outcome.Failed {
			prediction.Outcome = outcome.Pending
		}
		return prediction, s.oldSpec
	case app.Change == Removed && isGenerated:
		policy := findSetPolicy(p.overview.New, app)
		if old := findSetPolicy(p.overview.Old, app); old.HasFinalizer && (declared != nil && declared.New == nil || p.isRemovedFromControlPlane(id)) {
			policy = old
		}
		return outcome.PredictGeneratedRemoval(policy), nil
	case app.Change == Removed:
		return outcome.Prediction{Outcome: outcome.Pruned}, nil
	case s.isSpecInvalid:
		return outcome.Prediction{Outcome: outcome.Failed, Reason: "the API server rejects it"}, s.oldSpec
	case s.oldSpec == nil:
		return outcome.Prediction{Outcome: outcome.Created}, s.newSpec
	case isGenerated:
		return outcome.PredictGeneratedUpdate(findSetPolicy(p.overview.New, app), app.ID(), s.oldSpec, s.newSpec, &p.filter)
	case declared != nil && declared.Outcome == outcome.Recreated:
		return declared.Prediction, s.newSpec
	}
	return outcome.Prediction{Outcome: outcome.Updated}, s.newSpec
}

// findInParent returns the predicted change to the resource id in the parent of app, or nil.
func (p *predictor) findInParent(app *Application, id fleet.Resource) *outcome.Resource {
	parent := p.byName[applicationKey{app.Environment, app.Origin.Parent, app.UsesBaselineConfiguration}]
	if parent == nil {
		return nil
	}
	p.predictApplication(parent)
	for _, r := range parent.sync.Resources {
		// Outcome is empty in a cycle of Applications.
		if isSameObject(r.ID, id) && !r.IsIdentical && r.Outcome != "" {
			return r
		}
	}
	return nil
}

func (p *predictor) isRemovedFromControlPlane(id fleet.Resource) bool {
	return slices.ContainsFunc(p.controlPlane, func(file *Application) bool {
		return slices.ContainsFunc(file.Resources, func(r *Resource) bool { return r.Change == Removed && isSameObject(r.Resource, id) })
	})
}

// isSameObject reports whether declared, whose namespace may be omitted, identifies id.
func isSameObject(declared, id fleet.Resource) bool {
	declared.Namespace = cmp.Or(declared.Namespace, id.Namespace)
	return declared == id
}

// findSetPolicy returns the policy in one side's settings for the ApplicationSet of app, or the default policy.
func findSetPolicy(side []*fleet.Settings, app *Application) fleet.ApplicationSetPolicy {
	for _, settings := range side {
		index := slices.IndexFunc(settings.SetPolicies, func(policy fleet.ApplicationSetPolicy) bool { return policy.Set == app.Origin.Set })
		if index >= 0 && (settings.Environment == app.Environment || len(side) == 1) {
			return settings.SetPolicies[index]
		}
	}
	return fleet.ApplicationSetPolicy{}
}
