package report

import (
	"slices"
	"strings"
)

// fragment is a node of a document that can omit trailing parts to fit a size limit.
type fragment struct {
	prefix, suffix string
	parts          []*fragment
	// formatOmitted returns the notice for n omitted parts, which is written before suffix.
	formatOmitted func(n int) string
	// size is the full length in bytes, and minSize the smallest budget with which the fragment is written.
	size, minSize int
	// weight is the fragment's share of the remaining budget, relative to its siblings.
	weight int
}

// minContentBytes is the minimum number of bytes of its parts that a truncated fragment shows.
const minContentBytes = 400

func newLeaf(text string) *fragment {
	return &fragment{prefix: text, size: len(text), minSize: len(text), weight: 1}
}

func newBranch(opening, closing string, omitted func(int) string, parts ...*fragment) *fragment {
	p := &fragment{prefix: opening, suffix: closing, parts: parts, formatOmitted: omitted, size: len(opening) + len(closing), weight: 1}
	minContent := minContentBytes
	for i, part := range parts {
		if p.size += part.size; i == 0 {
			minContent = max(minContent, part.minSize)
		}
	}
	p.minSize = min(p.size, p.computeOverhead()+minContent)
	return p
}

// computeOverhead returns the maximum number of bytes that the fragment writes in addition to its parts.
func (p *fragment) computeOverhead() int {
	return len(p.prefix) + len(p.suffix) + len(p.formatOmitted(len(p.parts)))
}

// write writes at most budget bytes. It keeps as many leading parts as fit at their minSize, and distributes the
// remaining budget among them by weight.
func (p *fragment) write(out *strings.Builder, budget int) {
	if p.size <= budget {
		out.WriteString(p.prefix)
		for _, part := range p.parts {
			part.write(out, part.size)
		}
		out.WriteString(p.suffix)
		return
	}
	if p.formatOmitted == nil || budget < p.computeOverhead() {
		return
	}
	remaining, kept, weights := budget-p.computeOverhead(), 0, 0
	for ; kept < len(p.parts) && p.parts[kept].minSize <= remaining; kept++ {
		remaining, weights = remaining-p.parts[kept].minSize, weights+p.parts[kept].weight
	}
	byDemand := slices.Clone(p.parts[:kept])
	slices.SortStableFunc(byDemand, func(a, b *fragment) int { return (a.size-a.minSize)/a.weight - (b.size-b.minSize)/b.weight })
	shares := make(map[*fragment]int, kept)
	for _, part := range byDemand {
		extra := min(part.size-part.minSize, remaining*part.weight/weights)
		shares[part], remaining, weights = part.minSize+extra, remaining-extra, weights-part.weight
	}

	out.WriteString(p.prefix)
	for _, part := range p.parts[:kept] {
		part.write(out, shares[part])
	}
	if kept < len(p.parts) {
		out.WriteString(p.formatOmitted(len(p.parts) - kept))
	}
	out.WriteString(p.suffix)
}
