package settings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

var (
	localDestination  = fleet.Destination{Name: "in-cluster", Namespace: "argocd"}
	remoteDestination = fleet.Destination{Server: "https://spoke", Namespace: "argocd"}
)

func newCommittedObject(file, text string) Object {
	manifests, err := new(manifest.Parser).Split([]byte("apiVersion: " + text))
	if err != nil || !IsRelevant(manifests[0]) && manifests[0].Kind != "AppProject" {
		panic(fmt.Sprint("not a relevant object: ", text, err))
	}
	return Object{Manifest: manifests[0], File: file, Line: 1}
}

func newInputObject(destination fleet.Destination, text string) Object {
	object := newCommittedObject("base", text)
	object.Consumers = []fleet.Destination{destination}
	return object
}

func newRenderedObject(destination fleet.Destination, text string) Object {
	object := newCommittedObject("", text)
	object.Rendered, object.Destination, object.From = true, destination, "Application self"
	return object
}

func formatConfigMap(name, namespace, data string) string {
	return fmt.Sprintf("v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: %q}\ndata: {%s}", name, namespace, data)
}

func formatConfigMapWithID(namespace, id string) string {
	return formatConfigMap("argocd-cm", namespace, "url: "+id+", installationID: "+id)
}

func formatSecret(name, kind, fields string) string {
	return fmt.Sprintf("v1\nkind: Secret\nmetadata: {name: %s, labels: {argocd.argoproj.io/secret-type: %s}}\n%s", name, kind, fields)
}

func formatRepoServer(image string) string {
	return "apps/v1\nkind: Deployment\nmetadata: {name: argocd-repo-server}\nspec: {template: {spec: {containers: [{image: '" + image + "'}]}}}"
}

func newApplications(destination, sources string) []*v1alpha1.Application {
	app := &v1alpha1.Application{}
	text := "{metadata: {name: self, namespace: argocd}, spec: {destination: {namespace: argocd, name: " + destination + "}, sources: [" + sources + "]}}"
	if err := yaml.Unmarshal([]byte(text), app); err != nil {
		panic(err)
	}
	return []*v1alpha1.Application{app}
}

func TestSettingSourcePrecedence(t *testing.T) {
	files := tree.NewMemory(map[string][]byte{
		"values.yaml":                []byte("configs: {cm: {installationID: file}}\nglobal: {image: {tag: v3.1.0}}"),
		"umbrella/Chart.yaml":        []byte("dependencies: [{name: argo-cd, alias: cd}]"),
		"umbrella/values.yaml":       []byte("cd: {configs: {cm: {installationID: umbrella}}}"),
		"copy/Chart.yaml":            []byte("{name: argo-cd, appVersion: v3.4.4}"),
		"overlay/kustomization.yaml": []byte("resources: [../base, .]"),
		"base/kustomization.yaml":    []byte("resources: ['https://raw.githubusercontent.com/argoproj/argo-cd/v2.14.3/manifests/install.yaml']"),
	}, nil)
	const chart = "{chart: argo-cd, helm: {valueFiles: [$repo/values.yaml]}}, {ref: repo}"
	const project = "argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: a, namespace: cd}\nspec: {sourceNamespaces: [team-*]}"
	for name, c := range map[string]struct {
		inputs Inputs
		// expected is the namespace, the installation id, the version and the findings.
		expected string
	}{
		"nothing":           {Inputs{}, "argocd,,"},
		"the roots":         {Inputs{RootNamespaces: []string{"a", "ops", "ops", ""}}, "ops,,"},
		"committed":         {Inputs{Objects: []Object{newCommittedObject("a", formatConfigMapWithID("", "a"))}}, "argocd,a,"},
		"its namespace":     {Inputs{Objects: []Object{newCommittedObject("a", formatConfigMapWithID("cd", "a"))}}, "cd,a,"},
		"other namespace":   {Inputs{RootNamespaces: []string{"ops"}, Objects: []Object{newRenderedObject(localDestination, formatConfigMapWithID("", "a"))}}, "ops,,"},
		"other cluster":     {Inputs{Objects: []Object{newInputObject(remoteDestination, formatConfigMapWithID("", "a")), newRenderedObject(remoteDestination, formatConfigMapWithID("", "b"))}}, "argocd,,"},
		"sent elsewhere":    {Inputs{Objects: []Object{newInputObject(remoteDestination, formatConfigMapWithID("argocd", "a"))}}, "argocd,,"},
		"a workload's base": {Inputs{RootNamespaces: []string{"ops"}, Objects: []Object{newInputObject(localDestination, formatConfigMapWithID("", "a")), newRenderedObject(localDestination, formatConfigMapWithID("", "b"))}}, "ops,,"},
		"not rendered":      {Inputs{Objects: []Object{newInputObject(localDestination, formatConfigMapWithID("", "a"))}}, "argocd,a,"},
		"rendered wins":     {Inputs{Applications: newApplications("in-cluster", chart), Objects: []Object{newCommittedObject("a", formatConfigMapWithID("", "a")), newRenderedObject(localDestination, formatConfigMapWithID("", "b"))}}, "argocd,b,3.1"},
		"conflict":          {Inputs{Objects: []Object{newCommittedObject("b", formatConfigMapWithID("", "b")), newCommittedObject("a", formatConfigMapWithID("", "a"))}}, "argocd,a,,settings.conflict"},
		"value files":       {Inputs{Applications: newApplications("in-cluster", chart)}, "argocd,file,3.1"},
		"chart elsewhere":   {Inputs{Applications: newApplications("spoke", chart)}, "argocd,,"},
		"parameters":        {Inputs{Applications: newApplications("in-cluster", "{chart: argo-cd, helm: {values: 'configs: {cm: {installationID: a}}', parameters: [{name: configs.cm.installationID, value: b}]}}")}, "argocd,b,"},
		"umbrella":          {Inputs{Applications: newApplications("in-cluster", "{path: umbrella}")}, "argocd,umbrella,"},
		"appVersion":        {Inputs{Applications: newApplications("in-cluster", "{path: copy}")}, "argocd,,3.4"},
		"install URL":       {Inputs{Applications: newApplications("in-cluster", "{path: overlay}")}, "argocd,,2.14"},
		"image":             {Inputs{Applications: newApplications("in-cluster", "{path: copy}"), Objects: []Object{newRenderedObject(localDestination, formatRepoServer("host:5000/argocd:v3.2.1@sha256:00"))}}, "argocd,,3.2"},
		"image of no date":  {Inputs{Objects: []Object{newCommittedObject("a", formatRepoServer("quay.io/argoproj/argocd:latest"))}}, "argocd,,"},
		"operator":          {Inputs{Objects: []Object{newCommittedObject("a", "argoproj.io/v1beta1\nkind: ArgoCD\nmetadata: {name: a, namespace: cd}\nspec: {version: v3.0.1, extraConfig: {installationID: op}}")}}, "cd,op,3.0"},
		"any namespace": {Inputs{RootNamespaces: []string{"team-a"}, Objects: []Object{
			newCommittedObject("a", formatConfigMapWithID("cd", "a")), newCommittedObject("b", formatConfigMap("argocd-cmd-params-cm", "cd", "application.namespaces: 'x, team-*'")),
		}}, "cd,a,"},
		"explicit namespace":              {Inputs{Namespace: "cd", RootNamespaces: []string{"argocd"}, Objects: []Object{newCommittedObject("a", formatConfigMapWithID("argocd", "a"))}}, "cd,,"},
		"settings before roots":           {Inputs{RootNamespaces: []string{"team-a"}, Objects: []Object{newCommittedObject("a", formatConfigMapWithID("cd", "a"))}}, "cd,a,"},
		"project before roots":            {Inputs{RootNamespaces: []string{"team-a"}, Objects: []Object{newCommittedObject("a", project)}}, "cd,,"},
		"project in the wrong namespace":  {Inputs{RootNamespaces: []string{"argocd"}, Objects: []Object{newCommittedObject("a", project)}}, "argocd,,"},
		"project that admits a root":      {Inputs{RootNamespaces: []string{"team-a"}, Objects: []Object{newRenderedObject(localDestination, project)}}, "cd,,"},
		"project of another installation": {Inputs{RootNamespaces: []string{"ops"}, Objects: []Object{newRenderedObject(localDestination, project)}}, "ops,,"},
		"renamed own cluster": {Inputs{Objects: []Object{
			newCommittedObject("a", formatSecret("a", "cluster", "stringData: {name: hub, server: 'https://kubernetes.default.svc'}")),
			newRenderedObject(fleet.Destination{Name: "hub"}, formatConfigMapWithID("", "b")),
		}}, "argocd,b,"},
		"invalid keys": {Inputs{Objects: []Object{
			newCommittedObject("a", formatConfigMap("argocd-cm", "", "installationID: kept, resource.exclusions: '[', resource.customizations.typo.Pod: x")),
		}}, "argocd,kept,,settings.invalid,settings.invalid"},
	} {
		c.inputs.Local = func(string, string) tree.Tree { return files }
		s, diagnostics := Resolve(c.inputs)
		actual := []string{s.Namespace, s.Tracking.InstallationID, s.Version}
		for _, d := range diagnostics {
			actual = append(actual, string(d.Code))
		}
		if strings.Join(actual, ",") != c.expected {
			t.Errorf("%s: actual %q %v, expected %s", name, actual, diagnostics, c.expected)
		}
		slices.Reverse(c.inputs.Objects)
		if again, _ := Resolve(c.inputs); again.ComputeDigest() != s.ComputeDigest() {
			t.Errorf("%s: the order of objects counts", name)
		}
	}
}

func TestSummaryContainsNoSecret(t *testing.T) {
	s, diagnostics := Resolve(Inputs{Objects: []Object{
		newCommittedObject("a", formatConfigMap("argocd-cm", "", `application.resourceTrackingMethod: label, kustomize.buildOptions: --enable-helm, jsonnet.enable: "false",
  dex.config: hunter2, resource.customizations.health.a.io_B: abc, resource.exclusions: "[{kinds: [Lease]}]",
  resource.compareoptions: "ignoreResourceStatusField: none"`)),
		newCommittedObject("b", formatConfigMap("argocd-cmd-params-cm", "", "otlp.headers: hunter2")),
		newCommittedObject("c", formatSecret("c", "cluster", "data: {name: ZWFzdA==, config: hunter2}\nstringData: {server: 'https://east/', namespaces: 'a, b'}")),
		newCommittedObject("d", formatSecret("d", "repository", "stringData: {name: stable, type: helm, url: 'https://u:hunter2@charts', password: hunter2}")),
	}})
	actual, _ := json.Marshal(s.Summarize())
	expected := `{"namespace":"argocd","found":true,"trackingMethod":"label","instanceLabelKey":"app.kubernetes.io/instance",` +
		`"kustomizeBuildOptions":"--enable-helm","disabledSourceTypes":["Directory"],"resourceExclusions":[{"kinds":["Lease"]}],"ignoreResourceStatusField":"none",` +
		`"customizations":[{"resource":"a.io/B","healthSHA256":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}],"parameters":["otlp.headers"],` +
		`"clusters":[{"name":"east","server":"https://east/","namespaces":["a","b"]}],"repositories":[{"name":"stable","url":"https://charts","type":"helm"}]}`
	if string(actual) != expected || diagnostics != nil {
		t.Errorf("actual  %s %v\nwant %s", actual, diagnostics, expected)
	}
	if url := s.HelmRepositories()["stable"]; url != "https://charts" {
		t.Errorf("stable is %q", url)
	}
}

func TestClusterNameAndServerShareID(t *testing.T) {
	s, _ := Resolve(Inputs{
		Objects:  []Object{newCommittedObject("a", formatSecret("a", "cluster", "stringData: {name: east, server: 'https://old'}"))},
		Clusters: []Cluster{{Name: "east", Server: "https://east/", KubeVersion: "1.30"}},
	})
	for destination, expected := range map[fleet.Destination]string{
		{Name: "east"}: "https://east 1.30 true", {Server: "https://east"}: "https://east 1.30 true",
		{Name: "in-cluster"}: "https://kubernetes.default.svc  true", {Name: "west"}: "west  false",
	} {
		if c, known := s.FindCluster(destination); fmt.Sprint(c.ID(), " ", c.KubeVersion, " ", known) != expected {
			t.Errorf("%v: actual %v %v, expected %s", destination, c, known, expected)
		}
	}
}

func TestDigestCoversRenderSettings(t *testing.T) {
	digest := func(file, data string) string {
		s, _ := Resolve(Inputs{Objects: []Object{newCommittedObject(file, formatConfigMap("argocd-cm", "", data))}})
		return s.ComputeDigest()
	}
	if digest("a", "url: a") != digest("b", "url: b") {
		t.Error("the file or the URL counts")
	}
	if digest("a", "helm.enable: 'true'") == digest("a", "helm.enable: 'false'") {
		t.Error("helm.enable does not count")
	}
}

func BenchmarkResolveWithoutSettings(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Resolve(Inputs{RootNamespaces: []string{"argocd"}})
	}
}

func TestComponentFlagsOverrideParams(t *testing.T) {
	const deployment = `apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec: {template: {spec: {containers: [{
  args: [--allow-oob-symlinks, --max-combined-directory-manifests-size, 3k],
  env: [{name: ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE, value: 2k}, {name: ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES, value: "true"}]}]}}}`
	params := newCommittedObject("a", formatConfigMap("argocd-cmd-params-cm", "", directorySizeParam+": 1k"))
	if s, _ := Resolve(Inputs{Objects: []Object{params}}); !s.RejectsEscapingSymlinks || s.MaxDirectoryBytes != 1000 || s.HiddenDirectories {
		t.Errorf("without flags: actual %+v", s)
	}
	if s, _ := Resolve(Inputs{Objects: []Object{params, newCommittedObject("b", deployment)}}); s.RejectsEscapingSymlinks || s.MaxDirectoryBytes != 3000 || !s.HiddenDirectories {
		t.Errorf("with flags: actual %+v", s)
	}
}
