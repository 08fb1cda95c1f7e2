package e2e

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A consumer starts in a few milliseconds only while it links none of these.
var rendererOnlyModules = []string{
	"github.com/argoproj/", "helm.sh/", "sigs.k8s.io/kustomize/", "k8s.io/",
	"github.com/google/go-jsonnet", "github.com/go-git/", "oras.land/", "github.com/yuin/gopher-lua",
}

func TestConsumersStaySmall(t *testing.T) {
	const limit = 12_000_000
	for _, name := range []string{"diff", "images", "diag"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(getBinaryDirectory(t), "kubectl-drydock_"+name)
			buildInfo, err := buildinfo.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, module := range buildInfo.Deps {
				for _, forbiddenModule := range rendererOnlyModules {
					if strings.HasPrefix(module.Path, forbiddenModule) {
						t.Errorf("links %s: move the code that imports it to the renderer", module.Path)
					}
				}
			}
			file, err := os.Stat(path)
			if err != nil {
				t.Fatal(err)
			}
			if file.Size() > limit {
				t.Errorf("is %d bytes, more than %d", file.Size(), limit)
			}
		})
	}
}
