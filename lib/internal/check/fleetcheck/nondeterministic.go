package fleetcheck

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

const lookupFunction = "lookup"

// CheckDeterminism reports fields that would differ between two renders by Argo CD.
// If a chart calls a nondeterministic function, it renders again with another seed and
// compares the output, because the generated values may be encoded, hashed, masked or unused.
func CheckDeterminism(ctx context.Context, s check.Subject) (findings []fleet.Diagnostic) {
	if !s.IsRendered {
		return nil
	}
	first := s.Fleet.Render(ctx, s.Application)
	calledFunctions := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(first.NondeterministicCalls))), func(name string) bool { return name == lookupFunction })
	var changes []manifestChange
	if len(calledFunctions) > 0 {
		changes = findChanges(first.Manifests, s.Fleet.RenderWithAlternateSeed(ctx, s.Application, first).Manifests)
	}
	// Argo CD does not diff hooks.
	changes = slices.DeleteFunc(changes, func(c manifestChange) bool { return syncoptions.GetRole(c.before) != syncoptions.Managed })
	if len(changes) == 0 {
		if slices.Contains(first.NondeterministicCalls, lookupFunction) {
			findings = append(findings, fleet.CodeLookup.Newf("a chart calls lookup, which finds nothing under Argo CD"))
		}
		return findings
	}

	cause := "the chart calls " + strings.Join(calledFunctions, ", ")
	if slices.Contains(first.NondeterministicCalls, lookupFunction) {
		cause += ", and lookup finds nothing under Argo CD"
	}
	rules, _ := diffrules.ComputeRules(s.Resource, s.Fleet.Settings, s.Manifests)
	var filter ignore.Filter
	for _, c := range changes {
		id, isDeployed := findFinalIdentity(c.before, s.Manifests)
		if !isDeployed || slices.Contains(rules.Excluded, id) {
			continue
		}
		if fields := c.listChangedFields(id, &filter, &fleet.Compare{Ignore: rules.Ignore}); len(fields) > 0 {
			findings = append(findings, fleet.CodeUnsteady.Newf("%s: each render changes %s (%s)", id, textutil.JoinTruncated(fields, maxListedNames), cause))
		}
	}
	return findings
}

// manifestChange is one resource in two renders. after is the zero value if the second render has no resource of that name.
type manifestChange struct{ before, after manifest.Manifest }

// findChanges returns the resources that differ between first and second. The result is empty if the second render failed.
func findChanges(first, second []manifest.Manifest) (changes []manifestChange) {
	beforeByID, afterByID := indexByIdentity(first), indexByIdentity(second)
	renamedKinds := map[schema.GroupKind]bool{}
	for id, m := range afterByID {
		if _, found := beforeByID[id]; !found {
			renamedKinds[m.GroupKind()] = true
		}
	}
	for _, m := range first {
		id := diffrules.Identify(m)
		before, isUnprocessed := beforeByID[id]
		delete(beforeByID, id)
		// A resource that is missing from second and was not renamed came from a crds directory.
		if after, found := afterByID[id]; isUnprocessed && (found || renamedKinds[m.GroupKind()]) && !bytes.Equal(before.JSON, after.JSON) {
			changes = append(changes, manifestChange{before, after})
		}
	}
	return changes
}

func indexByIdentity(manifests []manifest.Manifest) map[fleet.Resource]manifest.Manifest {
	byID := make(map[fleet.Resource]manifest.Manifest, len(manifests))
	for _, m := range manifests {
		byID[diffrules.Identify(m)] = m
	}
	return byID
}

// findFinalIdentity returns the identity of the element of final that is raw with its namespace resolved.
func findFinalIdentity(raw manifest.Manifest, final []manifest.Manifest) (id fleet.Resource, found bool) {
	for _, m := range final {
		if m.GroupKind() == raw.GroupKind() && m.Name == raw.Name && (m.Namespace == raw.Namespace || m.Namespace == "" || raw.Namespace == "") {
			return diffrules.Identify(m), true
		}
	}
	return id, false
}

// listChangedFields returns the field paths that differ after rules are applied.
func (c manifestChange) listChangedFields(id fleet.Resource, filter *ignore.Filter, rules *fleet.Compare) []string {
	if c.after.JSON == nil {
		return []string{"metadata.name"}
	}
	before, after := normalizeForComparison(c.before), normalizeForComparison(c.after)
	filter.Apply(id, ignore.ResourceVersion{Object: before, Rules: rules}, ignore.ResourceVersion{Object: after, Rules: rules}, fleet.Policy{ShowIgnoredFields: true})
	return listDifferingPaths(before, after, "")
}

// normalizeForComparison merges a Secret's stringData into data, as NormalizeSecret in gitops-engine does
// before ignore rules apply. It calls mask.Source for the merge, because m may not be masked yet.
func normalizeForComparison(m manifest.Manifest) *object.Node {
	root, _ := object.Parse(mask.Source([]manifest.Manifest{m}).Manifests[0].JSON) // A manifest is always valid JSON.
	return root
}

func listDifferingPaths(before, after *object.Node, path string) (paths []string) {
	switch {
	case object.Equal(before, after):
	case before.Is(object.Map) && after.Is(object.Map):
		object.VisitFields(before, after, func(_ string, a, b *object.Node) {
			paths = append(paths, listDifferingPaths(a, b, path+before.FormatPathSegment(cmp.Or(a, b), 0))...)
		})
	case before.Is(object.List) && after.Is(object.List) && len(before.Items) == len(after.Items):
		for i, item := range before.Items {
			paths = append(paths, listDifferingPaths(item, after.Items[i], path+before.FormatPathSegment(item, i))...)
		}
	default:
		paths = append(paths, strings.TrimPrefix(path, "."))
	}
	return paths
}
