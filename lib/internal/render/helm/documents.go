package helm

import (
	"encoding/json/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// bytesPerReader is the minimum amount of YAML for each parsing goroutine.
const bytesPerReader = 128 << 10

// document is one rendered YAML document, with the parse results of Helm's sorter and of Argo CD.
type document struct {
	text string
	// head and headErr are the result of Helm's parse.
	head    releaseutil.SimpleHead
	headErr error
	// manifests and err are the result of Argo CD's parse. err matters only if the document is in the output.
	manifests []manifest.Manifest
	err       error
}

// parseDocuments parses keys, concurrently for a large release. Releases of one chart share their largest documents, and would
// otherwise all block on the same cache entry.
func (e *Engine) parseDocuments(keys []documentKey) []*document {
	size := 0
	for _, key := range keys {
		size += len(key.text)
	}
	documents := make([]*document, len(keys))
	var next atomic.Int64
	var readers sync.WaitGroup
	if count := min(size/bytesPerReader, runtime.GOMAXPROCS(0)); count > 1 {
		for range count {
			readers.Go(func() {
				// After a panic, the serial loop below repeats the call on the caller's goroutine, which can recover.
				defer func() { _ = recover() }()
				for i := next.Add(1) - 1; i < int64(len(keys)); i = next.Add(1) - 1 {
					documents[i] = e.parseDocument(keys[i])
				}
			})
		}
	}
	readers.Wait()
	for i, key := range keys {
		if documents[i] == nil {
			documents[i] = e.parseDocument(key)
		}
	}
	return documents
}

// parseDocument parses key.text, memoized by content. The cache saves 48% of CPU time on six large public charts
// (kube-prometheus-stack, argo-cd and others) in six environments.
func (e *Engine) parseDocument(key documentKey) *document {
	text := key.text
	d, _ := e.documents.Do(key, func() (*document, int, error) {
		d := &document{text: text}
		stream := make([]byte, 0, len(text)+len("#\n\n"))
		if strings.HasPrefix(strings.TrimSpace(text), "{") {
			// Helm prints a "# Source" comment first, so Argo CD never parses a document as JSON.
			stream = append(stream, "#\n"...)
		}
		d.manifests, d.err = e.parser.Split(append(append(stream, text...), '\n'))
		if key.needsHead && !d.copyHeadFromManifest() {
			d.head = releaseutil.SimpleHead{}
			d.headErr = yaml.Unmarshal([]byte(text), &d.head)
		}
		return d, len(text), nil
	})
	return d
}

type documentKey struct {
	text string
	// needsHead is false for CRD files, which Helm prints without parsing.
	needsHead bool
}

// copyHeadFromManifest fills d.head without a second YAML parse, and returns false unless d is a single object. It saves 16% of CPU
// time on alphagov/govuk-helm-charts.
func (d *document) copyHeadFromManifest() bool {
	if len(d.manifests) != 1 || !d.isTopLevelKind(d.manifests[0].Kind) {
		return false
	}
	d.head.Kind = d.manifests[0].Kind
	return json.Unmarshal(d.manifests[0].Metadata(), &d.head.Metadata) == nil
}

// isTopLevelKind reports whether kind is the document's top-level kind, not that of a list item.
func (d *document) isTopLevelKind(kind string) bool {
	line := "\nkind: " + kind + "\n"
	return strings.HasPrefix(d.text, line[1:]) || strings.Contains(d.text, line)
}
