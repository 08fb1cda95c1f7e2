// Package references finds the references between resources that a change breaks.
// A reference to something that the baseline did not have either is not reported,
// since the cluster may get it from elsewhere.
package references

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Resource is a manifest and its owner.
type Resource struct {
	manifest.Manifest
	// Application is the index of the Application that deploys it, in the caller's own list.
	Application int
}

// Change is what a change does to one cluster.
type Change struct {
	// Before and After are the resources of the changed Applications.
	Before, After []Resource
	// ListUnchanged returns the resources of all other Applications. It is costly, and should cache its result.
	ListUnchanged func() []Resource
}

// Broken is a resource of the new side, and a description of the reference that no longer resolves.
type Broken struct {
	Resource
	Message string
}

// FindBroken returns the references that resolved before the change and do not resolve after it.
func (c Change) FindBroken() []Broken {
	removed, added := subtract(c.Before, c.After), subtract(c.After, c.Before)
	return append(c.findMissingTargets(removed, added), c.findEmptyServices(removed, added)...)
}

// subtract returns the elements of a whose manifest is not in b.
func subtract(a, b []Resource) []Resource {
	byName := map[string][][]byte{}
	for _, r := range b {
		byName[r.Name] = append(byName[r.Name], r.JSON)
	}
	return slices.DeleteFunc(slices.Clone(a), func(r Resource) bool {
		return slices.ContainsFunc(byName[r.Name], func(text []byte) bool { return bytes.Equal(text, r.JSON) })
	})
}

func (c Change) findMissingTargets(removed, added []Resource) (broken []Broken) {
	missing := map[target]bool{}
	for _, r := range removed {
		for _, t := range listTargets(r.Manifest) {
			missing[t] = true
		}
	}
	if deleteProvided(missing, added); len(missing) == 0 {
		return nil
	}
	resources := c.After
	// A generated name changes with every edit, and is unknown to other Applications.
	if slices.ContainsFunc(slices.Collect(maps.Keys(missing)), func(t target) bool { return !t.hasGeneratedName() }) {
		resources = slices.Concat(resources, c.ListUnchanged())
	}
	names := map[string]bool{}
	for t := range missing {
		names[t.name] = true
	}
	resources = slices.DeleteFunc(slices.Clone(resources), func(r Resource) bool { return r.IsCRD() || !mentionsAny(r.JSON, names) })
	deleteProvided(missing, resources)
	for _, r := range resources {
		reported := map[target]bool{}
		for _, t := range listRequirements(r.Manifest) {
			if missing[t.withoutKey()] {
				t = t.withoutKey()
			}
			if missing[t] && !reported[t] {
				reported[t], broken = true, append(broken, Broken{r, fmt.Sprintf("needs %s, which the change removes", t)})
			}
		}
	}
	return broken
}

func mentionsAny(text []byte, names map[string]bool) bool {
	for name := range names {
		if bytes.Contains(text, []byte(`"`+name+`"`)) {
			return true
		}
	}
	return false
}

// deleteProvided deletes from missing the targets that resources provide.
func deleteProvided(missing map[target]bool, resources []Resource) {
	for _, r := range resources {
		for _, t := range listTargets(r.Manifest) {
			delete(missing, t)
		}
		if secret, isGenerated := getGeneratedSecret(r.Manifest); isGenerated {
			maps.DeleteFunc(missing, func(t target, _ bool) bool { return t.withoutKey() == secret })
		}
	}
}

// findEmptyServices returns the Services that selected a pod before the change, and select none after it.
func (c Change) findEmptyServices(removed, added []Resource) (broken []Broken) {
	oldServices, newPods := indexServices(removed), listPods(added)
	losesPods := slices.ContainsFunc(listPods(removed), func(old pod) bool { return !slices.ContainsFunc(newPods, old.equals) })
	changesSelector := false
	for name, service := range indexServices(added) {
		old, existed := oldServices[name]
		changesSelector = changesSelector || existed && !maps.Equal(old.selector, service.selector)
	}
	if !losesPods && !changesSelector {
		return nil
	}
	unchanged := c.ListUnchanged()
	before, after, unchangedPods := indexServices(slices.Concat(c.Before, unchanged)), indexServices(slices.Concat(c.After, unchanged)), listPods(unchanged)
	podsBefore, podsAfter := append(listPods(c.Before), unchangedPods...), append(listPods(c.After), unchangedPods...)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		service := after[name]
		if old, existed := before[name]; existed && slices.ContainsFunc(podsBefore, old.selects) && !slices.ContainsFunc(podsAfter, service.selects) {
			broken = append(broken, Broken{service.Resource, fmt.Sprintf("selects %s, which no pod template matches after the change", labels.Set(service.selector))})
		}
	}
	return broken
}
