package schema

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "regenerate the embedded CRDs")

func TestEmbeddedCRDsMatchArgoCD(t *testing.T) {
	directory, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3").Output()
	requireNoError(t, err)
	for _, kind := range []string{"Application", "ApplicationSet", "AppProject"} {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(directory)), "manifests", "crds", strings.ToLower(kind)+"-crd.yaml"))
		requireNoError(t, err)
		var crd, actual any
		requireNoError(t, yaml.Unmarshal(source, &crd))
		deleteDescriptions(crd)
		expected, err := json.Marshal(crd)
		requireNoError(t, err)
		if *update {
			var compressed bytes.Buffer
			writer := gzip.NewWriter(&compressed)
			_, err = writer.Write(expected)
			requireNoError(t, err)
			requireNoError(t, writer.Close())
			requireNoError(t, os.WriteFile(getCRDPath(kind), compressed.Bytes(), 0o644))
			continue
		}
		embedded, err := readArgoCDCRD(kind)
		requireNoError(t, err)
		requireNoError(t, json.Unmarshal(embedded, &actual))
		if embedded, _ = json.Marshal(actual); !bytes.Equal(embedded, expected) {
			t.Errorf("%s differs from Argo CD's CRD: run this test with -update", getCRDPath(kind))
		}
	}
}

func deleteDescriptions(content any) {
	switch content := content.(type) {
	case []any:
		for _, item := range content {
			deleteDescriptions(item)
		}
	case map[string]any:
		if _, isText := content["description"].(string); isText {
			delete(content, "description")
		}
		for _, member := range content {
			deleteDescriptions(member)
		}
	}
}
