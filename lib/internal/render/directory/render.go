package directory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

const (
	// maxCombinedBytes is the repo-server's default limit on the total size of a source's non-Jsonnet files.
	maxCombinedBytes = 10_000_000
	skipMarker       = "+argocd:skip-file-rendering"
)

// Render reads the manifests of a job's files.
func Render(j *ReadJob, parser *manifest.Parser) (job.Output, error) {
	files, err := loadFiles(j.Files.Files, j.Wardn, cmp.Or(j.MaxBytes, maxCombinedBytes))
	if err != nil {
		return job.Output{}, err
	}
	r := manifestReader{parser: parser, tool: "Argo CD", strict: j.Wardn}
	if j.Wardn {
		r.tool = "Wardn"
	}
	if j.Jsonnet != nil {
		r.evaluator = newEvaluator(j.Jsonnet)
		defer r.evaluator.release()
	}
	for _, file := range files {
		switch {
		case isJsonnet(file.File):
			err = r.readJsonnet(file.Name)
		case strings.HasSuffix(file.Name, ".json") && !j.Wardn:
			err = r.readJSON(file.Name, file.text)
		default:
			err = r.readYAML(file.Name, file.text)
		}
		if err != nil {
			return job.Output{}, err
		}
	}
	return r.Output, nil
}

type loadedFile struct {
	input.File
	text []byte
}

// loadFiles reads the files without a skip marker, and returns them in filepath.Walk order.
func loadFiles(files []input.File, strict bool, maxBytes int64) ([]loadedFile, error) {
	var all []loadedFile
	var size int64
	for _, file := range files {
		content, err := file.Read()
		if err != nil {
			return nil, err
		}
		text := manifest.DecodeText(content)
		if !strict && bytes.Contains(text, []byte(skipMarker)) {
			continue
		}
		if !strict && !isJsonnet(file) {
			if size += int64(len(content)); size > maxBytes {
				return nil, fmt.Errorf("%s: the source's files exceed the limit of %d bytes together: split the Application, exclude files, or match Argo CD's setting with --max-directory-size", file.Name, maxBytes)
			}
		}
		all = append(all, loadedFile{file, text})
	}
	// filepath.Walk visits a/b before a.yaml, and the order determines which duplicate resource is kept.
	slices.SortFunc(all, func(a, b loadedFile) int {
		return strings.Compare(strings.ReplaceAll(a.Name, "/", "\x00"), strings.ReplaceAll(b.Name, "/", "\x00"))
	})
	return all, nil
}

type manifestReader struct {
	job.Output
	parser    *manifest.Parser
	evaluator *evaluator
	// tool is "Argo CD" or "Wardn", for use in messages.
	tool   string
	strict bool
}

func (r *manifestReader) readYAML(name string, text []byte) error {
	before := len(r.Manifests)
	// Argo CD's findManifests skips a file that does not parse, unless it contains the keys of a manifest.
	looksLikeManifest := func() bool {
		has := func(key string) bool { return bytes.Contains(text, []byte(key)) }
		return r.strict || len(r.Manifests) > before || has("apiVersion:") && has("kind:") && has("metadata:")
	}
	for object, parseErr := range r.parser.Objects(text) {
		switch {
		case parseErr != nil && looksLikeManifest():
			return fmt.Errorf("%s:%d: %s", name, parseErr.Line, parseErr.Reason)
		case parseErr != nil:
			if parseErr.Syntax {
				r.warn(name, parseErr.Line, "the file is skipped: %s", parseErr.Reason)
			}
		case r.strict && object.APIVersion == "" && object.Kind == "":
			r.warn(name, object.Line, "a document with no apiVersion and no kind is skipped, but Wardn may reject the source for it")
		case !r.strict && object.DocumentErr != nil:
			// Argo CD's splitYAMLOrJSON stops at this document.
			if looksLikeManifest() {
				return fmt.Errorf("%s:%d: %w", name, object.Line, object.DocumentErr)
			}
			if object.APIVersion != "" || object.Kind != "" {
				r.warn(name, object.Line, "the file is skipped: %v", object.DocumentErr)
			}
			return nil
		default:
			if err := r.addManifest(name, object); err != nil {
				return err
			}
		}
	}
	if head, _, found := bytes.Cut(text, []byte("\r---")); found && looksLikeManifest() {
		r.warn(name, 1+bytes.Count(head, []byte("\n")), "%s skips what follows a --- after a bare carriage return: save the file with LF or CRLF line ends", r.tool)
	}
	return nil
}

func (r *manifestReader) readJSON(name string, text []byte) error {
	var object json.RawMessage
	if err := json.Unmarshal(text, &object); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += bytes.Count(text[:min(max(int(syntax.Offset)-1, 0), len(text))], []byte("\n"))
		}
		return fmt.Errorf("%s:%d: invalid JSON: the file must contain exactly one object", name, line)
	}
	return r.readObject(name, text, false)
}

// readObject reads one JSON value. A list needs no kind of its own unless requiresKind is true: Argo CD's getObjsFromYAMLOrJSON
// ignores that error for a JSON file.
func (r *manifestReader) readObject(name string, text []byte, requiresKind bool) error {
	for object, parseErr := range r.parser.Objects(text) {
		if parseErr != nil {
			return fmt.Errorf("%s: %s", name, parseErr.Reason)
		}
		if requiresKind && object.Kind == "" {
			return fmt.Errorf("%s: an object in its output has no kind", name)
		}
		items := []manifest.Manifest{object.Manifest}
		if object.DocumentErr != nil {
			var err error
			if items, err = manifest.FromObject(object.Object()); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		for _, object.Manifest = range items {
			if err := r.addManifest(name, object); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *manifestReader) readJsonnet(name string) error {
	output, err := r.evaluator.evaluate(name)
	if err != nil {
		return err
	}
	var objects []json.RawMessage
	if json.Unmarshal(output, &objects) != nil {
		objects = []json.RawMessage{output}
	}
	for _, object := range objects {
		if err := r.readObject(name, object, true); err != nil {
			return err
		}
	}
	return nil
}

// addManifest appends object if it has both apiVersion and kind. It returns an error for one that Argo CD cannot decode, and for an
// incomplete one with metadata. It skips any other with a warning.
func (r *manifestReader) addManifest(name string, object manifest.Located) error {
	if err := object.CheckKind(); err != nil && !r.strict {
		return fmt.Errorf("%s:%d: %w", name, object.Line, err)
	}
	missing := "kind"
	switch {
	case object.APIVersion == "":
		missing = "apiVersion"
	case object.Kind != "":
		r.Manifests = append(r.Manifests, object.Manifest)
		return nil
	}
	if len(object.Metadata()) > 0 {
		return fmt.Errorf("%s:%d: the object has no %s", name, object.Line, missing)
	}
	r.warn(name, object.Line, "a document with no %s and no metadata is skipped", missing)
	return nil
}

func (r *manifestReader) warn(name string, line int, format string, args ...any) {
	r.Warnings = append(r.Warnings, fleet.CodeDocumentSkipped.Newf(format, args...).WithLocation(name, line))
}
