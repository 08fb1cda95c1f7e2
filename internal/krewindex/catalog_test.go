package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite .krew.yaml")

func expectNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadCatalog(t *testing.T) *catalog {
	t.Helper()
	t.Chdir("../..")
	c, err := readCatalog("plugins.yaml")
	expectNoError(t, err)
	return c
}

func TestBotTemplateMatchesCatalog(t *testing.T) {
	var expected strings.Builder
	expectNoError(t, loadCatalog(t).writeTemplate(&expected, "drydock-diff"))
	if *update {
		expectNoError(t, os.WriteFile(".krew.yaml", []byte(expected.String()), 0o644))
	}
	actual, err := os.ReadFile(".krew.yaml")
	expectNoError(t, err)
	if difference := cmp.Diff(expected.String(), string(actual)); difference != "" {
		t.Errorf("run `make docs`:\n%s", difference)
	}
}

func TestBotTemplateExpandsToTheManifest(t *testing.T) {
	c, dist := loadCatalog(t), t.TempDir()
	var checksums strings.Builder
	for _, p := range c.Platforms {
		fmt.Fprintf(&checksums, "digest-of-%[1]s  %[1]s\n", p.formatArchiveName("v1.2.3"))
	}
	expectNoError(t, os.WriteFile(filepath.Join(dist, "checksums.txt"), []byte(checksums.String()), 0o644))
	expectNoError(t, writeIndex(c, dist, "v1.2.3", ""))
	actualManifest, err := os.ReadFile(filepath.Join(dist, "plugins", "drydock-diff.yaml"))
	expectNoError(t, err)

	bot, err := template.New(".krew.yaml").Funcs(template.FuncMap{"addURIAndSha": func(url, tag string) string {
		url = strings.ReplaceAll(url, "{{ .TagName }}", tag)
		return fmt.Sprintf("uri: %s\n    sha256: \"digest-of-%s\"", url, filepath.Base(url))
	}}).ParseFiles(".krew.yaml")
	expectNoError(t, err)
	var expanded strings.Builder
	expectNoError(t, bot.Execute(&expanded, map[string]string{"TagName": "v1.2.3"}))
	if difference := cmp.Diff(string(actualManifest), expanded.String()); difference != "" {
		t.Error(difference)
	}

	const windows = `
      matchLabels: {os: windows, arch: arm64}
    uri: https://github.com/kubectl-drydock/drydock/releases/download/v1.2.3/drydock_v1.2.3_windows_arm64.zip
    sha256: "digest-of-drydock_v1.2.3_windows_arm64.zip"
    bin: kubectl-drydock_diff.exe
    files:
    - {from: kubectl-drydock_diff.exe, to: .}
    - {from: kubectl-drydock_render.exe, to: .}
    - {from: LICENSE, to: .}
`
	if !strings.Contains(string(actualManifest), windows) {
		t.Errorf("no%sin\n%s", windows, actualManifest)
	}
}

func TestEveryPluginIsBuiltForEveryPlatform(t *testing.T) {
	c := loadCatalog(t)
	type build struct {
		Main, Binary string
		Targets      []platform
	}
	var releaser struct{ Builds []build }
	content, err := os.ReadFile(".goreleaser.yaml")
	expectNoError(t, err)
	expectNoError(t, yaml.Unmarshal(content, &releaser))

	var builds []build
	var directories []string
	for _, p := range c.Plugins {
		if expected := "kubectl-" + strings.ReplaceAll(p.Name, "-", "_"); p.Binary != expected {
			t.Errorf("kubectl looks for %s, not %s", expected, p.Binary)
		}
		builds = append(builds, build{"./cmd/" + p.Binary, p.Binary, c.Platforms})
		directories = append(directories, filepath.Join("cmd", p.Binary))
	}
	if difference := cmp.Diff(builds, releaser.Builds); difference != "" {
		t.Errorf(".goreleaser.yaml differs from the catalog:\n%s", difference)
	}
	commandDirectories, err := filepath.Glob("cmd/*")
	expectNoError(t, err)
	if slices.Sort(directories); !slices.Equal(commandDirectories, directories) {
		t.Errorf("cmd contains %v, and the catalog %v", commandDirectories, directories)
	}
}

func TestInvalidReleasesAreRejected(t *testing.T) {
	c := loadCatalog(t)
	for version, expected := range map[string]string{"1.2.3": "needs one like v1.2.3", "v2.0.0": "no archive of v2.0.0"} {
		_, err := c.listDownloads(version, "", "abc  drydock_v1.2.3_linux_amd64.tar.gz\n")
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", version, err, expected)
		}
	}
}
