package tree

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// memory is a tree whose content is held in full.
type memory struct {
	content map[string][]byte
	dirs    map[string][]Entry
}

// NewMemory returns the tree of the given files and symlinks, by name.
func NewMemory(files map[string][]byte, symlinks map[string]string) Tree {
	m := &memory{content: map[string][]byte{}, dirs: map[string][]Entry{".": nil}}
	for name, content := range files {
		m.content[name] = content
		m.addEntry(name, File)
	}
	for name, target := range symlinks {
		m.content[name] = []byte(target)
		m.addEntry(name, Symlink)
	}
	for _, entries := range m.dirs {
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	}
	return m
}

func (m *memory) addEntry(name string, kind Kind) {
	dir := path.Dir(name)
	entries, listed := m.dirs[dir]
	m.dirs[dir] = append(entries, Entry{path.Base(name), kind})
	if !listed {
		m.addEntry(dir, Dir)
	}
}

func (m *memory) ReadDir(dir string) ([]Entry, error) {
	entries, ok := m.dirs[dir]
	if !ok {
		return nil, &fs.PathError{Op: "list", Path: dir, Err: fs.ErrNotExist}
	}
	return entries, nil
}

func (m *memory) ReadFile(name string) ([]byte, error) {
	content, ok := m.content[name]
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return content, nil
}

func (m *memory) Digest(name string) (Digest, error) {
	content, err := m.ReadFile(name)
	return Sum(content), err
}
