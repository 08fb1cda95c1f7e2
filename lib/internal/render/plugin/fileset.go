package plugin

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// fileSet is the set of files that a plugin can read.
type fileSet struct {
	// digest covers the names and the content.
	digest string
	tree   tree.Tree
	files  []string
	// links maps each symlink to its target, relative to the root. Symlinks that point outside the tree are omitted.
	links map[string]string
}

type fileSetKey struct {
	snapshot *tree.Snapshot
	roots    string
}

// listFiles returns the files at or below roots, including the targets of symlinks.
func (r *Registry) listFiles(snapshot *tree.Snapshot, roots ...string) (*fileSet, error) {
	return r.fileSets.Do(fileSetKey{snapshot, strings.Join(roots, "\x00")}, func() (*fileSet, error) {
		l := &fileSet{tree: snapshot, links: map[string]string{}}
		seen := map[string]bool{}
		for _, root := range roots {
			if err := l.addPath(root, seen); err != nil {
				return nil, err
			}
		}
		h := sha256.New()
		for _, name := range l.files {
			digest, err := snapshot.Digest(name)
			if err != nil {
				return nil, err
			}
			_, _ = fmt.Fprintf(h, "%q %s\n", name, digest)
		}
		_, _ = fmt.Fprintf(h, "%q", l.links)
		l.digest = hex.EncodeToString(h.Sum(nil))
		return l, nil
	})
}

// addPath adds the target of name recursively, and the symlinks traversed to resolve it.
func (l *fileSet) addPath(name string, seen map[string]bool) error {
	resolved, err := tree.Resolve(l.tree, name)
	if errors.Is(err, tree.ErrOutside) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, link := range resolved.Links {
		if target, err := tree.Resolve(l.tree, link); err == nil {
			l.links[link] = target.Name
		}
	}
	add := func(name string, kind tree.Kind) error {
		// Git would read configuration from a committed .git directory, and that can specify executables.
		if seen[name] || strings.Contains(strings.ToLower("/"+name+"/"), "/.git/") {
			return fs.SkipDir
		}
		seen[name] = true
		switch kind {
		case tree.File:
			l.files = append(l.files, name)
		case tree.Symlink:
			return l.addPath(name, seen)
		}
		return nil
	}
	if add(resolved.Name, resolved.Kind) == nil && resolved.Kind == tree.Dir {
		return tree.Walk(l.tree, resolved.Name, add)
	}
	return nil
}

// copyTo copies the files into an empty directory. As in a sidecar, none is executable.
func (l *fileSet) copyTo(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range l.files {
		content, err := l.tree.ReadFile(name)
		if err == nil {
			err = root.MkdirAll(path.Dir(name), 0o755)
		}
		if err == nil {
			err = root.WriteFile(name, content, 0o644)
		}
		if err != nil {
			return err
		}
	}
	for name, target := range l.links {
		relative, err := filepath.Rel(path.Dir(name), target)
		if err == nil {
			err = root.MkdirAll(path.Dir(name), 0o755)
		}
		if err == nil {
			err = root.Symlink(relative, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
