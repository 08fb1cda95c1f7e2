package gitdir

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
)

// ErrNoMergeBase reports that two commits have no common ancestor in the local history.
var ErrNoMergeBase = errors.New("no common ancestor")

type commit struct {
	id      plumbing.Hash
	parents []plumbing.Hash
	// time is zero for a commit that a shallow clone is missing.
	time int64
}

// ReadParents returns the parent IDs of commit id, including those missing from a shallow clone.
func (o *Objects) ReadParents(id plumbing.Hash) ([]plumbing.Hash, error) {
	c, err := o.readCommit(id)
	return c.parents, err
}

func (o *Objects) readCommit(id plumbing.Hash) (*commit, error) {
	c := &commit{id: id}
	content, err := o.Object(plumbing.CommitObject, id)
	for line := range bytes.Lines(content) {
		switch key, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" ")); string(key) {
		case "parent":
			c.parents = append(c.parents, plumbing.NewHash(string(value)))
		case "committer":
			if dateFields := bytes.Fields(value[bytes.LastIndexByte(value, '>')+1:]); len(dateFields) > 0 {
				c.time, _ = strconv.ParseInt(string(dateFields[0]), 10, 64)
			}
			return c, nil
		}
	}
	return c, err
}

// FindMergeBase returns the newest best common ancestor of a and b, reading as little history as possible. In a
// shallow clone, the arguments and the result may be commits that are known only as parents.
func (o *Objects) FindMergeBase(a, b plumbing.Hash) (plumbing.Hash, error) {
	h := history{o, map[plumbing.Hash]*commit{}}
	candidates, err := h.findCommonAncestors(a, b)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	slices.SortStableFunc(candidates, func(a, b *commit) int { return cmp.Compare(b.time, a.time) })
	// With equal or skewed commit times, one candidate can be an ancestor of another.
next:
	for _, c := range candidates {
		for _, other := range candidates {
			if other == c {
				continue
			}
			shared, err := h.findCommonAncestors(c.id, other.id)
			if err != nil {
				return plumbing.ZeroHash, err
			}
			if slices.Contains(shared, c) {
				continue next
			}
		}
		return c.id, nil
	}
	return plumbing.ZeroHash, ErrNoMergeBase
}

type history struct {
	objects *Objects
	commits map[plumbing.Hash]*commit
}

// The flags that findCommonAncestors sets on a commit.
const (
	fromA = 1 << iota
	fromB
	// superseded marks the ancestors of a common ancestor.
	superseded
)

// findCommonAncestors traverses the history of a and b, newest first, and returns the merge base candidates.
func (h history) findCommonAncestors(a, b plumbing.Hash) ([]*commit, error) {
	flags := map[plumbing.Hash]int{}
	var queue, ancestors []*commit // The queue has its newest commit last.
	enqueue := func(id plumbing.Hash, newFlags int) error {
		if flags[id]&newFlags == newFlags {
			return nil
		}
		flags[id] |= newFlags
		c, known := h.commits[id]
		if !known {
			var err error
			if c, err = h.objects.readCommit(id); err != nil && !errors.Is(err, ErrObjectMissing) {
				return err
			}
			h.commits[id] = c
		}
		i, _ := slices.BinarySearchFunc(queue, c.time, func(c *commit, time int64) int { return cmp.Compare(c.time, time) })
		queue = slices.Insert(queue, i, c)
		return nil
	}
	if err := errors.Join(enqueue(a, fromA), enqueue(b, fromB)); err != nil {
		return nil, err
	}
	isSuperseded := func(c *commit) bool { return flags[c.id]&superseded != 0 }
	for slices.ContainsFunc(queue, func(c *commit) bool { return !isSuperseded(c) }) {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		newFlags := flags[c.id]
		if newFlags == fromA|fromB {
			if newFlags |= superseded; !slices.Contains(ancestors, c) {
				ancestors = append(ancestors, c)
			}
		}
		for _, parent := range c.parents {
			if err := enqueue(parent, newFlags); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(ancestors, isSuperseded), nil
}
