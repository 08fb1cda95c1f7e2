package helm

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm/funcs"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// maxCacheBytes limits each cache of an Engine, in bytes of input.
const maxCacheBytes = 64 << 20

// Engine renders jobs, and caches intermediate results by content. It is safe for concurrent use.
type Engine struct {
	parser    *manifest.Parser
	functions *funcs.Cache
	sessions  *sessionPool
	charts    memo.Budgeted[chartKey, loadedChart]
	values    memo.Budgeted[valuesKey, map[string]any]
	schemas   memo.Budgeted[string, *jsonschema.Schema]
	documents memo.Budgeted[documentKey, *document]
}

// NewEngine returns an Engine that reads rendered YAML with parser.
func NewEngine(parser *manifest.Parser) *Engine {
	e := &Engine{parser: parser, functions: funcs.NewCache(), sessions: &sessionPool{}}
	for _, budget := range []*int64{&e.charts.Budget, &e.values.Budget, &e.schemas.Budget, &e.documents.Budget} {
		*budget = maxCacheBytes
	}
	runtime.AddCleanup(e, (*sessionPool).close, e.sessions)
	return e
}

// Close stops the goroutines of the idle sessions without waiting for garbage collection. The Engine remains usable.
func (e *Engine) Close() {
	e.sessions.close()
}

// Render returns the objects of a release, in the order in which Helm prints them.
func (e *Engine) Render(j *TemplateJob) (job.Output, error) {
	documents, output, err := e.renderDocuments(j)
	for _, d := range documents {
		if d.err != nil {
			return output, fmt.Errorf("%s: %w", d.source, d.err)
		}
	}
	for _, d := range documents {
		output.Manifests = append(output.Manifests, d.manifests...)
	}
	return output, err
}

// Template returns what "helm template" prints. The Output has no manifests.
func (e *Engine) Template(j *TemplateJob) ([]byte, job.Output, error) {
	documents, output, err := e.renderDocuments(j)
	var text []byte
	for _, d := range documents {
		text = appendDocument(text, d.source, d.text)
	}
	return text, output, err
}

func (e *Engine) renderDocuments(j *TemplateJob) ([]sourcedDocument, job.Output, error) {
	crds, files, output, err := e.renderFiles(j)
	if err != nil {
		return nil, output, err
	}
	documents, err := e.sortDocuments(j, crds, files)
	return documents, output, err
}

// renderedFile is the output of one template or CRD file.
type renderedFile struct{ name, text string }

// renderFiles runs a release's templates, and returns the files sorted by name.
func (e *Engine) renderFiles(j *TemplateJob) (crds, files []renderedFile, output job.Output, err error) {
	release, err := e.configureRelease(j)
	if err != nil {
		return nil, nil, output, err
	}
	if files, output, err = e.executeTemplates(j, release); err != nil {
		return nil, nil, output, err
	}
	files = slices.DeleteFunc(files, func(f renderedFile) bool { return strings.HasSuffix(f.name, "NOTES.txt") })
	slices.SortFunc(files, func(a, b renderedFile) int { return strings.Compare(a.name, b.name) })
	if j.Options.IncludeCRDs {
		for _, crd := range release.root.CRDObjects() {
			// CRDs can be several megabytes and a loaded chart is immutable, so the bytes are not copied.
			text := unsafe.String(unsafe.SliceData(crd.File.Data), len(crd.File.Data))
			crds = append(crds, renderedFile{filepath.ToSlash(crd.Filename), text})
		}
	}
	return crds, files, output, nil
}

// configureRelease applies the values of j to its chart, and runs the checks that Helm's action.Install runs before rendering.
func (e *Engine) configureRelease(j *TemplateJob) (*configuredChart, error) {
	values, err := e.mergeValues(j)
	if err != nil {
		return nil, err
	}
	loaded, err := e.loadChart(j.Chart, j.HelmMajor)
	if err != nil {
		return nil, err
	}
	release, err := loaded.configure(values)
	if err != nil {
		return nil, err
	}
	switch m := release.root.Metadata; {
	case m.Type == "library":
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed", m.Name)
	case m.KubeVersion != "" && !util.IsCompatibleRange(m.KubeVersion, j.KubeVersion):
		return nil, fmt.Errorf("the chart requires kubeVersion %s, which excludes Kubernetes %s: see --kube-version", m.KubeVersion, j.KubeVersion)
	case j.Options.SkipSchemaValidation:
		return release, nil
	}
	return release, e.validateValues(release.root, release.values)
}

type chartKey struct {
	digest string
	major  int
}

// loadChart loads bundle with Helm version major, memoized by digest. The cache saves 12% of CPU time on six large
// public charts in six environments.
func (e *Engine) loadChart(bundle *input.Bundle, major int) (loadedChart, error) {
	return e.charts.Do(chartKey{bundle.Digest, major}, func() (loadedChart, int, error) {
		var files []*archive.BufferedFile
		size := 0
		for _, file := range bundle.Files {
			content, err := file.Read()
			if err != nil {
				return nil, 0, err
			}
			if size += len(content); int64(size) > archive.MaxDecompressedChartSize {
				return nil, 0, fmt.Errorf("the chart is larger than Helm's limit of %d bytes", archive.MaxDecompressedChartSize)
			}
			files = append(files, &archive.BufferedFile{Name: file.Name, Data: bytes.TrimPrefix(content, []byte("\uFEFF"))})
		}
		// Helm prints CRDs in directory walk order, in which a/b precedes a.yaml.
		slices.SortFunc(files, func(a, b *archive.BufferedFile) int {
			return strings.Compare(strings.ReplaceAll(a.Name, "/", "\x00"), strings.ReplaceAll(b.Name, "/", "\x00"))
		})
		loaded, err := getDialect(major).load(files)
		return loaded, min(size, maxCacheBytes/4), err
	})
}
