package directory

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

type (
	files   = map[string]string
	options = v1alpha1.ApplicationSourceDirectory
)

// planDirectory plans the directory "app". Content that starts with "-> " makes a symlink.
func planDirectory(t *testing.T, o options, repository files) (*ReadJob, error) {
	content, links := map[string][]byte{}, map[string]string{}
	for name, text := range repository {
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			links[name] = target
		} else {
			content[name] = []byte(text)
		}
	}
	return Plan(t.Context(), job.Source{
		Spec: &v1alpha1.ApplicationSource{Directory: &o}, Dir: "app",
		View: input.NewPlanCache(nil).NewReadSet().View(&tree.Snapshot{Tree: tree.NewMemory(content, links)}),
		Env:  &v1alpha1.Env{{Name: "ARGOCD_APP_NAME", Value: "web"}},
	})
}

// summarizeRender returns the rendered names and the locations of warnings, or the error.
func summarizeRender(t *testing.T, o options, repository files) string {
	planned, err := planDirectory(t, o, repository)
	if err != nil {
		return err.Error()
	}
	output, err := Render(planned, new(manifest.Parser))
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, m := range output.Manifests {
		words = append(words, m.Name)
	}
	for _, w := range output.Warnings {
		words = append(words, fmt.Sprintf("!%s:%d", w.File, w.Line))
	}
	return strings.Join(words, " ")
}

func formatObject(name string) string {
	return "apiVersion: v1\nkind: A\nmetadata: {name: " + name + "}\n"
}

func formatJsonnetObject(expression string) string {
	return "{apiVersion: 'v1', kind: 'A', metadata: {name: " + expression + "}}"
}

func TestRenderPlainFiles(t *testing.T) {
	directory := files{"app/a.yaml": formatObject("a"), "app/a/b.yml": formatObject("b"), "app/.c/c.yaml": formatObject("c"), "app/d.YAML": formatObject("d")}
	for _, c := range []struct {
		options
		files
		expected string
	}{
		{options{}, directory, "a"},
		{options{Recurse: true}, directory, "c b a"},
		{options{Recurse: true, Include: "*.{yml,yaml}", Exclude: ".c/*"}, directory, "b a"},
		{options{DisableExtensionFilter: true}, directory, "a d"},
		{options{}, files{"app/a.yaml": "# " + skipMarker + "\n" + formatObject("a")}, ""},
		{options{Recurse: true}, files{"app/a.yaml": "-> ../x/b", "app/gone.yaml": "-> none", "app/d.yaml": "-> ../x", "x/b": formatObject("b")}, "b"},
		{options{Exclude: "*"}, files{"app/a.yaml": "-> ../../x"}, "app/a.yaml: app/a.yaml leads outside the repository"},
		{options{}, files{"app/values.yaml": "a: 1", "app/patch.yaml": "- op: add", "app/t.yaml": "a: b: c"}, "!app/t.yaml:1"},
		{options{}, files{"app/a.yaml": "a: 1\n---\n" + formatObject("a")}, "app/a.yaml:1: the object has no kind"},
		{options{}, files{"app/a.yaml": formatObject("a") + "---\na: 1"}, "app/a.yaml:5: the object has no kind"},
		{options{}, files{"app/a.yaml": "apiVersion: v1\nmetadata: {name: a}"}, "!app/a.yaml:1"},
		{options{}, files{"app/a.yaml": "{apiVersion: apps/v1/, kind: A, metadata: {}}"}, "app/a.yaml:1: the object's apiVersion is neither VERSION nor GROUP/VERSION"},
		{options{}, files{"app/a.yaml": "kind: List\nitems: [{a: 1}]"}, "app/a.yaml:1: the object has no kind"},
		{options{}, files{"app/a.json": `{"extends": []}`}, "app/a.json:1: the object has no kind"},
		{options{}, files{"app/a.json": `{"items": [{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}}]}`}, "a"},
		{options{}, files{"app/a.yaml": strings.ReplaceAll(formatObject("a")+"---\n"+formatObject("b"), "\n", "\r")}, "a !app/a.yaml:1"},
		{options{}, files{"app/Chart.yaml": "apiVersion: v2\nname: c"}, "!app/Chart.yaml:1"},
		{options{}, files{"app/a.yaml": formatObject("a") + "---\nkind: A\nmetadata: {}"}, "app/a.yaml:5: the object has no apiVersion"},
		{options{}, files{"app/a.yaml": formatObject("a") + "a: b: c"}, "app/a.yaml:4: invalid YAML: mapping values are not allowed in this context"},
		{options{}, files{"app/a.json": "{}\n{}"}, "app/a.json:2: invalid JSON: the file must contain exactly one object"},
		{options{}, files{"app/a.json": "[]"}, "app/a.json: the document is a list or a single value, not an object"},
		{options{}, files{"app/a.yaml": strings.Repeat("#", maxCombinedBytes), "app/b.yaml": "#"}, "app/b.yaml: the source's files exceed the limit of 10000000 bytes together: split the Application, exclude files, or match Argo CD's setting with --max-directory-size"},
	} {
		if actual := summarizeRender(t, c.options, c.files); actual != c.expected {
			t.Errorf("actual %q, expected %q", actual, c.expected)
		}
	}
}

func TestRenderJsonnet(t *testing.T) {
	type jsonnet = v1alpha1.ApplicationSourceJsonnet
	type variables = []v1alpha1.JsonnetVar
	for _, c := range []struct {
		jsonnet
		files
		expected string
	}{
		{jsonnet{}, files{"app/a.jsonnet": "[" + formatJsonnetObject("'a'") + ", null, {kind: 'List', items: [" + formatJsonnetObject("'b'") + "]}]"}, "a b"},
		{jsonnet{ExtVars: variables{{Name: "e", Value: "$ARGOCD_APP_NAME"}}, TLAs: variables{{Name: "n", Value: "import 'n'", Code: true}}},
			files{"app/a.jsonnet": "function(n) " + formatJsonnetObject("std.extVar('e') + n"), "app/n": "1 + 1"}, "web2"},
		{jsonnet{ExtVars: variables{{Name: "e", Value: "$$ARGOCD_APP_NAME"}}},
			files{"app/a.jsonnet": "import 'o'", "app/b.jsonnet": "import 'o'", "app/c.jsonnet": "import 'o'", "app/o": formatJsonnetObject("std.extVar('e')")}, "$ARGOCD_APP_NAME web web"},
		{jsonnet{Libs: []string{"one", "/two"}}, files{"app/a.jsonnet": formatJsonnetObject("import 'n'"), "one/n": "'1'", "two/n": "importstr 'm'", "one/m": "m"}, "m"},
		{jsonnet{}, files{"app/a.jsonnet": formatJsonnetObject(`(import /* c */ "\u006e") + (importstr # c` + "\n" + `@'it''s')`), "app/n": "'a'", "app/it's": "b"}, "ab"},
		{jsonnet{}, files{"app/a.jsonnet": "local unused = import '/etc/x'; " + formatJsonnetObject("import 'n'"), "app/n": "'same name, other content'"}, "same name, other content"},
		{jsonnet{}, files{"app/a.jsonnet": "import 'l'", "app/l": "-> ../../x"}, `app/a.jsonnet: app/a.jsonnet:1: import "l" leads outside the repository`},
		{jsonnet{}, files{"app/a.jsonnet": "import 'e'", "app/e": "\nerror 'no'"}, "app/a.jsonnet: app/e:2: no"},
		{jsonnet{}, files{"app/a.jsonnet": "{a: 1}"}, "app/a.jsonnet: an object in its output has no kind"},
		{jsonnet{}, files{"app/a.jsonnet": "\ufeff{}"}, `app/a.jsonnet: app/a.jsonnet:1:1 Could not lex the character '\ufeff': save Jsonnet as UTF-8 with no byte order mark, as Argo CD needs`},
		{jsonnet{Libs: []string{"../x"}}, files{"app/a.jsonnet": "[]"}, `jsonnet lib "../x": ../x leads outside the repository`},
	} {
		if actual := summarizeRender(t, options{Jsonnet: c.jsonnet}, c.files); actual != c.expected {
			t.Errorf("actual %q, expected %q", actual, c.expected)
		}
	}
}

func TestPlanningDoesNotParseJsonnet(t *testing.T) {
	planned, err := planDirectory(t, options{}, files{"app/a.jsonnet": strings.Repeat("[", 1<<20) + "import 'b'", "app/b": "import 'a.jsonnet'", "app/c": ""})
	if err != nil || !planned.HasJsonnet() || len(planned.Jsonnet.Imports.Files) != 2 {
		t.Errorf("actual %+v, %v", planned, err)
	}
}

func TestUntrackedImportIsRejected(t *testing.T) {
	planned, _ := planDirectory(t, options{}, files{"app/a.jsonnet": "import 'b'", "app/b": "[]"})
	planned.Jsonnet.Imports = planned.Files
	_, err := Render(planned, new(manifest.Parser))
	if unlisted, ok := errors.AsType[*job.UntrackedInputError](err); !ok || unlisted.Name != "app/b" {
		t.Errorf("actual %v", err)
	}
}
