package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
)

// Objects is a Git object database that is safe for concurrent use.
type Objects interface {
	// Object returns the content of an object, which must have the given type.
	Object(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error)
}

// Submodules opens the submodule at path. The URL is as .gitmodules has it, so
// it may be relative. It is called when a name inside the submodule is first needed.
type Submodules = func(path, url string, commit plumbing.Hash) (Tree, error)

// OpenCommit returns the lazily read checkout of commit. The error for a missing object does not match [io/fs.ErrNotExist]. The tree
// serializes its own access to objects, which must not be shared. If submodule is nil, submodules are omitted.
func OpenCommit(objects storer.EncodedObjectStorer, commit plumbing.Hash, submodule Submodules) (Tree, error) {
	return OpenSharedCommit(&lockedStorer{objects: objects}, commit, submodule)
}

// OpenSharedCommit is [OpenCommit] for an object database that is safe for concurrent use.
func OpenSharedCommit(objects Objects, commit plumbing.Hash, submodule Submodules) (Tree, error) {
	content, err := objects.Object(plumbing.CommitObject, commit)
	if err != nil {
		return nil, err
	}
	line, _, _ := bytes.Cut(content, []byte("\n"))
	id, ok := strings.CutPrefix(string(line), "tree ")
	if !ok || !plumbing.IsHash(id) {
		return nil, fmt.Errorf("commit %s is corrupt", commit)
	}
	r := &repository{objects: objects, submodule: submodule}
	return r.setRoot(r.newGitDirNode(".", plumbing.NewHash(id))), nil
}

type lockedStorer struct {
	mu      sync.Mutex
	objects storer.EncodedObjectStorer
}

func (l *lockedStorer) Object(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	object, err := l.objects.EncodedObject(kind, id)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", kind, id, err)
	}
	if object.Size() > gitdir.MaxObjectBytes {
		return nil, gitdir.ErrTooLarge
	}
	r, err := object.Reader()
	if err != nil {
		return nil, err
	}
	content := make([]byte, object.Size())
	_, err = io.ReadFull(r, content)
	return content, errors.Join(err, r.Close())
}

// repository makes the nodes that come from Git objects.
type repository struct {
	objects   Objects
	submodule Submodules
	// modules returns the URLs of the submodules, by path.
	modules func() (map[string]string, error)
}

// setRoot returns the directory blobs with checkout conversions, and reads .gitmodules from it.
func (r *repository) setRoot(blobs *dirNode) *dirNode {
	root := checkoutRules{}.apply(blobs)
	r.modules = sync.OnceValues(func() (map[string]string, error) {
		modules, err := ReadModules(root)
		urls := map[string]string{}
		for _, module := range modules {
			urls[module.Path] = module.URL
		}
		return urls, err
	})
	return root
}

func (r *repository) newGitDirNode(dir string, id plumbing.Hash) *dirNode {
	return &dirNode{name: dir, id: Digest(id), load: func() ([]node, error) {
		if strings.Count(dir, "/") > maxDepth {
			return nil, fmt.Errorf("is more than %d directories deep", maxDepth)
		}
		var nodes []node
		err := r.readTree(id, func(base string, mode filemode.FileMode, id plumbing.Hash) {
			if n := r.newGitNode(dir, base, mode, id); n.Kind != Absent {
				nodes = append(nodes, n)
			}
		})
		return nodes, err
	}}
}

// readTree visits the entries of a Git tree, in Git's order.
func (r *repository) readTree(id plumbing.Hash, visit func(base string, mode filemode.FileMode, id plumbing.Hash)) error {
	content, err := r.objects.Object(plumbing.TreeObject, id)
	for rest := string(content); rest != ""; {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		octal, base, _ := strings.Cut(head, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		var child plumbing.Hash
		if err != nil || len(rest) < len(child) || base == "" || base == "." || base == ".." || strings.Contains(base, "/") {
			return fmt.Errorf("the Git tree %s is corrupt", id)
		}
		rest = rest[copy(child[:], rest):]
		visit(base, filemode.FileMode(mode), child)
	}
	return err
}

// newGitNode returns the zero node for an entry that is omitted.
func (r *repository) newGitNode(dir, base string, mode filemode.FileMode, id plumbing.Hash) node {
	switch mode {
	case filemode.Dir:
		return node{Entry: Entry{base, Dir}, dir: r.newGitDirNode(path.Join(dir, base), id)}
	case filemode.Submodule:
		if r.submodule == nil {
			return node{}
		}
		return node{Entry: Entry{base, Dir}, dir: r.newSubmoduleNode(path.Join(dir, base), id)}
	case filemode.Symlink:
		return node{Entry: Entry{base, Symlink}, file: &blob{r.objects, id}}
	default:
		return node{Entry: Entry{base, File}, file: &blob{r.objects, id}}
	}
}

type blob struct {
	objects Objects
	id      plumbing.Hash
}

func (b *blob) read() ([]byte, error)   { return b.objects.Object(plumbing.BlobObject, b.id) }
func (b *blob) digest() (Digest, error) { return Digest(b.id), nil }
