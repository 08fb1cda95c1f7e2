package directory

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-jsonnet"

	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// maxParsedBytes limits the size of the Jsonnet source whose ASTs a pooled evaluator retains.
const maxParsedBytes = 32 << 20

// An evaluator is a Jsonnet VM and its importer. The VM caches the AST of each imported path, so evaluators are pooled and each parses
// a shared library once.
type evaluator struct {
	vm           *jsonnet.VM
	job          *Jsonnet
	loadedFiles  map[string]loadedSource
	loadedBytes  int
	untrackedErr *job.UntrackedInputError
	// fileCount is the number of top-level files of job that were evaluated.
	fileCount int
}

type loadedSource struct {
	digest   tree.Digest
	contents jsonnet.Contents
}

var idleEvaluators sync.Pool

func newEvaluator(j *Jsonnet) *evaluator {
	e, _ := idleEvaluators.Get().(*evaluator)
	if e == nil || !e.isReusableFor(j) {
		e = &evaluator{vm: jsonnet.MakeVM(), loadedFiles: map[string]loadedSource{}}
		e.vm.Importer(e)
		e.vm.SetTraceOut(io.Discard)
	}
	e.job, e.untrackedErr, e.fileCount = j, nil, 0
	e.setVariables(j.Variables)
	return e
}

// setVariables also drops the values that earlier evaluations computed.
func (e *evaluator) setVariables(variables Variables) {
	e.vm.ExtReset()
	e.vm.TLAReset()
	for _, v := range variables.ExtVars {
		if v.Code {
			e.vm.ExtCode(v.Name, v.Value)
		} else {
			e.vm.ExtVar(v.Name, v.Value)
		}
	}
	for _, v := range variables.TLAs {
		if v.Code {
			e.vm.TLACode(v.Name, v.Value)
		} else {
			e.vm.TLAVar(v.Name, v.Value)
		}
	}
}

// isReusableFor reports whether every path that the VM has cached has the same content in j.
func (e *evaluator) isReusableFor(j *Jsonnet) bool {
	for _, file := range j.Imports.Files {
		if cached, ok := e.loadedFiles[file.Name]; ok && cached.digest != file.Digest {
			return false
		}
	}
	return true
}

func (e *evaluator) release() {
	if e.job = nil; e.loadedBytes <= maxParsedBytes {
		idleEvaluators.Put(e)
	}
}

// entryImporter is the importer name for a top-level file of the source.
const entryImporter = "\x00"

func (e *evaluator) evaluate(name string) ([]byte, error) {
	if e.fileCount > 0 && e.fileCount <= len(e.job.LaterVariables) {
		e.setVariables(e.job.LaterVariables[e.fileCount-1])
	}
	e.fileCount++
	node, _, err := e.vm.ImportAST(entryImporter, name)
	var output string
	if err == nil {
		output, err = e.vm.Evaluate(node)
	}
	switch {
	case e.untrackedErr != nil:
		return nil, e.untrackedErr
	case err != nil && (strings.Contains(err.Error(), `'\ufeff'`) || strings.Contains(err.Error(), `'\ufffd'`)):
		return nil, fmt.Errorf("%s: %s: save Jsonnet as UTF-8 with no byte order mark, as Argo CD needs", name, formatJsonnetError(err))
	case err != nil:
		return nil, fmt.Errorf("%s: %s", name, formatJsonnetError(err))
	}
	return []byte(output), nil
}

// formatJsonnetError formats err and its innermost source location on one line.
func formatJsonnetError(err error) string {
	if failure, ok := errors.AsType[jsonnet.RuntimeError](err); ok {
		for _, frame := range slices.Backward(failure.StackTrace) {
			if location := frame.Loc; location.IsSet() && location.FileName != "" {
				return fmt.Sprintf("%s:%d: %s", location.FileName, location.Begin.Line, failure.Msg)
			}
		}
		return failure.Msg
	}
	// A panic in the library includes a Go stack trace, which is nondeterministic.
	first, _, _ := strings.Cut(err.Error(), "\n")
	return first
}

// Import implements [jsonnet.Importer] over the job's list.
func (e *evaluator) Import(importer, imported string) (jsonnet.Contents, string, error) {
	names := []string{imported}
	if importer != entryImporter {
		names = listImportCandidates(importer, imported, e.job.SearchPaths)
	}
	for _, name := range names {
		file, exists := e.job.Imports.FindFile(name)
		if !exists {
			reason, listed := e.job.Missing[name]
			if !listed {
				e.untrackedErr = &job.UntrackedInputError{Name: name}
				return jsonnet.Contents{}, "", e.untrackedErr
			}
			if reason != "" {
				return jsonnet.Contents{}, "", fmt.Errorf("import %q %s", imported, reason)
			}
			continue
		}
		if _, cached := e.loadedFiles[name]; !cached {
			content, err := file.Read()
			if err != nil {
				return jsonnet.Contents{}, "", err
			}
			e.loadedFiles[name] = loadedSource{file.Digest, jsonnet.MakeContentsRaw(content)}
			e.loadedBytes += len(content)
		}
		return e.loadedFiles[name].contents, name, nil
	}
	return jsonnet.Contents{}, "", fmt.Errorf("import %q was not found in the importing file's directory, the source's directory or libs", imported)
}
