package e2e

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

// buildSecretRepository returns a repository with each of five values in a different secret location.
func buildSecretRepository(values []string) fstest.MapFS {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"app.yaml": fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: web}
  source:
    repoURL: %s
    path: chart
    helm:
      valuesObject: {db: {password: %q}}
      parameters: [{name: apiToken, value: %q}]
`, originURL, values[0], values[1]),
		"chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
		"chart/templates/all.yaml": fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {key: %s, token: {{ b64enc .Values.apiToken }} }
stringData: {password: {{ quote .Values.db.password }}, secret: %q}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: copies}
data:
  url: https://user:%s@db.example.com/
  encoded: {{ b64enc .Values.db.password }}
  file: |
    password = {{ .Values.db.password }}
    secret = %[2]s
`, encode(values[2]), values[3], values[4]),
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestDiffOutputContainsNoSecret(t *testing.T) {
	bin, r := getBinaryDirectory(t), rand.New(rand.NewPCG(7, 7))
	secret := func() string {
		const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
		text := []byte("s3")
		for range 10 + r.IntN(30) {
			text = append(text, letters[r.IntN(len(letters))])
		}
		return string(text)
	}
	digest := regexp.MustCompile("masked:[0-9a-f]")
	for iteration := range 5 {
		var oldValues, newValues []string
		for i := range 5 {
			// Each iteration changes one value, which the diff must report.
			if oldValues, newValues = append(oldValues, secret()), append(newValues, secret()); i != iteration {
				newValues[i] = oldValues[i]
			}
		}
		dir := t.TempDir()
		for name, values := range map[string][]string{"old": oldValues, "new": newValues} {
			if err := os.CopyFS(filepath.Join(dir, name), buildSecretRepository(values)); err != nil {
				t.Fatal(err)
			}
		}
		run := func(plugin, stdin string, args ...string) (string, int) {
			command := exec.Command(filepath.Join(bin, "kubectl-drydock_"+plugin), args...)
			command.Dir, command.Env, command.Stdin = dir, []string{"HOME=" + dir}, strings.NewReader(stdin)
			var stdout, stderr strings.Builder
			command.Stdout, command.Stderr = &stdout, &stderr
			_ = command.Run() // The exit code is checked.
			for _, value := range append(oldValues, newValues...) {
				for _, encoding := range []string{value, base64.StdEncoding.EncodeToString([]byte(value))} {
					if output := stdout.String() + stderr.String(); strings.Contains(output, encoding) {
						t.Fatalf("%s %v shows %s:\n%s", plugin, args, encoding, output)
					}
				}
			}
			return stdout.String(), command.ProcessState.ExitCode()
		}
		stream, _ := run("render", "", "--path=new", "--path-orig=old", "--repo-map="+originURL+"=new", "--explain")
		for _, format := range []string{"unified", "summary", "markdown", "html", "json", "yaml"} {
			output, code := run("diff", stream, "-", "-o", format, "-U", "100")
			if code != 1 || digest.MatchString(output) || format != "summary" && !strings.Contains(output, "(masked, changed)") {
				t.Errorf("round %d, %s: exit code %d; expected 1, a masked change and no digest:\n%s", iteration, format, code, output)
			}
		}
	}
}
