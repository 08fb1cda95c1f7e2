package tree

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// parallelScanThreshold is the number of subdirectories from which they are scanned concurrently.
const parallelScanThreshold = 8

// diskDir merges the disk entries and the index entries of one directory.
type diskDir struct {
	*worktree
	parent *diskDir
	dir    string
	// index contains the tracked paths at any depth below dir.
	index []gitdir.IndexEntry
	// absent is set where the directory is only in the index, and ignored where Git ignores it.
	absent, ignored bool
	ignoreRules     []rule

	once sync.Once
	// nodes are always listed. An element of subdirectories is listed only if it contains a file.
	nodes          []node
	subdirectories []*diskDir
	err            error

	attributes func() ([]rule, error)
}

func (d *diskDir) newDirNode() *dirNode {
	return &dirNode{name: d.dir, load: func() ([]node, error) {
		d.once.Do(d.scan)
		nodes := slices.Grow(slices.Clone(d.nodes), len(d.subdirectories))
		if len(d.subdirectories) >= parallelScanThreshold {
			parallel.Map(d.subdirectories, (*diskDir).containsFile)
		}
		for _, child := range d.subdirectories {
			if child.containsFile() {
				nodes = append(nodes, node{Entry: Entry{path.Base(child.dir), Dir}, dir: child.newDirNode()})
			}
		}
		return nodes, d.err
	}}
}

// containsFile reports whether d contains a file at any depth. It is true for an
// unreadable directory, so that listing it returns the error.
func (d *diskDir) containsFile() bool {
	d.once.Do(d.scan)
	return d.err != nil || len(d.nodes) > 0 || slices.ContainsFunc(d.subdirectories, (*diskDir).containsFile)
}

func (d *diskDir) scan() {
	var infos []fs.FileInfo
	if !d.absent {
		infos, d.err = d.listDirectory(d.dir)
	}
	if untracked := d.Git != nil && d.parent != nil && len(d.index) == 0; untracked {
		// Git commits no file of another repository, or of a directory that it may not read.
		if errors.Is(d.err, fs.ErrPermission) || d.isRepository(infos) {
			d.err = nil
			return
		}
	}
	tracked := d.groupIndexByName()
	if d.err == nil && d.Git != nil {
		d.err = d.readRules(infos, tracked)
	}
	if d.err != nil {
		return
	}
	d.nodes = make([]node, 0, len(infos))
	for _, info := range infos {
		base := info.Name()
		if d.ignoreCase && tracked[base] == nil {
			base = findTrackedName(base, tracked, infos)
		}
		if !strings.EqualFold(base, ".git") {
			d.addEntry(base, info, tracked[base])
		}
		delete(tracked, base)
	}
	for base, entries := range tracked {
		d.addEntry(base, nil, entries)
	}
}

func (d *diskDir) isRepository(infos []fs.FileInfo) bool {
	if !slices.ContainsFunc(infos, func(info fs.FileInfo) bool { return info.Name() == ".git" }) {
		return false
	}
	_, err := d.Git.OpenCheckout(d.dir)
	return !errors.Is(err, gitdir.ErrNoRepository)
}

// groupIndexByName groups the index by the names in this directory.
func (d *diskDir) groupIndexByName() map[string][]gitdir.IndexEntry {
	tracked := map[string][]gitdir.IndexEntry{}
	skip := len(getPathPrefix(d.dir))
	for rest := d.index; len(rest) > 0; {
		base, _, isDir := strings.Cut(rest[0].Name[skip:], "/")
		n := 1
		if isDir {
			prefix := rest[0].Name[:skip+len(base)+1]
			n = sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Name, prefix) })
		}
		tracked[base], rest = rest[:n], rest[n:]
	}
	return tracked
}

// findTrackedName returns the index entry name that matches base on a case-insensitive file system.
func findTrackedName(base string, tracked map[string][]gitdir.IndexEntry, infos []fs.FileInfo) string {
	for _, name := range slices.Sorted(maps.Keys(tracked)) {
		if strings.EqualFold(name, base) && !slices.ContainsFunc(infos, func(info fs.FileInfo) bool { return info.Name() == name }) {
			return name
		}
	}
	return base
}

// readRules loads the directory's .gitignore and sets up lazy loading of its .gitattributes.
func (d *diskDir) readRules(infos []fs.FileInfo, tracked map[string][]gitdir.IndexEntry) error {
	reader := func(base string) func() ([]byte, error) {
		if slices.ContainsFunc(infos, func(info fs.FileInfo) bool { return info.Name() == base && info.Mode().IsRegular() }) {
			return func() ([]byte, error) {
				content, _, err := d.readFile(getPathPrefix(d.dir) + base)
				return content, wrapReadError(base, err)
			}
		}
		if entries := tracked[base]; entries != nil && entries[0].SkipWorktree && entries[0].Mode.IsRegular() {
			return (&blob{d.Objects, entries[0].ID}).read
		}
		return func() ([]byte, error) { return nil, nil }
	}
	readAttributes := reader(attributesFile)
	d.attributes = sync.OnceValues(func() (rules []rule, err error) {
		if d.parent != nil {
			rules, err = d.parent.attributes()
		}
		content, readErr := readAttributes()
		return appendAttributeRules(rules, getPathPrefix(d.dir), content, d.ignoreCase), errors.Join(err, readErr)
	})
	if d.ignored || d.absent {
		return nil
	}
	content, err := reader(".gitignore")()
	if len(content) > 0 {
		d.ignoreRules = appendIgnoreRules(d.ignoreRules, getPathPrefix(d.dir), content, d.ignoreCase)
	}
	return err
}

// addEntry adds the entry base to d. info is nil if it is not on disk, and entries is nil if it is untracked.
func (d *diskDir) addEntry(base string, info fs.FileInfo, entries []gitdir.IndexEntry) {
	name := getPathPrefix(d.dir) + base
	var entry *gitdir.IndexEntry
	if len(entries) > 0 && len(entries[0].Name) <= len(name)+1 {
		entry, entries = &entries[0], nil
	}
	isDir := info != nil && info.IsDir()
	switch {
	case entry != nil && entry.Mode == filemode.Submodule && isDir:
		d.nodes = append(d.nodes, d.openSubmodule(name, entry.ID))
	case entry != nil && (entry.AssumeUnchanged || entry.SkipWorktree && (info == nil || !d.sparse)):
		d.nodes = append(d.nodes, d.blobs.newGitNode(d.dir, base, entry.Mode, entry.ID))
	case isDir || info == nil:
		if entry != nil && entry.Mode == filemode.Dir {
			var err error
			entries, err = d.expandSparseDir(name, entry.ID)
			d.err = errors.Join(d.err, err)
		}
		child := &diskDir{worktree: d.worktree, parent: d, dir: name, index: entries, absent: info == nil, ignoreRules: d.ignoreRules}
		child.ignored = d.ignored || isIgnored(d.ignoreRules, name, true)
		if len(entries) > 0 || isDir && !child.ignored {
			d.subdirectories = append(d.subdirectories, child)
		}
	case info.Mode()&^fs.ModeSymlink&fs.ModeType != 0: // A socket, a pipe or a device.
	case entry != nil || !d.ignored && !isIgnored(d.ignoreRules, name, false):
		f := &diskFile{parent: d, name: name, entry: entry, isLink: info.Mode()&fs.ModeSymlink != 0}
		if entry != nil && entry.MatchesStat(info) {
			f.id, f.hasID = Digest(entry.ID), true
		}
		kind := File
		if f.isLink || entry != nil && entry.Mode == filemode.Symlink && !d.symlinks {
			kind = Symlink
		}
		d.nodes = append(d.nodes, node{Entry: Entry{base, kind}, file: f})
	}
}

// expandSparseDir returns the immediate children of the sparse directory entry dir, whose tree is id.
func (d *diskDir) expandSparseDir(dir string, id plumbing.Hash) ([]gitdir.IndexEntry, error) {
	var entries []gitdir.IndexEntry
	err := d.blobs.readTree(id, func(base string, mode filemode.FileMode, id plumbing.Hash) {
		if mode == filemode.Dir {
			base += "/"
		}
		entries = append(entries, gitdir.IndexEntry{Name: dir + "/" + base, Mode: mode, ID: id, SkipWorktree: true})
	})
	return entries, err
}
