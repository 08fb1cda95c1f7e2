package discover

import (
	"slices"
)

// deduplicator chooses between the objects of one pass that have the same identity. A committed object takes precedence over a
// rendered duplicate, unless the duplicate was rendered from the same file: Argo CD then applies the rendered form. That is known
// only after the committed object has been expanded, so a rendered form that differs overrides it from the next pass on.
type deduplicator struct {
	fleet *Fleet
	// previousOverrides map committed objects to their rendered forms in the last pass, and overrides in this pass.
	previousOverrides, overrides map[*Object]*Object
	// committed and rendered contain the accepted objects.
	committed, rendered map[identity][]*Object
	// withoutNamespace contains the committed objects that have no namespace, keyed by an identity without one.
	withoutNamespace map[identity][]*Object
	// renderedBy maps a committed object to the first parent that renders its file.
	renderedBy map[*Object]*Application
	// parents lists every parent that renders an identity, including those whose object was dropped.
	parents map[identity][]*Application
}

func newDeduplicator(f, previous *Fleet) deduplicator {
	t := deduplicator{
		fleet:            f,
		overrides:        map[*Object]*Object{},
		committed:        map[identity][]*Object{},
		rendered:         map[identity][]*Object{},
		withoutNamespace: map[identity][]*Object{},
		renderedBy:       map[*Object]*Application{},
		parents:          map[identity][]*Application{},
	}
	if previous != nil {
		t.previousOverrides = previous.deduplicator.overrides
	}
	return t
}

// filterDuplicates returns generation without the duplicates of earlier objects.
func (t *deduplicator) filterDuplicates(generation []*Object) []*Object {
	var accepted []*Object
	for _, o := range generation {
		switch {
		case o.isSetting():
			// settings.Resolve chooses between duplicate settings.
		case o.Parent == nil:
			o = t.filterCommitted(o)
		default:
			o = t.filterRendered(o)
		}
		if o != nil {
			accepted = append(accepted, o)
		}
	}
	return accepted
}

func (t *deduplicator) getIdentity(o *Object) identity {
	return o.getIdentity(t.fleet.Settings.Namespace)
}

func clearNamespace(id identity) identity {
	id.Namespace = ""
	return id
}

func (t *deduplicator) filterCommitted(o *Object) *Object {
	id := t.getIdentity(o)
	if slices.ContainsFunc(t.rendered[id], isOverriding) {
		return nil
	}
	t.committed[id] = append(t.committed[id], o)
	if o.Namespace == "" {
		t.withoutNamespace[clearNamespace(id)] = append(t.withoutNamespace[clearNamespace(id)], o)
	}
	override := t.previousOverrides[o]
	if override == nil {
		return o
	}
	replaced := &Object{Manifest: override.Manifest, File: o.File, Line: o.Line, committedForm: o}
	replaced.Namespace = t.getIdentity(override).Namespace
	return replaced
}

func (t *deduplicator) filterRendered(o *Object) *Object {
	id := t.getIdentity(o)
	if IsApplicationOrSet(o.Manifest) {
		t.parents[id] = append(t.parents[id], o.Parent)
	}
	for _, committed := range slices.Concat(t.committed[id], t.withoutNamespace[clearNamespace(id)]) {
		if !o.Parent.readsFile(t.fleet.Repository, committed.File) {
			continue
		}
		if t.renderedBy[committed] == nil {
			t.renderedBy[committed] = o.Parent
			if !hasSameContent(o, committed) || id != t.getIdentity(committed) {
				t.overrides[committed] = o
			}
		}
		return nil
	}
	isCycle := o.Kind == kindApplication && o.Parent.descendsFrom(id.Name, false)
	isKnown := slices.ContainsFunc(t.rendered[id], func(known *Object) bool {
		return hasSameContent(known, o) || isOverriding(known) && !isOverriding(o)
	})
	if len(t.committed[id]) > 0 || isCycle || isKnown {
		return nil
	}
	t.rendered[id] = append(t.rendered[id], o)
	return o
}

// isOverriding reports whether a rendered object came from --discover-kustomize.
func isOverriding(o *Object) bool {
	return o.Parent.Entry != nil && o.Parent.Entry.overrides
}

// linkParents sets the Parent of each committed Application that another Application renders.
func (t *deduplicator) linkParents() {
	for _, app := range t.fleet.Applications {
		parent := t.renderedBy[app.Declaration.asCommitted()]
		if parent == nil || parent.descendsFrom(app.Name, app.IsWardn()) {
			continue
		}
		app.Parent = parent
		if parent.Entry == nil {
			app.Origin.Parent = parent.Name
		}
	}
}
