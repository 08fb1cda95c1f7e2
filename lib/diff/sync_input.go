package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// syncInput is what an Application retains for [predictor], which can run only after its parent has been read.
type syncInput struct {
	outcome.Sync
	// oldSpec and newSpec are the Application resource, or nil on a side that has none.
	oldSpec, newSpec *object.Node
	isSpecInvalid    bool
	changes          []*syncChange
}

// syncChange links a resource of the model to the diff.
type syncChange struct {
	outcome.Resource
	// visible is nil if the resource is hidden or identical.
	visible *Resource
	// risks are those of the new content. They do not apply if it never reaches the cluster.
	risks []risk.Risk
	// isValidated is set if ImmutableFields is known.
	isValidated bool
	// movedTo names the Application that deploys a removed resource from now on.
	movedTo string
}

func (s *syncInput) addChange(change *syncChange) {
	s.changes, s.Resources = append(s.changes, change), append(s.Resources, &change.Resource)
}

// initSync records the properties of the Application that affect all of its resources.
func (w *comparison) initSync() {
	s := &w.app.sync
	s.Namespace = w.app.Destination.Namespace
	// An error about the Application resource starts with a field path, not with a manifest's identity.
	s.isSpecInvalid = slices.ContainsFunc(w.newErrors, func(d fleet.Diagnostic) bool {
		return d.Code == fleet.CodeSchemaInvalid && !subjectPattern().MatchString(d.Message)
	})
	// A cluster's name and a cluster's URL cannot be compared with each other.
	oldServer, newServer := cmp.Or(w.old.Server, w.old.Destination.Server), cmp.Or(w.new.Server, w.new.Destination.Server)
	if oldServer != "" && newServer != "" {
		s.ChangesCluster = strings.TrimRight(oldServer, "/") != strings.TrimRight(newServer, "/")
	} else if oldName, newName := w.old.Destination.Name, w.new.Destination.Name; oldName != "" && newName != "" {
		s.ChangesCluster = oldName != newName
	}
	diagnostics := w.new.Diagnostics
	if w.app.Change == Removed {
		diagnostics = w.old.Diagnostics
	}
	if slices.ContainsFunc(diagnostics, func(d fleet.Diagnostic) bool { return d.Code == fleet.CodePaused }) {
		s.Override = &outcome.Prediction{Outcome: outcome.Pending, Reason: "the skip-reconcile annotation pauses its Application"}
	} else if index := slices.IndexFunc(w.newErrors, preventsSync); index >= 0 {
		s.Override = &outcome.Prediction{Outcome: outcome.Failed, Reason: "its Application cannot sync: " + string(w.newErrors[index].Code)}
	}
}

// preventsSync reports whether the error d stops a sync before it applies any resource.
func preventsSync(d fleet.Diagnostic) bool {
	return slices.Contains([]fleet.Code{
		fleet.CodeInvalidSpec, fleet.CodeProjectSource, fleet.CodeProjectDestination, fleet.CodeProjectSourceNamespace, fleet.CodeProjectResource,
		fleet.CodeProjectClusterScope, fleet.CodeClusterUnmanaged, fleet.CodeAPIRemoved, fleet.CodeSyncNoNamespace,
	}, d.Code)
}

// isInvalid reports whether a new error prevents applying the resource id. The message of such an error starts with id.
func (w *comparison) isInvalid(id fleet.Resource) bool {
	return slices.ContainsFunc(w.newErrors, func(d fleet.Diagnostic) bool {
		isAccepted := d.Code == fleet.CodeSyncHook || strings.HasPrefix(string(d.Code), "health.")
		return !isAccepted && strings.HasPrefix(d.Message, id.String()+":")
	})
}

// recordChange adds c to the model and returns it. It must run before the ignore rules edit c.
func (w *comparison) recordChange(c resourceChange) *syncChange {
	if c.before.node != nil && c.before.id != c.id() {
		// A renamed resource is a removal and an addition.
		w.recordChange(resourceChange{before: c.before})
		c.before = resourceVersion{}
	}
	id, before, after := c.id(), c.before.node, c.after.node
	change := &syncChange{ID: id, Old: w.newVersion(c.before, w.old), New: w.newVersion(c.after, w.new), IsInvalid: w.isInvalid(id)}
	if before != nil && after != nil {
		change.IsModified = true
		if len(w.new.Compare.Ignore)+len(w.new.Compare.Forms)+len(w.old.Compare.Forms) > 0 {
			compared := [2]*object.Node{before.Clone(), after.Clone()}
			w.filter.ApplyRules(id, compared[0], compared[1], w.new.Compare, w.old.Compare)
			if change.IsModified = !object.Equal(compared[0], compared[1]); outcome.RespectsIgnoreDifferences(w.spec) {
				before, after = compared[0], compared[1]
			}
		}
		change.setUpdateValidation(w.new.Updates)
	}
	change.PodEffect, change.risks = outcome.ComputePodEffect(id, before, after), risk.AssessContent(id, before, after)
	w.app.sync.addChange(change)
	return change
}

// setUpdateValidation takes the result for c from updates, which is nil if they were not validated.
func (c *syncChange) setUpdateValidation(updates *fleet.UpdateValidation) {
	if c.isValidated = updates != nil; !c.isValidated {
		return
	}
	for _, update := range updates.Rejected {
		if update.Resource == c.ID {
			c.ImmutableFields = update.Fields
		}
	}
}

// recordIdentical adds the unchanged resources that a sync may recreate to the model, after the changed ones.
func (w *comparison) recordIdentical(changes []resourceChange) error {
	isChanged := map[*byte]bool{}
	for _, c := range changes {
		if c.after.node != nil {
			isChanged[&c.after.text[0]] = true
		}
	}
	s, otherCount := &w.app.sync, 0
	for _, text := range w.new.Manifests {
		switch {
		case len(text) == 0 || isChanged[&text[0]]:
		case !outcome.MayRecreate(text):
			otherCount++
		default:
			v, err := parseVersion(text)
			if err != nil {
				return err
			}
			version := w.newVersion(v, w.new)
			s.addChange(&syncChange{ID: v.id, Old: version, New: version, IsIdentical: true, PodEffect: outcome.ComputePodEffect(v.id, v.node, v.node)})
		}
	}
	excludedCount := len(w.new.Compare.Excluded)
	for _, r := range s.Resources {
		if r.New != nil && r.New.IsExcluded {
			excludedCount--
		}
	}
	s.HasOtherTargets = otherCount > excludedCount
	return nil
}

// newVersion returns the model's view of v, a resource of record.
func (w *comparison) newVersion(v resourceVersion, record *fleet.Application) *outcome.Version {
	version := outcome.NewVersion(v.node)
	if version == nil {
		return nil
	}
	version.IsExcluded = slices.Contains(record.Compare.Excluded, v.id)
	if w.installation.TrackingMethod == "label" {
		instance := v.node.GetString("metadata", "labels", cmp.Or(w.installation.InstanceLabelKey, "app.kubernetes.io/instance"))
		version.IsTracked = instance == record.Name || instance == record.Namespace+"_"+record.Name
	}
	return version
}
