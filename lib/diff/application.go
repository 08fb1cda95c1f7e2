package diff

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diff/hunk"
	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// areIdentical reports whether a and b have nothing to show in a diff. It compares bytes, because editing a
// stream leaves its digests stale.
func areIdentical(a, b *fleet.Application) bool {
	return len(b.Reasons) == 0 && len(findLimitations(a, b)) == 0 && bytes.Equal(a.Object, b.Object) && !hasServerChanged(a, b) &&
		slices.EqualFunc(a.Manifests, b.Manifests, func(x, y jsontext.Value) bool { return bytes.Equal(x, y) })
}

// hasServerChanged reports whether the cluster that both records name has another server.
func hasServerChanged(a, b *fleet.Application) bool {
	return a.Destination.Name == b.Destination.Name && a.Server != "" && b.Server != "" && a.Server != b.Server
}

// comparison is the state for comparing the two sides of one Application.
type comparison struct {
	*comparer
	app *Application
	// old and new are empty records where a side has none.
	old, new *fleet.Application
	// spec is the latest Application resource, with nothing hidden.
	spec *object.Node
	// newErrors are the errors that only the new side has. The others do not affect outcomes, because the old side is
	// assumed to be synced despite them.
	newErrors []fleet.Diagnostic
	// installation contains the old side's settings.
	installation fleet.Installation
	// selectedLabels caches whether a selector on either side matches on a label.
	selectedLabels memo.Map[string, bool]
}

// compareApplication compares the two sides of p. The Application is non-nil even if the error is.
func (c *comparer) compareApplication(p pair.Pair) (*Application, error) {
	p, validationErr := c.validatePair(p)
	latest := p.Latest()
	app := &Application{
		Environment: latest.Environment, Namespace: latest.Namespace, Name: latest.Name,
		Destination: latest.Destination, Origin: latest.Origin, Reasons: latest.Reasons, policy: c.Policy,
		UsesBaselineConfiguration: p.UsesBaselineConfiguration, object: bytes.Clone(latest.Object),
	}
	if validationErr != nil {
		return app, validationErr
	}
	w := comparison{comparer: c, app: app, old: cmp.Or(p.Old, &fleet.Application{}), new: cmp.Or(p.New, &fleet.Application{})}
	if p.Baseline != nil {
		app.policy, w.installation = app.policy.Merge(p.Baseline.Policy), p.Baseline.Installation
	}
	w.newErrors = listNewErrors(w.old, w.new)
	app.limitations = findLimitations(w.old, w.new)
	reason := object.HideDigests(p.Reason, "")
	switch p.State {
	case pair.Added:
		app.Change = Added
	case pair.Removed:
		app.Change = Removed
	case pair.Failed:
		app.Change, app.Error = Failed, reason
	case pair.Fixed:
		app.Change, app.Error = Fixed, reason
	case pair.Unknown:
		app.Change, app.Error, app.unknownReason = Unknown, reason, reason
	}
	if p.State == pair.NotChecked || w.new.Status == fleet.Skipped {
		app.uncheckedReason = cmp.Or(object.HideDigests(w.new.Error, ""), reason, "skipped")
	}
	if p.State == pair.Removed && w.old.External {
		app.unknownReason = pair.DescribeUnknownBaseline(object.HideDigests(w.old.Error, ""))
	} else if p.State == pair.Removed && w.old.Status != fleet.Pass {
		app.uncheckedReason = "it is removed, but what it deployed is unknown, and so are the risks: " + object.HideDigests(w.old.Error, "")
	}
	unknown := p.State == pair.Failed || p.State == pair.NotChecked
	if unknown && p.New == nil || p.State == pair.NotChecked && p.Old == nil {
		return app, nil
	}

	if err := w.compareSpecs(p); err != nil {
		return app, err
	}
	w.initSync()
	if app.Change == Added || app.Change == Removed {
		app.deploymentKey = computeDeploymentKey(w.spec)
	}
	if !unknown && p.State != pair.Unknown {
		if err := w.compareManifests(); err != nil {
			return app, err
		}
	}
	if app.Change == "" && (app.Spec != nil || len(app.Resources) > 0 || hasServerChanged(w.old, w.new)) {
		app.Change = Modified
	}
	for _, d := range w.new.Diagnostics {
		isNew := slices.Contains(w.newErrors, d)
		if isNew || d.Severity != fleet.Note && app.Change != "" && !slices.Contains(app.limitations, limitation{d.Code, d.Message}) {
			app.addDiagnostic(d, isNew)
		}
	}
	return app, nil
}

func (w *comparison) compareSpecs(p pair.Pair) error {
	latest, err := parseVersion(p.Latest().Object)
	if outcome.IsWardn(latest.node) {
		w.app.wardnKind = latest.id.Kind
	}
	if p.Old != nil && p.New != nil {
		before, after := p.Old.Destination, p.New.Destination
		if hasServerChanged(p.Old, p.New) {
			before.Server, after.Server = p.Old.Server, p.New.Server
			w.app.Server = &ServerChange{p.Old.Server, p.New.Server}
		}
		w.app.risks = risk.AssessDestination(w.app.ID(), before, after)
	}
	w.app.sync.oldSpec, w.app.sync.newSpec = latest.node, latest.node
	if w.spec = latest.node; err != nil || bytes.Equal(w.old.Object, w.new.Object) {
		return err
	}
	before, oldErr := parseVersion(w.old.Object)
	after, newErr := parseVersion(w.new.Object)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return err
	}
	w.app.sync.oldSpec, w.app.sync.newSpec = before.node.Clone(), after.node.Clone()
	// An Application's ignore rules apply to its resources, not to the Application itself.
	w.app.Spec = w.diffVisibleFields(w.app.ID(), before, after, nil, nil, w.app.policy)
	return nil
}

func (w *comparison) compareManifests() error {
	changes, err := matchManifests(w.old.Manifests, w.new.Manifests)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c resourceChange) bool { return object.Equal(c.before.node, c.after.node) })
	for _, c := range changes {
		switch change := w.recordChange(c); {
		case w.isExcluded(c):
			w.app.Hidden = append(w.app.Hidden, Hidden{Resource: c.id(), Reason: "excluded by Argo CD's settings"})
		case ignore.IsKindSkipped(w.app.policy, c.id()):
			w.app.Hidden = append(w.app.Hidden, Hidden{Resource: c.id(), Reason: "its kind is skipped"})
		default:
			if change.visible = w.compareResource(c, change); change.visible != nil {
				change.visible.change = change
				w.app.Resources = append(w.app.Resources, change.visible)
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return w.recordIdentical(changes)
}

// compareResource returns the part of c that the ignore rules do not hide. If c causes a restart or a risk,
// drydock's default rules do not hide all of it.
func (w *comparison) compareResource(c resourceChange, change *syncChange) *Resource {
	isRejected := len(change.ImmutableFields) > 0 && outcome.GetHookPhases(c.after.node) == ""
	hasEffect := isRejected || change.PodEffect == outcome.RestartsIfApplied || len(change.risks) > 0
	hiddenCount := len(w.app.Hidden)
	resource := w.diffVisibleFields(c.id(), c.before, c.after, &w.old.Compare, &w.new.Compare, w.app.policy)
	if resource != nil || !hasEffect {
		return resource
	}
	hiddenByDefault := slices.Clone(w.app.Hidden[hiddenCount:])
	w.app.Hidden = w.app.Hidden[:hiddenCount]
	// The rules edit the objects in place. Both texts have parsed before.
	before, _ := parseVersion(c.before.text)
	after, _ := parseVersion(c.after.text)
	resource = w.diffVisibleFields(c.id(), before, after, &w.old.Compare, &w.new.Compare, w.app.policy.Merge(fleet.Policy{ShowIgnoredFields: true}))
	if resource != nil && (isRejected || outcome.ComputePodEffect(c.id(), before.node, after.node) == outcome.RestartsIfApplied ||
		len(risk.AssessContent(c.id(), before.node, after.node)) > 0) {
		return resource
	}
	w.app.Hidden = append(w.app.Hidden[:hiddenCount], hiddenByDefault...)
	return nil
}

// isSelected reports whether a selector of the Application, on either side, matches on label.
func (w *comparison) isSelected(label string) bool {
	selected, _ := w.selectedLabels.Do(label, func() (bool, error) {
		return hasSelectorOn(w.old.Manifests, label) || hasSelectorOn(w.new.Manifests, label), nil
	})
	return selected
}

// isExcluded reports whether Argo CD excludes the resource on both sides. A side without the resource counts as
// excluding it if both sides have the same resource filter.
func (w *comparison) isExcluded(c resourceChange) bool {
	sameFilter := w.old.Status == "" || w.new.Status == "" || w.old.Compare.Filter == w.new.Compare.Filter
	isExcludedOn := func(v resourceVersion, record *fleet.Application) bool {
		if v.node == nil {
			return sameFilter
		}
		return slices.Contains(record.Compare.Excluded, v.id)
	}
	return isExcludedOn(c.before, w.old) && isExcludedOn(c.after, w.new)
}

// diffVisibleFields applies the ignore rules and policy to before and after, and returns the remaining
// difference, or nil if there is none.
func (w *comparison) diffVisibleFields(id fleet.Resource, before, after resourceVersion, oldRules, newRules *fleet.Compare, policy fleet.Policy) *Resource {
	r := &Resource{Resource: id, Change: Modified, Hook: object.SanitizeLine(outcome.GetHookPhases(cmp.Or(after.node, before.node)))}
	switch {
	case before.node == nil:
		r.Change, r.manifest = Added, bytes.Clone(after.text)
	case after.node == nil:
		r.Change, r.manifest = Removed, bytes.Clone(before.text)
	case before.id.Name != after.id.Name:
		r.RenamedFrom = before.id.Name
	}
	fields, findings := w.filter.Apply(id, ignore.ResourceVersion{Object: before.node, Rules: oldRules}, ignore.ResourceVersion{Object: after.node, Rules: newRules, IsSelected: w.isSelected}, policy)
	w.app.findings = append(w.app.findings, findings...)
	if len(fields) > 0 {
		w.app.Hidden = append(w.app.Hidden, Hidden{Resource: id, Fields: fields})
	}
	if object.Equal(before.node, after.node) {
		return nil
	}
	if id.Group == "" && id.Kind == "Secret" {
		for _, field := range []string{"data", "stringData"} {
			object.VisitFields(before.node.Get(field), after.node.Get(field), func(key string, a, b *object.Node) {
				if !object.Equal(a, b) {
					r.Keys = append(r.Keys, key)
				}
			})
		}
	}
	r.Patch = hunk.Diff(before.node, after.node, w.Context)
	r.Diff = r.Patch.Text
	return r
}
