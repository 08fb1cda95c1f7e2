package remotetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"sync"
)

// Archive returns a gzipped tar archive of the files.
func Archive(files Files) []byte {
	var archive bytes.Buffer
	gzipWriter := gzip.NewWriter(&archive)
	w := tar.NewWriter(gzipWriter)
	for _, name := range slices.Sorted(maps.Keys(files)) { // Writing to memory cannot fail.
		_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = w.Write([]byte(files[name]))
	}
	_, _ = w.Close(), gzipWriter.Close()
	return archive.Bytes()
}

// Chart returns the archive of a chart that renders one ConfigMap, RELEASE-NAME,
// with the data "chart: NAME-VERSION" and "color", a value whose default is grey.
func Chart(name, version string) []byte {
	return Archive(Files{
		name + "/Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		name + "/values.yaml": "color: grey\n",
		name + "/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  chart: {{ .Chart.Name }}-{{ .Chart.Version }}
  color: {{ .Values.color }}
`,
	})
}

// Charts is the handler of a chart repository, under any directory. The zero Charts is empty.
type Charts struct {
	mu       sync.Mutex
	entries  map[string]string
	archives map[string][]byte
}

// Add publishes [Chart] at each version.
func (c *Charts) Add(name string, versions ...string) {
	for _, version := range versions {
		c.AddArchive(name, version, Chart(name, version))
	}
}

// AddArchive publishes an archive as NAME-VERSION.tgz.
func (c *Charts) AddArchive(name, version string, archive []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries, c.archives = map[string]string{}, map[string][]byte{}
	}
	file := name + "-" + version + ".tgz"
	c.archives[file] = archive
	c.entries[name] += fmt.Sprintf("  - apiVersion: v2\n    digest: %x\n    name: %s\n    urls:\n    - %s\n    version: %s\n", sha256.Sum256(archive), name, file, version)
}

func (c *Charts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	content, found := c.archives[path.Base(r.URL.Path)]
	if path.Base(r.URL.Path) == "index.yaml" {
		content, found = []byte("apiVersion: v1\nentries:\n"), true
		for _, name := range slices.Sorted(maps.Keys(c.entries)) {
			content = fmt.Appendf(content, "  %s:\n%s", name, c.entries[name])
		}
	}
	c.mu.Unlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(content)
}
