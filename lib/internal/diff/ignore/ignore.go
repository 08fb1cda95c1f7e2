// Package ignore removes ignored fields from two versions of a resource. An Argo CD rule hides a field only if
// both sides ignore it, so a change cannot add a rule that hides it.
package ignore

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Each side's rules mark the fields that they hide, in both versions.
const (
	markedByOld uint8 = 1 << iota
	markedByNew
	markedByBoth = markedByOld | markedByNew
)

// ResourceVersion is one version of a resource, and its Application's rules. Object is nil if the resource is absent.
type ResourceVersion struct {
	Object *object.Node
	// Rules may be nil.
	Rules *fleet.Compare
	// IsSelected, which may be nil, reports whether a selector of the Application matches on a label.
	IsSelected func(label string) bool
}

// Filter applies rules. The zero Filter is ready, and safe for concurrent use.
type Filter struct{ programs jqCache }

// Apply edits both objects in place. It returns the paths of the changed fields that it hid.
func (f *Filter) Apply(id fleet.Resource, before, after ResourceVersion, policy fleet.Policy) (hidden []string, findings []fleet.Diagnostic) {
	modified := before.Object != nil && after.Object != nil
	before.Rules, after.Rules = cmp.Or(before.Rules, &fleet.Compare{}), cmp.Or(after.Rules, &fleet.Compare{})
	if modified {
		hidden = applyForms(id, before, after)
		for _, side := range []struct {
			ResourceVersion
			mark uint8
		}{{before, markedByOld}, {after, markedByNew}} {
			for _, rule := range slices.Concat(side.Rules.Ignore, parseAnnotationRules(side.Object)) {
				if rule.Matches(id) {
					findings = append(findings, f.markRule(rule, before.Object, after.Object, side.mark)...)
				}
			}
		}
	}

	removed := [2]map[string]*object.Node{{}, {}}
	for i, root := range []*object.Node{before.Object, after.Object} {
		if root != nil {
			markPolicy(root, policy, modified, func(label string) bool {
				return before.IsSelected != nil && before.IsSelected(label) || after.IsSelected != nil && after.IsSelected(label)
			})
			removeMarked(root, 0, nil, removed[i])
		}
	}
	allRemoved := maps.Clone(removed[0])
	maps.Copy(allRemoved, removed[1])
	for path := range allRemoved {
		if !object.Equal(removed[0][path], removed[1][path]) {
			hidden = append(hidden, path)
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden), findings
}

// ApplyRules edits both objects in place as Argo CD does when it compares live with target under rules. The canonical
// form of live is in liveRules. It returns the paths of the changed fields that it removed.
func (f *Filter) ApplyRules(id fleet.Resource, live, target *object.Node, rules, liveRules fleet.Compare) []string {
	liveRules.Ignore = rules.Ignore
	// Apply reports the same findings when it computes the diff.
	hidden, _ := f.Apply(id, ResourceVersion{Object: live, Rules: &liveRules}, ResourceVersion{Object: target, Rules: &rules}, fleet.Policy{ShowIgnoredFields: true})
	return hidden
}

func (f *Filter) markRule(rule fleet.IgnoreRule, before, after *object.Node, mark uint8) (findings []fleet.Diagnostic) {
	for _, root := range []*object.Node{before, after} {
		for _, pointer := range rule.JSONPointers {
			if n := resolvePointer(root, pointer, mark); n != nil && n != root {
				n.Marks |= mark
			}
		}
	}
	for _, expression := range rule.JQPathExpressions {
		if err := f.programs.markSelected(expression, mark, before, after); err != nil {
			findings = append(findings, fleet.CodeCompareJQ.Newf("jqPathExpressions %q: %v", expression, err))
		}
	}
	if len(rule.ManagedFieldsManagers) > 0 && !markManaged(rule.ManagedFieldsManagers, before, after, mark) {
		findings = append(findings, fleet.CodeCompareManagers.Newf("managedFieldsManagers rules need live managedFields, so they hide nothing in this diff"))
	}
	return findings
}

// markPolicy marks the labels and annotations that policy.StripAttrs or the default rules ignore.
func markPolicy(root *object.Node, policy fleet.Policy, modified bool, isSelected func(label string) bool) {
	if n := root.Get("metadata", "creationTimestamp"); n != nil && modified {
		n.Marks = markedByBoth
	}
	defaults := modified && !policy.ShowIgnoredFields
	job := root.Get("spec", "jobTemplate")
	for _, owner := range []*object.Node{root, job, root.Get("spec", "template"), job.Get("spec", "template")} {
		for _, label := range owner.GetItems("metadata", "labels") {
			chartLabel := label.Key == "helm.sh/chart" || label.Key == "chart" || label.Key == "app.kubernetes.io/version"
			if defaults && chartLabel && !isSelected(label.Key) || slices.Contains(policy.StripAttrs, label.Key) {
				label.Marks = markedByBoth
			}
		}
		for _, annotation := range owner.GetItems("metadata", "annotations") {
			checksum := owner != root && owner != job && strings.HasPrefix(annotation.Key, "checksum/")
			if defaults && checksum || slices.Contains(policy.StripAttrs, annotation.Key) {
				annotation.Marks = markedByBoth
			}
		}
	}
}

type pathSegment struct {
	parent, item *object.Node
	index        int
}

// removeMarked moves the nodes that both sides marked from n to removed, keyed by path. A map entry that becomes
// empty is removed too, so that it equals a missing one.
func removeMarked(n *object.Node, inherited uint8, path []pathSegment, removed map[string]*object.Node) (emptied bool) {
	kept := n.Items[:0]
	for i, item := range n.Items {
		marks := inherited | item.Marks
		path = append(path, pathSegment{n, item, i})
		if marks == markedByBoth {
			var name strings.Builder
			for _, s := range path {
				name.WriteString(s.parent.FormatPathSegment(s.item, s.index))
			}
			removed[strings.TrimPrefix(name.String(), ".")] = item
		} else if !removeMarked(item, marks, path, removed) || n.Kind == object.List {
			kept = append(kept, item)
		}
		path = path[:len(path)-1]
	}
	emptied, n.Items = len(n.Items) > 0 && len(kept) == 0, kept
	return emptied
}

// IsKindSkipped reports whether the policy omits resources of this kind.
func IsKindSkipped(policy fleet.Policy, id fleet.Resource) bool {
	return policy.SkipCRDs && IsCRD(id) || policy.SkipSecrets && id.Group == "" && id.Kind == "Secret" ||
		slices.ContainsFunc(policy.SkipKinds, func(kind string) bool {
			return strings.EqualFold(kind, id.Kind) || strings.EqualFold(kind, id.Kind+"."+id.Group) || strings.EqualFold(kind, id.Group+"/"+id.Kind)
		})
}

// IsCRD reports whether a resource is a CustomResourceDefinition.
func IsCRD(id fleet.Resource) bool {
	return id.Group == "apiextensions.k8s.io" && id.Kind == "CustomResourceDefinition"
}
