package plugin

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

func TestOnlyPlainKustomizeBuildIsNative(t *testing.T) {
	for script, expected := range map[string]bool{
		"kustomize build":                             true,
		" kustomize  build ./ --enable-helm\n":        true,
		"/usr/local/bin/kustomize build .":            true,
		"./kustomize build":                           false,
		"kustomize build overlays/prod":               false,
		"kustomize build . | envsubst":                false,
		"kustomize build . ; rm x":                    false,
		"kustomize build $DIR":                        false,
		"kustomize build --mount a$(b)c":              false,
		"kustomize build --mount a\nkustomize":        false,
		"kustomize build --helm-command wrapper":      false,
		"kustomize build -o out":                      false,
		"kustomize edit set image a; kustomize build": false,
	} {
		if _, actual := ParseBuildOptions(Definition{Generate: []string{"sh", "-c", script}}); actual != expected {
			t.Errorf("%q: actual %t", script, actual)
		}
	}
}

func TestConflictingDefinitionsFailClosed(t *testing.T) {
	plain := Definition{Name: "a", Generate: []string{"kustomize", "build"}}
	helm := Definition{Name: "a", Generate: []string{"kustomize", "build", "--enable-helm"}}
	if _, err := new(Registry).SelectEntry("a", []Definition{plain, plain}); err != nil {
		t.Error(err)
	}
	if _, err := new(Registry).SelectEntry("a", []Definition{plain, helm}); err == nil {
		t.Error("one of two definitions was chosen")
	}
}

func TestVaultPluginErrorSuggestsCompatEngine(t *testing.T) {
	_, err := new(Registry).SelectEntry("secrets", []Definition{{Name: "secrets", Generate: []string{"sh", "-c", "cue export | argocd-vault-plugin generate -"}}})
	if err == nil || !strings.Contains(err.Error(), `{"secrets": {engine: avp-compat}}`) {
		t.Errorf("actual %v", err)
	}
}

func TestPlainVaultPluginNeedsNoPolicy(t *testing.T) {
	for script, expected := range map[string]bool{
		"argocd-vault-plugin generate ./":                                  true,
		"kustomize build --enable-helm . | argocd-vault-plugin generate -": true,
		"argocd-vault-plugin generate other":                               false,
		"argocd-vault-plugin generate . | envsubst":                        false,
		"kustomize build . | envsubst | argocd-vault-plugin generate -":    false,
	} {
		_, err := new(Registry).SelectEntry("secrets", []Definition{{Name: "secrets", Generate: []string{"sh", "-c", script}}})
		if (err == nil) != expected {
			t.Errorf("%q: actual error %v", script, err)
		}
	}
	for name, expected := range map[string]bool{"argocd-vault-plugin": true, "argocd-vault-plugin-helm": true, "team-avp": false} {
		if _, err := new(Registry).SelectEntry(name, nil); (err == nil) != expected {
			t.Errorf("%q: actual error %v", name, err)
		}
	}
}

func TestDiscoveryRules(t *testing.T) {
	files := tree.NewMemory(map[string][]byte{"app/main.cue": nil, "app/a/b/deep.jsonnet": nil, "other/helmfile.yaml": nil}, nil)
	actual := MatchingPlugins([]Definition{
		{Name: "file", FileName: "./*.cue"},
		{Name: "file-in-folder", FileName: "a/*/deep.*"},
		{Name: "file-too-deep", FileName: "*.jsonnet"},
		{Name: "glob", Glob: "**/*.jsonnet"},
		{Name: "glob-elsewhere", Glob: "**/helmfile.yaml"},
		{Name: "file-comes-first", FileName: "absent", Glob: "**"},
		{Name: "no-rule"},
	}, files, "app")
	if expected := []string{"file", "file-in-folder", "glob"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
