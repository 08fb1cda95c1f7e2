package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// maxGlobDirectories stops a "**" pattern that enters a symlink cycle.
const maxGlobDirectories = 200_000

// expandGlob returns the matches of the glob l.name, in Argo CD's order.
func (l location) expandGlob() ([]location, error) {
	if strings.HasPrefix(l.name, "../") {
		return nil, tree.ErrOutside
	}
	names, err := input.ComputeShared(l.view, globKey(l.name), func(view input.View) ([]string, error) {
		filesystem := &globFS{view: view}
		names, err := doublestar.Glob(filesystem, l.name)
		return names, cmp.Or(filesystem.err, err)
	})
	matches := make([]location, len(names))
	for i, name := range names {
		matches[i] = location{view: l.view, name: name}
	}
	return matches, err
}

type globKey string

// globFS adapts a View to fs.FS for doublestar, and records the first error, which doublestar would ignore.
type globFS struct {
	view           input.View
	directoryCount int
	err            error
}

func (g *globFS) Open(string) (fs.File, error) {
	return nil, errors.ErrUnsupported
}

func (g *globFS) Stat(name string) (fs.FileInfo, error) {
	_, kind, err := g.view.Stat(name)
	if g.err = cmp.Or(g.err, err); g.err != nil || kind == tree.Absent {
		return nil, fs.ErrNotExist
	}
	return entryInfo{tree.Entry{Name: name[strings.LastIndexByte(name, '/')+1:], Kind: kind}}, nil
}

func (g *globFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if g.directoryCount++; g.directoryCount > maxGlobDirectories {
		g.err = cmp.Or(g.err, fmt.Errorf("the glob traverses more than %d directories", maxGlobDirectories))
	}
	if info, err := g.Stat(name); err != nil || !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	entries, err := g.view.ReadDir(name)
	g.err = cmp.Or(g.err, err)
	listing := make([]fs.DirEntry, len(entries))
	for i, entry := range entries {
		listing[i] = fs.FileInfoToDirEntry(entryInfo{entry})
	}
	return listing, err
}

// entryInfo is an [fs.FileInfo] with only a name and a file type.
type entryInfo struct{ entry tree.Entry }

func (e entryInfo) Name() string     { return e.entry.Name }
func (e entryInfo) IsDir() bool      { return e.entry.Kind == tree.Dir }
func (entryInfo) Size() int64        { return 0 }
func (entryInfo) ModTime() time.Time { return time.Time{} }
func (entryInfo) Sys() any           { return nil }

func (e entryInfo) Mode() fs.FileMode {
	switch e.entry.Kind {
	case tree.Dir:
		return fs.ModeDir
	case tree.Symlink:
		return fs.ModeSymlink
	}
	return 0
}
