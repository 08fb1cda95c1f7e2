package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Prefixes of the synthetic paths in a build's filesystem. A mount is a top-level directory with its index after the prefix. A virtual
// file belongs to no mount, and resolves below every directory so that Kustomize's load restrictor allows it. An inflated chart is a
// subdirectory of its kustomization.
const (
	mountPrefix       = ".drydock-mount-"
	virtualFilePrefix = ".drydock-guest-"
	chartPrefix       = ".drydock-chart-"
)

func mountPath(mount int, name string) string {
	return path.Join("/"+mountPrefix+strconv.Itoa(mount)+"-", name)
}

// entry is the file, directory, symlink or absence that the plan recorded for a path.
type entry struct {
	kind tree.Kind
	file input.File
	// target is the fully resolved path of a symlink.
	target string
}

// filesystem exposes only the paths of one job to Kustomize.
type filesystem struct {
	// FileSystem is an empty filesystem that implements the methods that a build never calls.
	filesys.FileSystem
	entries      map[string]entry
	virtualFiles []input.File
	// filter transforms the content of every file, after prepare.
	filter func([]byte) []byte
	// prepare, if not nil, transforms each kustomization before Kustomize parses it.
	prepare func(dir string, content []byte) ([]byte, error)
	// loadingDir is the directory whose kustomization is loaded next. It distinguishes that load from a generator that reads the same
	// file as data.
	loadingDir string
	// firstErr is recorded because Kustomize discards some errors and converts the others to strings.
	firstErr error
}

func newFilesystem(mounts []Mount, filter func([]byte) []byte) *filesystem {
	f := &filesystem{FileSystem: filesys.MakeEmptyDirInMemory(), entries: map[string]entry{}, filter: filter}
	for i, mount := range mounts {
		for _, layer := range mount.Layers {
			if layer.Files != nil {
				for _, file := range layer.Files.Files {
					f.entries[mountPath(i, file.Name)] = entry{kind: tree.File, file: file}
				}
			}
			for _, name := range layer.Directories {
				f.entries[mountPath(i, name)] = entry{kind: tree.Dir}
			}
			for _, name := range layer.Absent {
				f.entries[mountPath(i, name)] = entry{kind: tree.Absent}
			}
			for name, target := range layer.Links {
				f.entries[mountPath(i, name)] = entry{kind: tree.Symlink, target: mountPath(i, target)}
			}
		}
	}
	return f
}

// addVirtualFile registers file, and returns a path to it that resolves from any directory and whose last element is base.
func (f *filesystem) addVirtualFile(file input.File, base string) string {
	f.virtualFiles = append(f.virtualFiles, file)
	return virtualFilePrefix + strconv.Itoa(len(f.virtualFiles)-1) + "/" + base
}

// addKustomization adds the synthetic directory dir, with k as its kustomization.
func (f *filesystem) addKustomization(dir string, k types.Kustomization) error {
	f.entries[dir] = entry{kind: tree.Dir}
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		f.entries[path.Join(dir, base)] = entry{kind: tree.Absent}
	}
	content, err := json.Marshal(k)
	f.entries[path.Join(dir, konfig.DefaultKustomizationFileName())] = entry{kind: tree.File, file: input.NewInlineFile("", content)}
	return err
}

func (f *filesystem) recordError(err error) error {
	f.firstErr = cmp.Or(f.firstErr, err)
	return err
}

// resolvePath returns name with symlinks resolved, and its entry.
func (f *filesystem) resolvePath(name string) (string, entry, error) {
	name = filepath.ToSlash(name)
	found, listed := f.entries[name]
	if found.kind == tree.Symlink {
		name = found.target
		found = f.entries[name]
	}
	if !listed {
		number, isVirtual := strings.CutPrefix(path.Base(path.Dir(name)), virtualFilePrefix)
		i, err := strconv.Atoi(number)
		if !isVirtual || err != nil || i < 0 || i >= len(f.virtualFiles) {
			return name, found, f.recordError(&job.UntrackedInputError{Name: name})
		}
		found = entry{kind: tree.File, file: f.virtualFiles[i]}
	}
	if found.kind == tree.Absent {
		return name, found, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return name, found, nil
}

// read returns the content of name without applying prepare or filter.
func (f *filesystem) read(name string) ([]byte, error) {
	_, found, err := f.resolvePath(name)
	if err != nil {
		return nil, err
	}
	if found.kind == tree.Dir {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("is a directory")}
	}
	content, err := found.file.ReadYAML()
	if err != nil {
		return nil, f.recordError(fmt.Errorf("%s: %w", name, err))
	}
	return content, nil
}

func (f *filesystem) isKustomizationLoad(name string) bool {
	return path.Dir(name) == f.loadingDir && IsKustomization(path.Base(name))
}

// CleanedAbs splits a path into its directory and, for a file, its base name.
func (f *filesystem) CleanedAbs(requested string) (filesys.ConfirmedDir, string, error) {
	requested = filepath.ToSlash(requested)
	name, found, err := f.resolvePath(requested)
	switch {
	case err != nil:
		return "", "", err
	case found.kind == tree.Dir:
		if !f.isKustomizationLoad(requested) {
			f.loadingDir = name
		}
		return filesys.ConfirmedDir(filepath.FromSlash(name)), "", nil
	case f.isKustomizationLoad(requested) && tree.IsWithin(f.loadingDir, name):
		name = requested // ReadFile must know a kustomization that is a symlink by its name.
	}
	return filesys.ConfirmedDir(filepath.FromSlash(path.Dir(name))), path.Base(name), nil
}

// ReadFile returns the content of name after applying prepare and filter.
func (f *filesystem) ReadFile(name string) ([]byte, error) {
	name = filepath.ToSlash(name)
	content, err := f.read(name)
	if err != nil || f.prepare == nil || !f.isKustomizationLoad(name) {
		return f.filter(content), err
	}
	content, err = f.prepare(path.Dir(name), content)
	f.loadingDir = ""
	if err != nil {
		return nil, f.recordError(wrapKustomizationError(path.Dir(name), err))
	}
	return f.filter(content), nil
}
