package remotetest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Registry is the handler of an OCI registry.
type Registry struct {
	http.Handler
	t testing.TB
}

// NewRegistry returns an empty registry.
func NewRegistry(t testing.TB) *Registry {
	return &Registry{registry.New(registry.Logger(log.New(io.Discard, "", 0))), t}
}

// PushChart publishes [Chart] as Helm would, and returns the manifest's digest.
func (r *Registry) PushChart(repository, version string) string {
	r.t.Helper()
	name := repository[strings.LastIndexByte(repository, '/')+1:]
	return r.push(repository, strings.ReplaceAll(version, "+", "_"),
		"application/vnd.cncf.helm.config.v1+json", "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Chart(name, version))
}

// PushArtifact publishes a layer for each archive, and returns the manifest's digest.
func (r *Registry) PushArtifact(repository, tag string, archives ...[]byte) string {
	r.t.Helper()
	return r.PushLayers(repository, tag, "application/vnd.oci.image.layer.v1.tar+gzip", archives...)
}

// PushLayers is [Registry.PushArtifact] with the media type layerType.
func (r *Registry) PushLayers(repository, tag, layerType string, archives ...[]byte) string {
	r.t.Helper()
	return r.push(repository, tag, "application/vnd.oci.image.config.v1+json", layerType, archives...)
}

func (r *Registry) push(repository, tag, configType, layerType string, archives ...[]byte) string {
	r.t.Helper()
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	blob := func(mediaType string, content []byte) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
		r.send(http.MethodPost, "/v2/"+repository+"/blobs/uploads/?digest="+digest, mediaType, content)
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, digest, len(content))
	}
	var layers []string
	for _, archive := range archives {
		layers = append(layers, blob(layerType, archive))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType, blob(configType, []byte("{}")), strings.Join(layers, ","))
	r.send(http.MethodPut, "/v2/"+repository+"/manifests/"+tag, manifestType, manifest)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(manifest))
}

func (r *Registry) send(method, target, mediaType string, body []byte) {
	r.t.Helper()
	request, response := httptest.NewRequest(method, target, bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", mediaType)
	if r.ServeHTTP(response, request); response.Code != http.StatusCreated {
		r.t.Fatalf("%s %s: %d %s", method, target, response.Code, response.Body)
	}
}
