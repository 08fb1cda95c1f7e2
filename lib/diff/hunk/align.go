package hunk

import (
	"hash/maphash"
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// itemMatch contains the index of a list item on each side, or -1 where the item is absent.
type itemMatch struct{ before, after int }

// alignItems pairs the items of two lists by name, or by content if they have no name. It pairs the remaining items by position.
func alignItems(before, after []*object.Node) []itemMatch {
	if len(before) == 1 && len(after) == 1 {
		return []itemMatch{{0, 0}}
	}
	seed := maphash.MakeSeed()
	var matches []itemMatch
	i, j := 0, 0
	keep := func(until int) {
		for ; i < until; i, j = i+1, j+1 {
			matches = append(matches, itemMatch{i, j})
		}
	}
	for _, d := range findDifferences(computeItemKeys(before, seed), computeItemKeys(after, seed)) {
		keep(d.Start)
		single := d.End-i == 1 && d.ReplEnd-j == 1
		for i < d.End && j < d.ReplEnd && (single || isUnnamedMap(before[i]) && isUnnamedMap(after[j])) {
			keep(i + 1)
		}
		for ; i < d.End; i++ {
			matches = append(matches, itemMatch{i, -1})
		}
		for ; j < d.ReplEnd; j++ {
			matches = append(matches, itemMatch{-1, j})
		}
	}
	keep(len(before))
	return matches
}

func isUnnamedMap(n *object.Node) bool { return n.Kind == object.Map && n.GetString("name") == "" }

// computeItemKeys returns a key for each item: its text, name or hash. Items with equal keys are still compared in full.
func computeItemKeys(items []*object.Node, seed maphash.Seed) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		if keys[i] = item.Text + item.GetString("name"); keys[i] == "" {
			var h maphash.Hash
			h.SetSeed(seed)
			hashNode(&h, item)
			keys[i] = strconv.FormatUint(h.Sum64(), 36)
		}
	}
	return keys
}

func hashNode(h *maphash.Hash, n *object.Node) {
	_, _ = h.WriteString(n.Key)
	_ = h.WriteByte(byte(n.Kind))
	_, _ = h.WriteString(n.Text)
	for _, item := range n.Items {
		hashNode(h, item)
	}
	_ = h.WriteByte('\n')
}

// findDifferences returns the ranges of a that b replaces, in order. lcs.DiffLines limits its search and returns
// the unsearched region as one range, so a long range is searched again until it stops splitting.
func findDifferences(a, b []string) []lcs.Diff {
	const longLength, maxDepth = 64, 256
	var all []lcs.Diff
	var search func(region lcs.Diff, depth int)
	search = func(region lcs.Diff, depth int) {
		for _, d := range lcs.DiffLines(a[region.Start:region.End], b[region.ReplStart:region.ReplEnd]) {
			d = lcs.Diff{Start: region.Start + d.Start, End: region.Start + d.End, ReplStart: region.ReplStart + d.ReplStart, ReplEnd: region.ReplStart + d.ReplEnd}
			if d != region && depth < maxDepth && min(d.End-d.Start, d.ReplEnd-d.ReplStart) > longLength {
				search(d, depth+1)
			} else {
				all = append(all, d)
			}
		}
	}
	search(lcs.Diff{End: len(a), ReplEnd: len(b)}, 0)
	return all
}
