package parity

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/internal/reference"
	"github.com/kubectl-drydock/drydock/internal/remotetest"
	"github.com/kubectl-drydock/drydock/lib/fleet"

	// The renderer is built by an executable, so without this, go test would reuse a result after the code changed.
	_ "github.com/kubectl-drydock/drydock/lib/drydock"
)

var cluster = reference.Cluster{
	KubeVersion:   "1.34.0",
	APIVersions:   []string{"flag.example/v1"},
	ClusterScoped: []string{"Namespace", "ClusterRole", "CustomResourceDefinition", "Widget"},
}

// inferredAPIs names the installation that is rendered without --api-versions.
const inferredAPIs = "inferred APIs"

// installation is one Argo CD, and the Applications that it runs.
type installation struct {
	name, version string
	helmMajor     int
	config        map[string]string
	// destination is the namespace that the Applications deploy to.
	destination string
	cases       caseSet
}

// tempDir is a temporary directory that exists until the process exits.
var tempDir string

func TestMain(m *testing.M) {
	tempDir = must(os.MkdirTemp("", "parity-"))
	defer os.RemoveAll(tempDir)
	m.Run()
}

func TestRenderMatchesArgoCD(t *testing.T) {
	renderer := filepath.Join(must(reference.Plugins(t.TempDir(), "render")), "kubectl-drydock_render")
	enableHelm := map[string]string{"kustomize.buildOptions": "--enable-helm --load-restrictor LoadRestrictionsNone"}
	for _, in := range []installation{
		{"helm4", "3.6", 4, enableHelm, "team", readCases(t, "helm.yaml").withCombinations("charts/echo")},
		{"helm3", "3.4", 3, enableHelm, "team", readCases(t, "helm.yaml").withCombinations("charts/echo")},
		{inferredAPIs, "3.6", 4, enableHelm, "team", readCases(t, "helm.yaml").filterByPrefix("helm-default-apis", "fails-helm-document-annotation")},
		{"kustomize", "3.6", 4, map[string]string{"kustomize.path.v5": "kustomize"}, "team",
			readCases(t, "kustomize.yaml", "directory.yaml").withCombinations("kustomize/base")},
		{"label", "3.6", 4, map[string]string{"application.resourceTrackingMethod": "label", "application.instanceLabelKey": "example.org/app"}, "team",
			readCases(t, "directory.yaml").excludeByPrefix("directory-with-a-name")},
		{"legacy label", "3.6", 4, map[string]string{"application.resourceTrackingMethod": "label", "application.instanceLabelKey": "applications.argoproj.io/app-name"}, "team",
			readCases(t, "directory.yaml").filterByPrefix("directory-workloads", "fails-directory-absent")},
		{"annotation+label", "3.6", 4, map[string]string{"application.resourceTrackingMethod": "annotation+label", "installationID": "blue"}, "team",
			readCases(t, "directory.yaml")},
		{"no namespace", "3.6", 4, enableHelm, "",
			readCases(t, "helm.yaml", "directory.yaml").filterByPrefix("helm-defaults", "helm-inflated-merged", "directory-repeats", "fails-directory-absent")},
		{"types off", "3.6", 4, map[string]string{"helm.enable": "false", "kustomize.enable": "false", "jsonnet.enable": "false"}, "team",
			readCases(t, "helm.yaml", "kustomize.yaml", "directory.yaml").filterByPrefix("helm-family", "helm-release-name", "kustomize-prefix", "jsonnet-object", "fails-two-types")},
	} {
		t.Run(in.name, func(t *testing.T) { in.compare(t, renderer) })
	}
}

func TestMissingExecutableIsAnError(t *testing.T) {
	if _, err := reference.Environment(t.TempDir(), tempDir, 4); err == nil || !strings.Contains(err.Error(), "make tools") {
		t.Errorf("got %v", err)
	}
}

func (in installation) compare(t *testing.T, renderer string) {
	variables, err := reference.Environment("../.tools", tempDir, in.helmMajor)
	expectNoError(t, err)
	for name, value := range variables {
		t.Setenv(name, value)
	}
	dir, server := serveSources(t)
	apps := in.cases.buildApplications(server, in.destination)
	in.writeFleet(t, filepath.Join(dir, "fleet.yaml"), apps)
	revision := commitSources(t, dir, server+repositoryPath)
	plainHTTP := "--credentials=" + remotetest.Credentials(t, fmt.Sprintf("- {url: %q, plainHTTP: true}", server))
	unmasked, masked := in.renderWithDrydock(t, renderer, dir, plainHTTP, "--show-secrets"), in.renderWithDrydock(t, renderer, dir, plainHTTP)
	argoCD := reference.ArgoCD{Config: in.config, Cluster: cluster}
	expectCombinationsRender(t, unmasked)

	for _, app := range apps {
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			expected, argoCDErr := argoCD.Render(t.Context(), app, newRepoServer(t, app, server, revision))
			sort, _, _ := strings.Cut(app.Name, "-")
			if sort != "mixed" && (argoCDErr != nil) != (sort == "fails") {
				t.Errorf("the case name does not match the outcome: Argo CD's error is %v", argoCDErr)
			}
			actual := unmasked[app.QualifiedName()]
			if actual == nil {
				t.Fatal("the Application was not discovered")
			}
			t.Logf("sources: %s\nArgo CD's error: %v\nours: %s %s %v", must(json.Marshal(app.Spec.GetSources())), argoCDErr, actual.Status, actual.Error, actual.Diagnostics)
			expectEqualObjects(t, "with --show-secrets", expected, argoCDErr, actual)
			expectEqualObjects(t, "by default", withoutSecrets(expected), argoCDErr, withoutMasked(masked[app.QualifiedName()]))
		})
	}
}

// newRepoServer returns a repo-server for a single case, since Argo CD writes into the tree
// that it renders. Fetching is slow, so it is skipped where it cannot affect the result.
func newRepoServer(t *testing.T, app *v1alpha1.Application, server, revision string) reference.RepoServer {
	dir := t.TempDir()
	if app.Spec.HasMultipleSources() || app.Spec.Source.TargetRevision != "" {
		return reference.Fetching(dir)
	}
	expectNoError(t, writeSources(dir, server))
	return reference.CheckedOut(dir, revision)
}

func expectEqualObjects(t *testing.T, mode string, expected []*unstructured.Unstructured, argoCDErr error, actual *fleet.Application) {
	t.Helper()
	if (argoCDErr == nil) != (actual.Status == fleet.Pass) {
		t.Errorf("%s, only one of the two fails", mode)
	} else if difference := must(reference.Difference(expected, actual)); difference != "" {
		t.Errorf("%s, -Argo CD +ours:\n%s", mode, difference)
	}
}

func withoutSecrets(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return object.GetKind() == "Secret" })
}

func withoutMasked(app *fleet.Application) *fleet.Application {
	app.Manifests = slices.DeleteFunc(app.Manifests, func(m jsontext.Value) bool { return bytes.Contains(m, []byte(`"kind":"Secret"`)) })
	return app
}

// expectCombinationsRender checks that enough random combinations render, since two failures also count as equal.
func expectCombinationsRender(t *testing.T, records map[string]*fleet.Application) {
	statuses := map[fleet.Status]int{}
	for _, record := range records {
		if strings.HasPrefix(record.Name, "mixed-") {
			statuses[record.Status]++
		}
	}
	if statuses[fleet.Pass] < statuses[fleet.Fail] {
		t.Errorf("most random combinations fail: %v", statuses)
	}
}

// writeFleet writes the Applications and the settings.
func (in installation) writeFleet(t *testing.T, name string, apps []*v1alpha1.Application) {
	text := fmt.Appendf(nil, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm, namespace: %s}\ndata: %s\n",
		reference.Namespace, must(json.Marshal(in.config)))
	for _, app := range apps {
		text = fmt.Appendf(text, "---\n%s", must(yaml.Marshal(app)))
	}
	expectNoError(t, os.WriteFile(name, text, 0o644))
}

// renderWithDrydock returns the renderer's records by namespace/name.
func (in installation) renderWithDrydock(t *testing.T, renderer, dir string, flags ...string) map[string]*fleet.Application {
	var stdout, stderr bytes.Buffer
	render := exec.Command(renderer, "--path", dir, "--entry", "fleet.yaml", "-o", "json", "--cache-dir", t.TempDir(),
		"--argocd-version", in.version, "--kube-version", cluster.KubeVersion)
	if in.name != inferredAPIs {
		render.Args = append(render.Args, "--api-versions", strings.Join(cluster.APIVersions, ","))
	}
	render.Args = append(render.Args, flags...)
	render.Stdout, render.Stderr = &stdout, &stderr
	if err := render.Run(); render.ProcessState.ExitCode() != 2 {
		t.Fatalf("some Applications fail, so expected exit code 2, got %v\n%s", err, &stderr)
	}
	records, err := reference.Records(stdout.Bytes())
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return records
}
