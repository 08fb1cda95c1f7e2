package kustomize_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// files is a repository. A content of "-> target" is a symlink.
type files map[string]string

func (f files) snapshot() *tree.Snapshot {
	content, links := map[string][]byte{}, map[string]string{}
	for name, text := range f {
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			links[name] = target
		} else {
			content[name] = []byte(text)
		}
	}
	return &tree.Snapshot{Tree: tree.NewMemory(content, links)}
}

// scenario is a source whose path is "app".
type scenario struct {
	files files
	// options is spec.source.kustomize, and flags is kustomize.buildOptions.
	options, flags string
	// remotes are repositories by "url@revision" and charts by "url name version".
	remotes   map[string]files
	downloads map[string]string
}

var errNotServed = errors.New("not served")

func (s scenario) findRemote(key string) (*tree.Snapshot, error) {
	if found, ok := s.remotes[key]; ok {
		return found.snapshot(), nil
	}
	return nil, errNotServed
}

func (s scenario) Repository(_ context.Context, url, revision string) (*tree.Snapshot, error) {
	return s.findRemote(url + "@" + revision)
}

func (s scenario) Chart(_ context.Context, url, name, version string, _ bool) (*tree.Snapshot, error) {
	return s.findRemote(url + " " + name + " " + version)
}

func (s scenario) Download(_ context.Context, url string) ([]byte, error) {
	if content, ok := s.downloads[url]; ok {
		return []byte(content), nil
	}
	return nil, errNotServed
}

func (s scenario) source(t testing.TB) job.Source {
	t.Helper()
	spec := &v1alpha1.ApplicationSource{}
	if err := yaml.UnmarshalStrict([]byte(s.options), &spec.Kustomize); err != nil {
		t.Fatal(err)
	}
	return job.Source{
		Spec: spec, View: input.NewPlanCache(s).NewReadSet().View(s.files.snapshot()), Dir: "app",
		Env:    &v1alpha1.Env{{Name: "ARGOCD_APP_NAME", Value: "shop"}},
		Target: job.Target{HelmMajor: 4, KubeVersion: "1.34.0", KustomizeBuildOptions: s.flags, Enforcement: job.EnforcementWarn},
	}
}

func (s scenario) plan(t testing.TB) *kustomize.BuildJob {
	t.Helper()
	j, err := kustomize.Plan(t.Context(), s.source(t))
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func (s scenario) key(t *testing.T) string {
	t.Helper()
	key, err := json.Marshal(s.plan(t), json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	return string(key)
}

func newBuilder() *kustomize.Builder {
	parser := new(manifest.Parser)
	return kustomize.NewBuilder(helm.NewEngine(parser), parser)
}

// render returns one line of JSON for each object.
func (s scenario) render(t *testing.T) (string, error) {
	t.Helper()
	j, err := kustomize.Plan(t.Context(), s.source(t))
	if err != nil {
		return "", err
	}
	output, err := newBuilder().Render(j)
	var lines strings.Builder
	for _, m := range output.Manifests {
		lines.Write(m.JSON)
		lines.WriteByte('\n')
	}
	return lines.String(), err
}

// assertOutput compares the whole output with objects, one line of YAML for each.
func (s scenario) assertOutput(t *testing.T, objects ...string) {
	t.Helper()
	var expected string
	for _, object := range objects {
		text, err := yaml.YAMLToJSON([]byte(object))
		if err != nil {
			t.Fatal(err)
		}
		expected += string(text) + "\n"
	}
	if actual, err := s.render(t); err != nil || actual != expected {
		t.Errorf("got error %v and\n%swant\n%s", err, actual, expected)
	}
}

func (s scenario) assertError(t *testing.T, expected string) {
	t.Helper()
	_, err := s.render(t)
	if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), ".drydock-") {
		t.Errorf("got error %v\nwant one with %q, in the repository's paths", err, expected)
	}
}

func formatConfigMap(name, data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {" + data + "}}"
}

func formatDeployment(metadata, spec, containers string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {" + metadata + "}, spec: {" + spec + " template: {spec: {containers: [" + containers + "]}}}}"
}

const componentHeader = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
