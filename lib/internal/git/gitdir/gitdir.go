// Package gitdir reads a local Git repository: its configuration, refs, index, objects
// and history. It never writes, and is safe for concurrent use.
//
// It replaces go-git's storage, which loads every pack index in full, is not safe
// for concurrent use, and rejects sparse and split indexes.
package gitdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// ErrNoRepository reports a directory that is not a Git repository.
var ErrNoRepository = errors.New("not a Git repository")

// Repository is an open Git directory.
type Repository struct {
	*Objects
	Config *Config
	// Root is the top of the working tree. It is empty for a bare repository.
	Root string

	// dir is the worktree's own Git directory, and commonDir the one that worktrees share.
	dir, commonDir string
	getenv         func(string) string
	packedRefs     func() (string, error)

	mu       sync.Mutex
	children []*Repository
}

// Find opens the repository that contains dir, an absolute path with no symlink in it.
func Find(dir string, getenv func(string) string) (*Repository, error) {
	for {
		r, err := Open(dir, getenv)
		parent := filepath.Dir(dir)
		if !errors.Is(err, ErrNoRepository) || parent == dir {
			return r, err
		}
		dir = parent
	}
}

// Open opens the repository whose working tree, or whose Git directory, is dir.
func Open(dir string, getenv func(string) string) (*Repository, error) {
	r := &Repository{Root: dir, dir: filepath.Join(dir, ".git"), getenv: getenv}
	if target, isLink := strings.CutPrefix(readFirstLine(r.dir), "gitdir: "); isLink {
		r.dir = resolvePath(dir, target)
	} else if readFirstLine(filepath.Join(r.dir, "HEAD")) == "" {
		r.Root, r.dir = "", dir
	}
	if readFirstLine(filepath.Join(r.dir, "HEAD")) == "" {
		return nil, ErrNoRepository
	}
	r.commonDir = resolvePath(r.dir, readFirstLine(filepath.Join(r.dir, "commondir")))
	objects := filepath.Join(r.commonDir, "objects")
	if _, err := os.Stat(objects); err != nil {
		return nil, ErrNoRepository
	}
	if err := r.readConfig(); err != nil {
		return nil, err
	}
	if format := r.Config.Get("extensions.objectformat"); format != "" && format != "sha1" {
		return nil, fmt.Errorf("the Git repository has %s object ids, and only sha1 can be read: export it with `git archive` and pass that directory", format)
	}
	if format := r.Config.Get("extensions.refstorage"); format != "" && format != "files" {
		return nil, fmt.Errorf("the Git repository keeps its refs as %s, which cannot be read: run `git refs migrate --ref-format=files`", format)
	}
	r.Objects = newObjects(objects)
	r.packedRefs = sync.OnceValues(func() (string, error) {
		content, err := readOptional(filepath.Join(r.commonDir, "packed-refs"))
		return string(content), err
	})
	return r, nil
}

// OpenCheckout opens the repository that is checked out at a path of the working tree. Closing r closes it.
func (r *Repository) OpenCheckout(name string) (*Repository, error) {
	if r.Root == "" || !filepath.IsLocal(name) {
		return nil, ErrNoRepository
	}
	child, err := r.openChild(filepath.Join(r.Root, name))
	if err == nil && child.Root == "" {
		return nil, ErrNoRepository
	}
	return child, err
}

// OpenModule opens the storage of the submodule that .gitmodules calls name. Closing r closes it.
func (r *Repository) OpenModule(name string) (*Repository, error) {
	if !filepath.IsLocal(name) {
		return nil, ErrNoRepository
	}
	child, err := r.openChild(filepath.Join(r.dir, "modules", name))
	if errors.Is(err, ErrNoRepository) && r.commonDir != r.dir {
		return r.openChild(filepath.Join(r.commonDir, "modules", name))
	}
	return child, err
}

func (r *Repository) openChild(dir string) (*Repository, error) {
	child, err := Open(dir, r.getenv)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.children = append(r.children, child)
	return child, nil
}

// IsShallow reports whether the repository is a shallow clone.
func (r *Repository) IsShallow() bool {
	return readFirstLine(filepath.Join(r.commonDir, "shallow")) != ""
}

// ReadExcludes returns the contents of core.excludesFile and info/exclude, in ascending precedence.
func (r *Repository) ReadExcludes() ([][]byte, error) {
	return r.readRuleFiles("core.excludesfile", "ignore", "exclude")
}

// ReadAttributes returns the user's attributes file, then the repository's info/attributes.
func (r *Repository) ReadAttributes() ([][]byte, error) {
	return r.readRuleFiles("core.attributesfile", "attributes", "attributes")
}

func (r *Repository) readRuleFiles(key, userFile, infoFile string) ([][]byte, error) {
	name := r.getUserFilePath(userFile)
	if configured := r.Config.Get(key); configured != "" {
		name = resolvePath(r.Root, r.expandHome(configured))
	}
	user, _ := os.ReadFile(name) // Git also ignores an unreadable file.
	info, err := readOptional(filepath.Join(r.commonDir, "info", infoFile))
	return [][]byte{user, info}, err
}

// Close releases the pack files.
func (r *Repository) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.closePacks()
	for _, child := range r.children {
		err = errors.Join(err, child.Close())
	}
	return err
}

// resolvePath resolves name against dir unless it is absolute.
func resolvePath(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// readFirstLine returns the trimmed first line of the file name, or "" if it is unreadable.
func readFirstLine(name string) string {
	content, _ := os.ReadFile(name)
	line, _, _ := strings.Cut(string(content), "\n")
	return strings.TrimSpace(line)
}

// readOptional reads the file name. It returns nil if name is missing or a directory.
func readOptional(name string) ([]byte, error) {
	content, err := os.ReadFile(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return content, nil
	}
	if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
		return nil, nil
	}
	return nil, stripHostPath(err)
}

func stripHostPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s in the Git directory: %s", filepath.Base(pathErr.Path), pathErr.Err.Error())
	}
	return err
}
