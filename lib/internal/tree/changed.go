package tree

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
)

// ListChanged returns the files and symlinks that differ between two trees, sorted.
// Directories and submodules with one Git id are not opened. A submodule that differs
// and cannot be read is given by its own name.
func ListChanged(a, b Tree) ([]string, error) {
	var names []string
	err := compareNodes(".", node{dir: getRootNode(a)}, node{dir: getRootNode(b)}, &names)
	slices.Sort(names)
	return slices.Compact(names), err
}

// compareNodes appends the paths at or below name that differ between a and b. Either node may be zero.
func compareNodes(name string, a, b node, names *[]string) error {
	if a.file != nil || b.file != nil {
		same, err := isSameFile(a, b)
		if errors.Is(err, gitdir.ErrTooLarge) {
			same = false // A file that is too large to hash counts as changed.
		} else if err != nil {
			return wrapReadError(name, err)
		}
		if !same {
			*names = append(*names, name)
		}
	}
	if a.dir != nil && b.dir != nil && (a.dir == b.dir || a.dir.id != Digest{} && a.dir.id == b.dir.id) {
		return nil
	}
	var sides [2][]node
	for i, f := range []*dirNode{a.dir, b.dir} {
		if f == nil {
			continue
		}
		var err error
		if sides[i], err = f.list(); err != nil {
			if !f.submodule {
				return err
			}
			*names = append(*names, name)
			return nil
		}
	}
	for left, right := sides[0], sides[1]; len(left)+len(right) > 0; {
		var a, b node
		order := len(right) - len(left)
		if len(left) > 0 && len(right) > 0 {
			order = strings.Compare(left[0].Name, right[0].Name)
		}
		var base string
		if order <= 0 {
			a, base, left = left[0], left[0].Name, left[1:]
		}
		if order >= 0 {
			b, base, right = right[0], right[0].Name, right[1:]
		}
		if err := compareNodes(path.Join(name, base), a, b, names); err != nil {
			return err
		}
	}
	return nil
}

func isSameFile(a, b node) (bool, error) {
	if a.Kind != b.Kind {
		return false, nil
	}
	left, err := a.file.digest()
	if err != nil {
		return false, err
	}
	right, err := b.file.digest()
	return left == right, err
}
