package gitdir

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// ListBranches returns the full names of the local branches, sorted.
func (r *Repository) ListBranches() ([]string, error) {
	const branchPrefix = "refs/heads"
	packed, err := r.packedRefs()
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(strings.Fields(packed), func(word string) bool { return !strings.HasPrefix(word, branchPrefix+"/") })
	err = fs.WalkDir(os.DirFS(r.commonDir), branchPrefix, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
