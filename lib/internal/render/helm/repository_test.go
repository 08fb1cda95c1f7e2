package helm

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const (
	chartFile = "-- app/Chart.yaml --\napiVersion: v2\nname: app\nversion: 1.0.0\n"
	// valuesTemplate renders one object that holds the values.
	valuesTemplate = "-- app/templates/v.yaml --\nkind: V\nv: {{ toJson .Values }}\n"
)

// parseSnapshot reads a txtar archive, in which "name -> target" is a symlink.
func parseSnapshot(archive string) *tree.Snapshot {
	files, links := map[string][]byte{}, map[string]string{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		if name, target, isLink := strings.Cut(f.Name, " -> "); isLink {
			links[name] = target
		} else {
			files[name] = f.Data
		}
	}
	return &tree.Snapshot{Tree: tree.NewMemory(files, links)}
}

// fakeSources serves charts by "URL name version", and downloads by URL.
type fakeSources map[string]string

func (p fakeSources) Repository(_ context.Context, url, _ string) (*tree.Snapshot, error) {
	return nil, fmt.Errorf("no repository %s", url)
}

func (p fakeSources) Chart(ctx context.Context, url, name, version string, _ bool) (*tree.Snapshot, error) {
	archive, err := p.Download(ctx, url+" "+name+" "+version)
	return parseSnapshot(string(archive)), err
}

func (p fakeSources) Download(_ context.Context, url string) ([]byte, error) {
	if content, ok := p[url]; ok {
		return []byte(content), nil
	}
	return nil, fmt.Errorf("%s is not published", url)
}

// newSource is the directory "app" of an archive, with the given helm field in YAML.
func newSource(t testing.TB, archive, options string, remote fakeSources) job.Source {
	t.Helper()
	spec := &v1alpha1.ApplicationSource{}
	if err := yaml.UnmarshalStrict([]byte(options), &spec.Helm); err != nil {
		t.Fatal(err)
	}
	view := input.NewPlanCache(remote).NewReadSet().View(parseSnapshot(archive))
	return job.Source{
		Spec: spec, View: view, Dir: "app", Instance: "team_web",
		Ref: func(name string) (input.View, bool, error) { return view, name == "$values", nil },
		Env: &v1alpha1.Env{{Name: "ARGOCD_APP_NAME", Value: "web"}},
		Target: job.Target{
			HelmMajor: 4, KubeVersion: "1.34.0", ValueFileSchemes: []string{"https", "secrets"},
			HelmRepositories: map[string]string{"shop": "https://charts.example"},
		},
	}
}

func planSource(t testing.TB, src job.Source) *TemplateJob {
	t.Helper()
	j, err := Plan(context.Background(), src)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// summarizeRender returns one line of JSON for each object, or the error.
func summarizeRender(src job.Source) string {
	j, err := Plan(context.Background(), src)
	var output job.Output
	if err == nil {
		output, err = NewEngine(&manifest.Parser{}).Render(j)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(mapSlice(output.Manifests, func(m manifest.Manifest) string { return string(m.JSON) }), "\n")
}

// scenario expects the whole output or, after "error: ", a substring of the message.
type scenario struct{ name, archive, options, expected string }

func runScenarios(t *testing.T, remote fakeSources, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		for _, major := range []int{3, 4} {
			src := newSource(t, s.archive, s.options, remote)
			src.Target.HelmMajor = major
			actual := summarizeRender(src)
			message, fails := strings.CutPrefix(s.expected, "error: ")
			if fails && (!strings.HasPrefix(actual, "error: ") || !strings.Contains(actual, message)) || !fails && actual != s.expected {
				t.Errorf("%s, Helm %d:\nactual  %s\nexpected %s", s.name, major, actual, s.expected)
			}
		}
	}
}
