package directory

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Jsonnet contains the inputs for evaluating a source's Jsonnet files.
type Jsonnet struct {
	Variables
	// LaterVariables are those of the second and later files. The last element applies to all remaining files.
	LaterVariables []Variables `json:",omitempty"`
	// SearchPaths are searched in order for an import that is not in the importing file's directory.
	SearchPaths []string
	// Imports contains every file that may be imported, by resolved path.
	Imports *input.Bundle
	// Missing contains the candidate paths that cannot be imported. The value is the reason, or empty if the path does not exist.
	Missing map[string]string
}

// Variables are the external variables and top-level arguments of one Jsonnet file.
type Variables struct {
	ExtVars, TLAs []v1alpha1.JsonnetVar
}

func (v Variables) substitute(env *v1alpha1.Env) Variables {
	return Variables{substituteVariables(v.ExtVars, env), substituteVariables(v.TLAs, env)}
}

type importClosure struct {
	files   *input.Bundle
	missing map[string]string
}

func planJsonnet(src job.Source, s fileSelector, files *input.Bundle, options v1alpha1.ApplicationSourceJsonnet) (*Jsonnet, error) {
	j := &Jsonnet{Variables: Variables{options.ExtVars, options.TLAs}.substitute(src.Env)}
	// Argo CD's makeJsonnetVM substitutes in place, once for each file, so "$$" loses one level of escaping each time.
	allVariables, current := slices.Concat(j.ExtVars, j.TLAs), j.Variables
	for range len(files.Files) - 1 {
		next := current.substitute(src.Env)
		if slices.Equal(next.ExtVars, current.ExtVars) && slices.Equal(next.TLAs, current.TLAs) {
			break
		}
		j.LaterVariables, current = append(j.LaterVariables, next), next
		allVariables = slices.Concat(allVariables, next.ExtVars, next.TLAs)
	}
	for _, lib := range slices.Backward(options.Libs) {
		dir := path.Join(".", lib)
		if _, _, err := src.View.Stat(dir); err != nil {
			return nil, fmt.Errorf("jsonnet lib %q: %w", lib, err)
		}
		// Argo CD resolves a lib that is a symlink, which changes the meaning of ".." in its imports.
		if kind, _ := tree.Lstat(src.View.Snapshot, dir); kind == tree.Symlink {
			dir, _, _ = src.View.Stat(dir)
		}
		j.SearchPaths = append(j.SearchPaths, dir)
	}
	j.SearchPaths = append(j.SearchPaths, s.dir)

	var variableImports []importReference
	for _, variable := range allVariables {
		if variable.Code {
			variableImports = append(variableImports, findImports([]byte(variable.Value))...)
		}
	}
	type key struct {
		fileSelector
		imports string
	}
	found, err := input.ComputeShared(src.View, key{s, fmt.Sprintf("%#v %#v", j.SearchPaths, variableImports)}, func(view input.View) (importClosure, error) {
		l := importScanner{view: view, paths: j.SearchPaths, files: map[string]input.File{}, missing: map[string]string{}, scanned: map[string]bool{}}
		err := l.scanImports(files.Files, variableImports)
		return importClosure{input.NewBundle(slices.Collect(maps.Values(l.files))), l.missing}, err
	})
	j.Imports, j.Missing = found.files, found.missing
	return j, err
}

func substituteVariables(variables []v1alpha1.JsonnetVar, env *v1alpha1.Env) []v1alpha1.JsonnetVar {
	variables = slices.Clone(variables)
	for i := range variables {
		if env != nil {
			variables[i].Value = env.Envsubst(variables[i].Value)
		}
	}
	return variables
}

// listImportCandidates returns the paths to try for imported, in order. importer is empty for code in a variable.
func listImportCandidates(importer, imported string, paths []string) []string {
	if path.IsAbs(imported) {
		return []string{imported}
	}
	names := make([]string, 0, len(paths)+1)
	if importer != "" {
		names = append(names, path.Join(path.Dir(importer), imported))
	}
	for _, dir := range paths {
		names = append(names, path.Join(dir, imported))
	}
	return names
}

// maxImports stops the scan if a symlink cycle gives a file infinitely many paths.
const maxImports = 50_000

// An importScanner finds transitive imports without parsing. Jsonnet's parser is recursive, and a stack overflow in the main process
// cannot be recovered.
type importScanner struct {
	view    input.View
	paths   []string
	files   map[string]input.File
	missing map[string]string
	scanned map[string]bool
	queue   []input.File
}

func (l *importScanner) scanImports(files []input.File, variableImports []importReference) error {
	for _, file := range files {
		if isJsonnet(file) {
			l.files[file.Name], l.scanned[file.Name] = file, true
			l.queue = append(l.queue, file)
		}
	}
	if err := l.resolveImports("", variableImports); err != nil {
		return err
	}
	for i := 0; i < len(l.queue); i++ {
		file := l.queue[i]
		found, err := input.ComputeShared(l.view, scanKey(file.Digest), func(input.View) ([]importReference, error) {
			content, err := file.Read()
			return findImports(content), err
		})
		if err == nil {
			err = l.resolveImports(file.Name, found)
		}
		if err != nil {
			return err
		}
		if len(l.files) > maxImports {
			return fmt.Errorf("%s: the source imports more than the limit of %d files", file.Name, maxImports)
		}
	}
	return nil
}

type scanKey tree.Digest

func (l *importScanner) resolveImports(importer string, found []importReference) error {
	for _, ref := range found {
		for _, name := range listImportCandidates(importer, ref.path, l.paths) {
			if err := l.probePath(name); err != nil {
				return err
			}
			file, exists := l.files[name]
			if exists && ref.isCode && !l.scanned[name] {
				l.scanned[name] = true
				l.queue = append(l.queue, file)
			}
			if exists || l.missing[name] != "" {
				break
			}
		}
	}
	return nil
}

// probePath adds name to files or to missing. An invalid import is not an error here, since it may never be evaluated.
func (l *importScanner) probePath(name string) error {
	_, listed := l.files[name]
	if _, missing := l.missing[name]; listed || missing {
		return nil
	}
	if path.IsAbs(name) {
		l.missing[name] = tree.ErrOutside.Error()
		return nil
	}
	_, kind, err := l.view.Stat(name)
	switch {
	case errors.Is(err, tree.ErrOutside) && strings.HasPrefix(name, "../"):
		// Argo CD finds no file outside its checkout, and tries the next search path.
		l.missing[name] = ""
	case errors.Is(err, tree.ErrOutside):
		l.missing[name] = tree.ErrOutside.Error()
	case err != nil:
		return err
	case kind == tree.Absent:
		l.missing[name] = ""
	case kind == tree.Dir:
		l.missing[name] = "is a directory"
	default:
		l.files[name], err = l.view.File(name)
		return err
	}
	return nil
}
