package source

import (
	"errors"
	"path"
	"path/filepath"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// OpenRevision returns the repository at ref, resolved in the local checkout.
func (s *Version) OpenRevision(ref string) (*tree.Snapshot, error) {
	if s.location.git == nil {
		return nil, errors.New("the directory is not in a Git repository")
	}
	revision, err := s.location.git.Resolve(ref)
	if err != nil {
		return nil, err
	}
	return s.location.openCommit(revision.Commit)
}

// ResolveHostPath returns the host path file relative to the checkout root. inside is also true for a path that only
// traverses the checkout, because the change under review can redirect a symlink there.
func (s *Version) ResolveHostPath(file string) (name string, inside bool) {
	loc, err := filepath.Abs(file)
	if err != nil || s.location.root == "" {
		return "", false
	}
	// The outermost match has followed none of the repository's own symlinks.
	for rest := "."; ; loc, rest = filepath.Dir(loc), path.Join(filepath.Base(loc), rest) {
		if relativePath, ok := makeRelative(s.location.root, resolveRealPath(loc)); ok {
			name, inside = path.Join(relativePath, rest), true
		}
		if loc == filepath.Dir(loc) {
			return name, inside
		}
	}
}

// ContainsFile reports whether the host path file is part of the working tree: tracked, or untracked and not ignored.
func (s *Version) ContainsFile(file string) bool {
	name, inside := s.ResolveHostPath(file)
	if !inside {
		return false
	}
	working, err := s.location.openWorkingTree()
	if err != nil {
		return true
	}
	loc, err := tree.Resolve(working, name)
	return err != nil || loc.Kind != tree.Absent || len(loc.Links) > 0
}
