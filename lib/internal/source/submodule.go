package source

import (
	"os"
	"path/filepath"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// IsSubmoduleCheckedOut reports whether the submodule at name, a path in s.Snapshot, is checked out in the
// directory of either side. Both sides give the same result.
func (s *Version) IsSubmoduleCheckedOut(name string) bool {
	relative, _ := makeRelative(filepath.FromSlash(s.Dir), filepath.FromSlash(name))
	for _, loc := range s.store.locations {
		if _, err := os.Lstat(filepath.Join(loc.hostPath(), relative, ".git")); err == nil {
			return true
		}
	}
	return false
}

// getBaselineCommit returns the tree of the baseline if that is a commit of git, and an empty tree otherwise.
func (s *store) getBaselineCommit(git *gitdir.Repository) tree.Tree {
	if baseline := s.baselineCommit.Load(); baseline != nil && s.locations[0].git == git {
		return baseline
	}
	return tree.NewMemory(nil, nil)
}
