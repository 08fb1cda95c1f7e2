package pipeline

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages below lib from the lowest layer to the highest. A
// name covers its subpackages, unless a longer name matches.
var layers = [][]string{
	{"internal/memo", "internal/parallel", "internal/textutil", "internal/logfilter", "internal/suggest", "internal/source/repourl", "internal/report/terminal", "fleet"},
	{"internal/kube", "internal/manifest", "internal/cache", "internal/git", "internal/tree", "internal/input", "internal/diff", "internal/mask"},
	{"internal/config", "internal/source", "internal/git/gitpack"},
	{"render", "internal/render", "internal/wardn", "internal/argocd/settings", "internal/argocd/tracking"},
	{"internal/argocd", "internal/executor"},
	{"discover"},
	{"internal/evaluate"},
	{"internal/coverage", "internal/check"},
	{"internal/pipeline", "diff", "images", "diag"},
	{"drydock", "report", "internal/report"},
	{"cli", "internal/schemagen"},
}

// findLayer returns the index in layers of the package called name, or -1.
func findLayer(name string) int {
	index, longest := -1, 0
	for i, layer := range layers {
		for _, prefix := range layer {
			if (name == prefix || strings.HasPrefix(name, prefix+"/")) && len(prefix) > longest {
				index, longest = i, len(prefix)
			}
		}
	}
	return index
}

func TestNoPackageImportsAHigherLayer(t *testing.T) {
	const root = "github.com/kubectl-drydock/drydock/lib/"
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, root+"...").Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(output)) {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, root) })
		importer := strings.TrimPrefix(paths[0], root)
		if findLayer(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
			continue
		}
		for _, path := range paths[1:] {
			if imported := strings.TrimPrefix(path, root); findLayer(imported) > findLayer(importer) {
				t.Errorf("%s imports %s, which is in a higher layer", importer, imported)
			}
		}
	}
}
