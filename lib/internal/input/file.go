package input

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// File is content that a job may read. Its JSON encoding has only the name and the digest.
type File struct {
	// Name is the path passed to [View.File], unless the planner replaces it.
	Name   string      `json:"name"`
	Digest tree.Digest `json:"digest"`

	read func() ([]byte, error)
}

// NewInlineFile returns a File for in-memory content.
func NewInlineFile(name string, content []byte) File {
	return File{name, tree.Sum(content), func() ([]byte, error) { return content, nil }}
}

// Read returns the content, which callers must not change.
func (f File) Read() ([]byte, error) {
	return f.read()
}

// ReadYAML returns the content if it passes [manifest.CheckAliases]. Use it for content that a YAML library will parse.
func (f File) ReadYAML() ([]byte, error) {
	content, err := f.read()
	if err != nil {
		return content, err
	}
	if err := manifest.CheckAliases(content); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return content, nil
}

// WithName returns a copy of f with the given name.
func (f File) WithName(name string) File {
	f.Name = name
	return f
}

// Bundle is a set of files that many jobs share, such as a chart. It is hashed
// and sent to a worker once. In JSON it is its digest.
type Bundle struct {
	// Digest covers the names and the content.
	Digest string
	// Files are sorted by name.
	Files []File
}

// NewBundle takes ownership of files, whose names must differ.
func NewBundle(files []File) *Bundle {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	h := sha256.New()
	for _, f := range files {
		_, _ = fmt.Fprintf(h, "%s\x00%s", f.Name, f.Digest[:])
	}
	return &Bundle{hex.EncodeToString(h.Sum(nil)), files}
}

// FindFile finds a file by name.
func (b *Bundle) FindFile(name string) (File, bool) {
	i, found := slices.BinarySearchFunc(b.Files, name, func(f File, name string) int { return strings.Compare(f.Name, name) })
	if !found {
		return File{}, false
	}
	return b.Files[i], true
}

// MarshalText returns the digest.
func (b *Bundle) MarshalText() ([]byte, error) {
	return []byte(b.Digest), nil
}
