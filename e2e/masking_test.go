package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// maskingFixture is a directory with an "old" and a "new" tree, and a cache.
type maskingFixture struct {
	t   *testing.T
	dir string
}

func newMaskingFixture(t *testing.T, oldFiles, newFiles map[string]string) maskingFixture {
	f := maskingFixture{t, t.TempDir()}
	for side, files := range map[string]map[string]string{"old": oldFiles, "new": newFiles} {
		repository := randomRepository{t: t, dir: filepath.Join(f.dir, side)}
		for name, content := range files {
			repository.write(name, []byte(content+"\n"))
		}
	}
	return f
}

// runPlugin runs a plugin on the new tree, and returns its output and exit code.
func (f maskingFixture) runPlugin(plugin string, args ...string) (stdout, stderr string, exitCode int) {
	command := exec.Command(filepath.Join(getBinaryDirectory(f.t), "kubectl-drydock_"+plugin), append(args, "--path=new", "--repo-map="+originURL+"=new", "--offline")...)
	var out, errOut strings.Builder
	command.Dir, command.Env, command.Stdout, command.Stderr = f.dir, []string{"DRYDOCK_CACHE_DIR=" + filepath.Join(f.dir, "cache")}, &out, &errOut
	_ = command.Run() // The caller checks the exit code.
	return out.String(), errOut.String(), command.ProcessState.ExitCode()
}

func (f maskingFixture) readCache() string {
	var content []byte
	err := filepath.WalkDir(filepath.Join(f.dir, "cache"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.ReadFile(name)
		content = append(content, file...)
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		f.t.Fatal(err)
	}
	return string(content)
}

func formatApplicationBody(name, path, options string) string {
	return fmt.Sprintf("metadata: {name: %s, namespace: argocd}, spec: {project: default, destination: {server: 'https://kubernetes.default.svc', namespace: a}, "+
		"source: {repoURL: '%s', path: %s, %s}}", name, originURL, path, options)
}

func formatApplication(name, path, options string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: Application, " + formatApplicationBody(name, path, options) + "}"
}

// listSecretPlacements returns repositories in which SECRET marks the secret.
func listSecretPlacements() map[string]map[string]string {
	const (
		chart          = "{apiVersion: v2, name: c, version: 1.0.0}"
		secretTemplate = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {conf: 'connect {{ .Values.word }} now'}}"
		word           = "helm: {valuesObject: {word: SECRET}}"
	)
	type files = map[string]string
	inManifest := func(manifest string) files { return files{"a/m.yaml": manifest} }
	inConfigMap := func(key, value string) files {
		return inManifest(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {%s: %q}}", key, value))
	}
	inContainer := func(fields string) files {
		return inManifest("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: nginx, " + fields + "}]}}")
	}
	inChart := func(application string) files {
		return files{"app.yaml": application, "b/Chart.yaml": chart, "b/templates/s.yaml": secretTemplate}
	}
	withFiles := func(base files, pairs ...string) files {
		for i := 0; i < len(pairs); i += 2 {
			base[pairs[i]] = pairs[i+1]
		}
		return base
	}
	parent := formatApplication("a", "a", "")
	return map[string]files{
		"environment":       inContainer("env: [{name: DB_PASSWORD_PROD, value: SECRET}]"),
		"argument":          inContainer("args: [--api-token, SECRET]"),
		"command":           inContainer("command: [sh, -c, 'run --password=SECRET']"),
		"ConfigMap key":     inConfigMap("passwordAdmin", "SECRET"),
		"INI":               inConfigMap("f", "[db]\npassword = SECRET\n"),
		"properties":        inConfigMap("f", "db.password=SECRET\n"),
		"JSON":              inConfigMap("f", `{"db":{"apiKey":"SECRET"}}`),
		"YAML":              inConfigMap("f", "db:\n  clientSecret:\n    SECRET\n"),
		"TOML":              inConfigMap("f", "[db]\ntoken = \"SECRET\"\n"),
		"private key":       inConfigMap("f", "-----BEGIN EC PRIVATE KEY-----\nSECRET\n-----END EC PRIVATE KEY-----\n"),
		"connection string": inConfigMap("f", "Server=db;Pwd=SECRET;Database=a"),
		"MySQL DSN":         inConfigMap("f", "app:SECRET@tcp(db)/a"),
		"webhook":           inConfigMap("f", "https://hooks.slack.com/services/T0/B0/SECRET"),
		"token format":      inConfigMap("f", "ghp_SECRET0123456789abcdef"),
		"custom resource":   inManifest("{apiVersion: example.com/v1, kind: Database, metadata: {name: d}, spec: {users: [{name: a, password: SECRET}]}}"),
		"copied Secret":     inManifest(`{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {copy: '{"stringData":{"a":"SECRET"}}'}}}`),
		"sensitive annotation": withFiles(inManifest("{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {note: SECRET}}}"),
			"cm.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, data: {resource.sensitive.mask.annotations: note}}"),
		"malformed patch": {
			"a/s.yaml":             "{apiVersion: v1, kind: Secret, metadata: {name: s}}",
			"a/kustomization.yaml": "resources: [s.yaml]\npatches:\n- target: {kind: Secret}\n  patch: |\n    - op: add\n      path: /stringData/a\n     value: SECRET",
		},
		"flow from valuesObject": inChart(formatApplication("b", "b", word)),
		"flow from values":       inChart(formatApplication("b", "b", "helm: {values: 'word: SECRET'}")),
		"flow from a parameter":  inChart(formatApplication("b", "b", "helm: {parameters: [{name: word, value: SECRET}]}")),
		"flow from a patch": {
			"app.yaml": formatApplication("a", "a", "kustomize: {patches: [{target: {kind: Secret}, patch: '{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {b: SECRET}}'}]}"),
			"a/s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: x}}", "a/kustomization.yaml": "resources: [s.yaml]",
		},
		"flow from a Jsonnet variable": {
			"app.yaml":    formatApplication("a", "a", "directory: {jsonnet: {extVars: [{name: word, value: SECRET}]}}"),
			"a/s.jsonnet": "{apiVersion: 'v1', kind: 'Secret', metadata: {name: 's'}, stringData: {a: std.extVar('word')}}",
		},
		"flow in a child": withFiles(inChart(parent), "a/b.yaml", formatApplication("b", "b", word)),
		"flow through a parent": withFiles(inChart(formatApplication("a", "a", word)),
			"a/Chart.yaml", chart, "a/templates/b.yaml", formatApplication("b", "b", "helm: {values: 'word: {{ .Values.word }}'}")),
		"flow from a generator": inChart("{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s, namespace: argocd}, spec: {generators: [list: {elements: [word: SECRET]}], " +
			"template: {" + formatApplicationBody("b", "b", "helm: {values: 'word: {{word}}'}") + "}}}"),
	}
}

func TestSecretIsMaskedInEveryLocation(t *testing.T) {
	for name, placement := range listSecretPlacements() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(15, uint64(len(name))))
			var secrets [2]string
			var sides [2]map[string]string
			for i := range sides {
				secrets[i], sides[i] = fmt.Sprintf("Zq%016x", random.Uint64()), map[string]string{"app.yaml": formatApplication("a", "a", "")}
				for file, content := range placement {
					sides[i][file] = strings.ReplaceAll(content, "SECRET", secrets[i])
				}
			}
			f := newMaskingFixture(t, sides[0], sides[1])
			for _, args := range [][]string{
				{"render", "--shard=1/2"}, {"render", "--shard=2/2"}, {"diff", "--path-orig=old", "-o", "json"}, {"diff", "--path-orig=old", "-o", "markdown"},
				{"render", "-o", "json"}, {"render", "--list", "-o", "yaml"}, {"diag", "--render"},
			} {
				stdout, stderr, exitCode := f.runPlugin(args[0], args[1:]...)
				expectedCode := 1
				if name == "malformed patch" {
					expectedCode = 2
				}
				if args[0] == "diff" && exitCode != expectedCode {
					t.Errorf("%v: exit code %d, expected %d:\n%s%s", args, exitCode, expectedCode, stdout, stderr)
				}
				for location, content := range map[string]string{"output": stdout + stderr, "cache": f.readCache()} {
					for _, secret := range secrets {
						if strings.Contains(content, secret) || strings.Contains(content, base64.RawStdEncoding.EncodeToString([]byte(secret))) {
							t.Fatalf("after %v, the %s contains %s:\n%s", args, location, secret, content)
						}
					}
				}
			}
		})
	}
}

func TestMaskingChangesNoRiskOrImage(t *testing.T) {
	const workload = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: binding}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer-2024x, namespace: kube-system}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: role}, rules: [{apiGroups: [cert-manager.io], resources: [certificaterequests], resourceNames: [root-certificate], verbs: ['*']}]}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-frontend-v2}, spec: {template: {spec: {volumes: [{name: v, hostPath: {path: /var/run/docker.sock}}],
  containers: [{name: privileged-agent, image: 'example.com/other:1.2.3', securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN, CAP_SYS_PTRACE]}}}]}}}}
`
	words := strings.FieldsFunc(workload, func(r rune) bool { return strings.ContainsRune(" \n{}[],'", r) })
	random := rand.New(rand.NewPCG(4, 4))
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	const iterationCount = 3
	for iteration := range iterationCount {
		// Across the iterations, every key and value of the workload is also a secret.
		var entries []string
		for i := iteration; i < len(words); i += iterationCount {
			entries = append(entries, fmt.Sprintf("k%d-token: %q", i, strings.TrimSuffix(words[i], ":")))
		}
		application := formatApplication("a", "a", "")
		f := newMaskingFixture(t, map[string]string{"app.yaml": application, "a/m.yaml": ""}, map[string]string{
			"app.yaml": application, "a/m.yaml": workload + "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {" + strings.Join(entries, ", ") + "}}",
		})
		listFindings := func(flags ...string) (findings struct {
			Risks  []map[string]any
			Images string
		}) {
			report, stderr, _ := f.runPlugin("diff", append(flags, "--path-orig=old", "-o", "json")...)
			if err := json.Unmarshal([]byte(report), &findings); err != nil {
				t.Fatal(err, stderr)
			}
			findings.Images, _, _ = f.runPlugin("images", append([]string{"diff", "--path-orig=old", "-o", "json"}, flags...)...)
			return findings
		}
		masked, unmasked := listFindings(), listFindings("--show-secrets")
		if len(unmasked.Risks) != 3 || !strings.Contains(unmasked.Images, "example.com/other:1.2.3") || !reflect.DeepEqual(masked, unmasked) {
			t.Errorf("secrets %v\nmasked: %v\nshown:  %v", entries, masked, unmasked)
		}
	}
}
