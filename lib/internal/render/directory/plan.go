// Package directory renders a directory of plain manifests and Jsonnet, as Argo CD does.
package directory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/glob"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// ReadJob contains all inputs for rendering a directory source.
type ReadJob struct {
	// Files are the files that may contain manifests, with paths relative to the repository root.
	Files *input.Bundle
	// Jsonnet is set if one of Files is evaluated.
	Jsonnet *Jsonnet `json:",omitzero"`
	// MaxBytes limits the total size of the non-Jsonnet files. Zero selects maxCombinedBytes.
	MaxBytes int64 `json:",omitzero"`
	// Wardn parses every file as a YAML stream, and disables Argo CD's skip marker, size limit and tolerance of invalid files.
	Wardn bool `json:",omitzero"`
}

// HasJsonnet reports whether the job evaluates Jsonnet, whose output can contain text that is in no input.
func (j *ReadJob) HasJsonnet() bool { return j.Jsonnet != nil }

// A fileSelector selects the files to render below a directory.
type fileSelector struct {
	dir, include, exclude            string
	recurse, anyExtension, noJsonnet bool
}

// Plan lists the inputs of a directory source. It reads the content of Jsonnet files only.
func Plan(_ context.Context, src job.Source) (*ReadJob, error) {
	if src.IsSymlink {
		return &ReadJob{Files: input.NewBundle(nil)}, nil
	}
	var options v1alpha1.ApplicationSourceDirectory
	if src.Spec.Directory != nil {
		options = *src.Spec.Directory
	}
	s := fileSelector{path.Clean(src.Dir), options.Include, options.Exclude, options.Recurse, options.DisableExtensionFilter, src.Target.JsonnetDisabled}
	files, err := input.ComputeShared(src.View, s, func(view input.View) (*input.Bundle, error) {
		files, err := s.listFiles(view, "", nil)
		return input.NewBundle(files), err
	})
	if err != nil {
		return nil, err
	}
	planned := &ReadJob{Files: files, MaxBytes: src.Target.MaxDirectoryBytes}
	if slices.ContainsFunc(files.Files, isJsonnet) {
		if planned.Jsonnet, err = planJsonnet(src, s, files, options.Jsonnet); err != nil {
			return nil, err
		}
	}
	return planned, nil
}

// listFiles appends the selected files of a subdirectory. Symlinks to directories are not followed.
func (s fileSelector) listFiles(view input.View, subdirectory string, files []input.File) ([]input.File, error) {
	entries, err := view.ReadDir(path.Join(s.dir, subdirectory))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		relative := path.Join(subdirectory, entry.Name)
		name := path.Join(s.dir, relative)
		if entry.Kind == tree.Dir {
			if s.recurse {
				if files, err = s.listFiles(view, relative, files); err != nil {
					return nil, err
				}
			}
			continue
		}
		extension := path.Ext(name)
		if !s.anyExtension && !slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, extension) {
			continue
		}
		// Argo CD rejects a symlink that leaves the repository even if it is excluded.
		if entry.Kind == tree.Symlink {
			_, kind, err := view.Stat(name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if kind != tree.File {
				continue
			}
		}
		if !s.matches(relative) || s.noJsonnet && extension == ".jsonnet" {
			continue
		}
		file, err := view.File(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (s fileSelector) matches(relative string) bool {
	match := func(pattern string) bool {
		// A malformed pattern matches nothing.
		matched, _ := glob.MatchWithError(pattern, relative)
		return matched
	}
	return (s.exclude == "" || !match(s.exclude)) && (s.include == "" || match(s.include))
}

func isJsonnet(file input.File) bool { return strings.HasSuffix(file.Name, ".jsonnet") }
