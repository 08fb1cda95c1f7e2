package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// textEncoders convert text to the encodings and line endings that editors and shells write.
var textEncoders = map[string]func([]byte) []byte{
	"CRLF":             func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) },
	"byte order mark":  func(text []byte) []byte { return append([]byte("\uFEFF"), text...) },
	"no last line end": func(text []byte) []byte { return bytes.TrimSuffix(text, []byte("\n")) },
	"trailing spaces":  func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("  \n")) },
	"UTF-16": func(text []byte) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
		return encoded
	},
}

// renderWithRewrittenFile renders testdata/saved/fleet.txtar with one of its files rewritten.
func renderWithRewrittenFile(t *testing.T, file, format string, encode func([]byte) []byte) (stdout, stderr string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/saved/fleet.txtar")
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == file })
	archive.Files[i].Data = encode(archive.Files[i].Data)
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return runOffline(t, dir, "render", "-o", format, "--repo-map", originURL+"=.", "--credentials", "credentials.yaml", "--registry-config", "registry.json")
}

func TestFileEncodingsAndLineEndings(t *testing.T) {
	expected, stderrOutput := renderWithRewrittenFile(t, ".drydock.yaml", "yaml", bytes.Clone)
	if count := strings.Count(expected, "kind: ConfigMap"); count != 9 || stderrOutput != "" {
		t.Fatalf("the clean fleet has %d ConfigMaps; stderr %q", count, stderrOutput)
	}
	// Argo CD rejects these too.
	rejected := map[string]string{
		"plain/x.jsonnet, byte order mark": "x.jsonnet.*(byte order mark|UTF-8)",
		"plain/x.jsonnet, UTF-16":          "x.jsonnet.*UTF-",
		"chart/templates/cm.yaml, UTF-16":  "cm.yaml.*UTF-16",
		"chart/values.yaml, UTF-16":        "values.yaml.*UTF-16",
		"chart/prod.yaml, UTF-16":          "prod.yaml.*UTF-16",
	}
	for _, file := range []string{
		".drydock.yaml", ".drydock/plugins.yaml", "clusters.yaml", "credentials.yaml", "registry.json",
		"apps/app.yaml", "apps/set.yaml", "apps/cm.yaml", "config/a.yaml", "config/b.json",
		"chart/Chart.yaml", "chart/values.yaml", "chart/prod.yaml", "chart/templates/cm.yaml",
		"overlay/kustomization.yaml", "overlay/cm.yaml", "plain/cm.yaml", "plain/j.json", "plain/x.jsonnet",
	} {
		for how, encode := range textEncoders {
			name := file + ", " + how
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				actual, stderrOutput := renderWithRewrittenFile(t, file, "yaml", encode)
				if cause, ok := rejected[name]; ok && !regexp.MustCompile(cause).MatchString(stderrOutput) || !ok && (actual != expected || stderrOutput != "") {
					t.Errorf("stderr is %q; the same manifests: %t", stderrOutput, actual == expected)
				}
			})
		}
	}
}

func TestMalformedApplicationsAreReported(t *testing.T) {
	for _, c := range []struct{ file, old, new, expected string }{
		{"apps/app.yaml", "\n", "\r", "apps/app.yaml.*lines end in CR alone"},
		{"apps/app.yaml", "kind: Application", "kind: application", `apps/app.yaml.*no kind "application": write Application`},
		{"apps/set.yaml", "kind: ApplicationSet", "kind: ApplicationSet.", "apps/set.yaml.*write ApplicationSet"},
		{"apps/app.yaml", "kind: Application", "kind: Ａｐｐｌｉｃａｔｉｏｎ", "apps/app.yaml.*write Application"},
		{"apps/app.yaml", "  name: chart\n", "", "apps/app.yaml.*has no name"},
	} {
		_, stderrOutput := renderWithRewrittenFile(t, c.file, "yaml", func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(c.old), []byte(c.new)) })
		if !regexp.MustCompile(`(?m)^error.*` + c.expected).MatchString(stderrOutput) {
			t.Errorf("%s with %q: stderr is %q, expected %q", c.file, c.new, stderrOutput, c.expected)
		}
	}
}

func TestStreamEncodingsAndLineEndings(t *testing.T) {
	stream, _ := renderWithRewrittenFile(t, ".drydock.yaml", "json", bytes.Clone)
	for how, encode := range textEncoders {
		dir := t.TempDir()
		for name, text := range map[string][]byte{"clean": []byte(stream), "saved": encode([]byte(stream))} {
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		for expected, line := range map[string][]string{
			"No changes: 4 Applications": {"diff", "clean", "saved"},
			"No images found":            {"images", "saved"},
			"4 passed":                   {"diag", "test", "saved"},
		} {
			if out, stderrOutput := runOffline(t, dir, line[0], line[1:]...); !strings.Contains(out+stderrOutput, expected) {
				t.Errorf("%s, %v: got %q, expected %q", how, line, out+stderrOutput, expected)
			}
		}
	}
}
