package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff/hunk"
	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// linkMoves finds the resources that moved between Applications, and the Applications that were renamed.
func (c *comparer) linkMoves(apps []*Application) error {
	type location struct {
		environment, cluster string
		id                   fleet.Resource
	}
	type ownedResource struct {
		app      *Application
		resource *Resource
	}
	locate := func(app *Application, r *Resource) location {
		return location{app.Environment, risk.GetClusterName(app.Destination), r.Resource}
	}
	removedByLocation := map[location]ownedResource{}
	for _, app := range apps {
		for _, r := range app.Resources {
			if r.Change == Removed {
				removedByLocation[locate(app, r)] = ownedResource{app, r}
			}
		}
	}
	for _, app := range apps {
		movedCounts := map[*Application]int{}
		for _, r := range app.Resources {
			from, ok := removedByLocation[locate(app, r)]
			if !ok || r.Change != Added || from.app == app {
				continue
			}
			delete(removedByLocation, locate(app, r))
			r.MovedFrom, from.resource.MovedTo = from.app.QualifiedName(), app.QualifiedName()
			if err := c.linkPredecessor(app, from.resource, r); err != nil {
				return err
			}
			movedCounts[from.app]++
			if 2*movedCounts[from.app] > max(len(from.app.Resources), len(app.Resources)) {
				markRenamed(from.app, app)
			}
		}
		if err := c.validateMoves(app); err != nil {
			return err
		}
	}
	return c.linkRenamed(apps)
}

func markRenamed(from, to *Application) {
	if from.Change == Removed && to.Change == Added && from.RenamedTo == "" && to.RenamedFrom == "" {
		from.RenamedTo, to.RenamedFrom = to.QualifiedName(), from.QualifiedName()
	}
}

// linkRenamed also detects renamed Applications by their sources and destination, because a chart that names its
// resources after the Application has no moved resources.
func (c *comparer) linkRenamed(apps []*Application) error {
	type name struct{ environment, name string }
	removed, bySources := map[name]*Application{}, map[name][]*Application{}
	for _, app := range apps {
		if app.Change == Removed {
			removed[name{app.Environment, app.QualifiedName()}] = app
			key := name{app.Environment, app.deploymentKey}
			bySources[key] = append(bySources[key], app)
		}
	}
	for _, app := range apps {
		if candidates := bySources[name{app.Environment, app.deploymentKey}]; len(candidates) == 1 && app.deploymentKey != "" {
			markRenamed(candidates[0], app)
		}
		if app.RenamedFrom == "" {
			continue
		}
		from := removed[name{app.Environment, app.RenamedFrom}]
		if from.Spec != nil && app.Spec != nil {
			if err := c.linkPredecessor(app, from.Spec, app.Spec); err != nil {
				return err
			}
		}
		successors := map[fleet.Resource]*Resource{}
		for _, r := range app.Resources {
			successors[r.Resource] = r
		}
		for _, old := range from.Resources {
			id := old.Resource
			id.Name = strings.Replace(id.Name, from.Name, app.Name, 1)
			if r := successors[id]; r != nil && r.Predecessor == nil && !old.Superseded {
				if err := c.linkPredecessor(app, old, r); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// computeDeploymentKey returns a key that is equal for Application resources with the same sources and destination.
func computeDeploymentKey(spec *object.Node) string {
	if spec.Get("spec") == nil {
		return ""
	}
	parts := &object.Node{Kind: object.Map}
	for _, field := range spec.GetItems("spec") {
		if field.Key == "destination" || field.Key == "source" || field.Key == "sources" || outcome.IsWardn(spec) {
			parts.Items = append(parts.Items, field)
		}
	}
	return hunk.Diff(nil, parts, 0).Gist
}

// linkPredecessor records that the added resource r replaces the removed resource old, and compares the two.
func (c *comparer) linkPredecessor(app *Application, old, r *Resource) error {
	before, oldErr := parseVersion(old.manifest)
	after, newErr := parseVersion(r.manifest)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return err
	}
	r.Predecessor, old.Superseded = old, true
	isMove := r.MovedFrom != ""
	if isMove {
		// The live object exists, so the new Application updates it.
		r.change.Old, r.change.IsModified, old.change.movedTo = old.change.Old, true, app.QualifiedName()
		r.change.PodEffect, r.change.risks = outcome.ComputePodEffect(r.Resource, before.node, after.node), risk.AssessContent(r.Resource, before.node, after.node)
	}
	// The tracking ID always changes in a move, so it is omitted from the diff.
	policy := app.policy
	policy.StripAttrs = append(slices.Clip(policy.StripAttrs), outcome.TrackingAnnotation, fleet.WardnLabel)
	c.filter.Apply(r.Resource, ignore.ResourceVersion{Object: before.node}, ignore.ResourceVersion{Object: after.node}, policy)
	r.Patch = hunk.Diff(before.node, after.node, c.Context)
	if isMove {
		r.change.isValidated = r.Patch.Text == ""
	}
	return nil
}
