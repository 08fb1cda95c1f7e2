package render

import (
	"fmt"
	"path"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

type symlinkCheckKey struct{}

// checkSymlinks mirrors Argo CD's CheckOutOfBoundsSymlinks: it returns an error if the target of any symlink in view is absolute or
// leaves the root. It runs once for each snapshot, and does not open submodules.
func checkSymlinks(view input.View) error {
	_, err := input.ComputeShared(view, symlinkCheckKey{}, func(view input.View) (struct{}, error) {
		return struct{}{}, tree.Walk(view.Snapshot, ".", func(name string, kind tree.Kind) error {
			if kind == tree.Dir {
				return tree.SkipSubmodule(view.Snapshot, name)
			}
			if kind != tree.Symlink {
				return nil
			}
			target, err := view.Snapshot.ReadFile(name)
			if err != nil || !isEscaping(name, string(target)) {
				return err
			}
			// Only the rejected symlink is recorded as an input.
			if _, _, err := view.ReadLink(name); err != nil {
				return err
			}
			return fmt.Errorf("the symlink %s leads outside the repository, so Argo CD rejects all of its sources: remove it, or set reposerver.allow.oob.symlinks", name)
		})
	})
	return err
}

func isEscaping(name, target string) bool {
	return path.IsAbs(target) || strings.HasPrefix(path.Join(path.Dir(name), target)+"/", "../")
}
