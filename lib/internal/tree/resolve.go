package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// ErrOutside reports a name or a symlink that leads out of its tree.
var ErrOutside = errors.New("leads outside the repository")

// maxLinks limits the symlinks followed for one name, so that a cycle ends.
const maxLinks = 40

// IsWithin reports whether name is below dir, going by the names alone. Both are clean.
func IsWithin(dir, name string) bool {
	return dir == "." || strings.HasPrefix(name, dir+"/")
}

// Lstat returns the kind of name without following symlinks.
func Lstat(t Tree, name string) (Kind, error) {
	if name == "." {
		return Dir, nil
	}
	entries, err := t.ReadDir(path.Dir(name))
	if errors.Is(err, fs.ErrNotExist) {
		return Absent, nil
	}
	if err != nil {
		return Absent, err
	}
	i, found := slices.BinarySearchFunc(entries, path.Base(name), func(e Entry, base string) int {
		return strings.Compare(e.Name, base)
	})
	if !found {
		return Absent, nil
	}
	return entries[i].Kind, nil
}

// Resolved is the result of resolving the symlinks in a path.
type Resolved struct {
	// Name is the resolved path, without symlinks. It is set even if Kind is Absent.
	Name string
	// Kind is Absent, File or Dir.
	Kind Kind
	// Links are the symlinks that were followed.
	Links []string
}

// Resolve follows the symlinks and ".." elements in name, as the operating
// system would. It fails with [ErrOutside] where they leave the tree.
func Resolve(t Tree, name string) (Resolved, error) {
	resolved := Resolved{Name: ".", Kind: Dir}
	for rest := name; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		if element == "" || element == "." {
			continue
		}
		next := path.Join(resolved.Name, element)
		if next == ".." {
			return resolved, fmt.Errorf("%s %w", name, ErrOutside)
		}
		kind := Absent
		if resolved.Kind == Dir {
			var err error
			if kind, err = Lstat(t, next); err != nil {
				return resolved, err
			}
		}
		if kind != Symlink {
			resolved.Name, resolved.Kind = next, kind
			continue
		}
		if resolved.Links = append(resolved.Links, next); len(resolved.Links) > maxLinks {
			return resolved, fmt.Errorf("%s: too many levels of symbolic links", name)
		}
		target, err := t.ReadFile(next)
		if err != nil {
			return resolved, err
		}
		if path.IsAbs(string(target)) {
			return resolved, fmt.Errorf("symlink %s %w", next, ErrOutside)
		}
		rest = string(target) + "/" + rest
	}
	return resolved, nil
}

// Walk calls visit for everything below dir, in order, a directory before its
// content. Visit returns [fs.SkipDir] to skip a directory.
func Walk(t Tree, dir string, visit func(name string, kind Kind) error) error {
	entries, err := t.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		err := visit(name, entry.Kind)
		if err == nil && entry.Kind == Dir {
			err = Walk(t, name, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}
