package input

import (
	"fmt"
	"io/fs"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// View reads one snapshot and records each read in a ReadSet. Paths are relative to the snapshot's root. Symlinks are followed unless
// they point outside it.
type View struct {
	ReadSet  *ReadSet
	Snapshot *tree.Snapshot
}

// Stat returns name with symlinks resolved, and its kind: tree.File, tree.Dir or tree.Absent.
func (v View) Stat(name string) (string, tree.Kind, error) {
	resolved, err := v.resolve(name)
	if err == nil {
		v.record(resolved.Name, resolved.Kind, tree.Digest{})
	}
	return resolved.Name, resolved.Kind, err
}

// ReadDir lists a directory. The entries' own symlinks are not followed.
func (v View) ReadDir(name string) ([]tree.Entry, error) {
	dir, kind, err := v.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case kind == tree.Absent:
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case kind != tree.Dir:
		return nil, fmt.Errorf("%s is not a directory", name)
	}
	entries, err := v.Snapshot.ReadDir(dir)
	return entries, v.RecordError(dir, err)
}

// Walk is [tree.Walk] on the snapshot. It records only the directory that is unavailable, if there is one.
func (v View) Walk(dir string, visit func(name string, kind tree.Kind) error) error {
	last := dir
	err := tree.Walk(v.Snapshot, dir, func(name string, kind tree.Kind) error {
		last = name
		return visit(name, kind)
	})
	return v.RecordError(last, err)
}

// RecordError returns err, the result of listing dir in the snapshot. If err is about a submodule or
// a Git object that cannot be obtained, it records a read of dir and marks the ReadSet unavailable.
func (v View) RecordError(dir string, err error) error {
	if tree.IsUnavailable(err) {
		v.record(dir, tree.Dir, tree.Digest{})
	}
	return v.checkAvailable(err)
}

// checkAvailable returns err, and marks the ReadSet if [tree.IsUnavailable] is true for it.
func (v View) checkAvailable(err error) error {
	if tree.IsUnavailable(err) {
		v.ReadSet.MarkUnavailable()
	}
	return err
}

// File returns a file without reading it. The error for a missing one matches [fs.ErrNotExist].
func (v View) File(name string) (File, error) {
	resolved, err := v.resolve(name)
	if err != nil {
		return File{}, err
	}
	if resolved.Kind != tree.File {
		v.record(resolved.Name, resolved.Kind, tree.Digest{})
		if resolved.Kind == tree.Dir {
			return File{}, fmt.Errorf("%s is a directory, not a file", name)
		}
		return File{}, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	digest, err := v.Snapshot.Digest(resolved.Name)
	if err != nil {
		v.record(resolved.Name, tree.File, tree.Digest{})
		return File{}, v.checkAvailable(err)
	}
	v.record(resolved.Name, tree.File, digest)
	return File{name, digest, func() ([]byte, error) {
		content, err := v.Snapshot.ReadFile(resolved.Name)
		return content, v.checkAvailable(err)
	}}, nil
}

// AuxiliaryFile is [View.File] for a read that is [Read.Auxiliary].
func (v View) AuxiliaryFile(name string) (File, error) {
	file, err := v.File(name)
	if err == nil {
		v.ReadSet.reads[len(v.ReadSet.reads)-1].Auxiliary = true
	}
	return file, err
}

// ReadFile returns the content of the file at name, after the check of [File.ReadYAML].
func (v View) ReadFile(name string) ([]byte, error) {
	file, err := v.File(name)
	if err != nil {
		return nil, err
	}
	return file.ReadYAML()
}

func (v View) resolve(name string) (tree.Resolved, error) {
	resolved, err := tree.Resolve(v.Snapshot, name)
	for _, link := range resolved.Links {
		digest, err := v.Snapshot.Digest(link)
		if err != nil {
			return resolved, err
		}
		v.record(link, tree.Symlink, digest)
	}
	return resolved, v.RecordError(resolved.Name, err)
}

func (v View) record(name string, kind tree.Kind, digest tree.Digest) {
	v.ReadSet.reads = append(v.ReadSet.reads, Read{From: v.Snapshot, Name: name, Kind: kind, Digest: digest})
}
