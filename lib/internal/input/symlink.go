package input

import (
	"path"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// ReadLink returns the target of name, or false if its last element is not a symlink. Like readlink(2), it follows the symlinks in
// the other elements.
func (v View) ReadLink(name string) (target string, isSymlink bool, err error) {
	parent, err := v.resolve(path.Dir(name))
	if err != nil || parent.Kind != tree.Dir {
		return "", false, err
	}
	name = path.Join(parent.Name, path.Base(name))
	if kind, err := tree.Lstat(v.Snapshot, name); err != nil || kind != tree.Symlink {
		return "", false, err
	}
	content, err := v.Snapshot.ReadFile(name)
	if err != nil {
		return "", false, err
	}
	v.record(name, tree.Symlink, tree.Sum(content))
	return string(content), true, nil
}
