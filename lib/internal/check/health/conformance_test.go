package health

import (
	"encoding/json"
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	argolua "github.com/argoproj/argo-cd/v3/util/lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

const widgetJSON = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"one"},"spec":{"size":2,"parts":["a",null]},"status":{}}`

func runOnWidget(t *testing.T, script string, openLibs bool) scriptResult {
	t.Helper()
	var results []scriptResult
	request := &ScriptRequest{Script: script, OpenLibs: openLibs, Objects: []jsontext.Value{[]byte(widgetJSON)}, TimeoutMilliseconds: 60_000}
	if err := json.Unmarshal(request.Run(), &results); err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func TestScriptFailuresMatchArgoCD(t *testing.T) {
	for _, script := range []string{
		``, `return nil`, `return {}`, `return 1`, `return "Healthy"`, `return {1, 2}`, `if then`, `error({})`,
		`return {status = "Healthy"}`, `return {status = "healthy"}`, `return {message = "m"}`, `return {status = "Healthy", message = 1}`,
		`return {status = "Healthy", message = print}`, `local t = {} t.t = t return t`, `return 1, {status = "Degraded"}`,
		`assert(obj.spec.size + 1 == 3 and #obj.spec.parts == 1)`, `return obj.spec.absent.field`, `assert(next(actionParams) == nil)`,
		`string.len("a")`, `local n = ("a"):len()`, `math.floor(1)`, `table.concat({})`, `coroutine.wrap(print)`, `debug.traceback()`,
		`os.time()`, `require("os").date()`, `require("os").clock()`, `require("string")`, `require("absent")`, `assert(io)`,
		`loadstring("return 1")()`, `local function f() return 1 + f() end f()`,
	} {
		for _, openLibs := range []bool{false, true} {
			object := &unstructured.Unstructured{}
			if err := object.UnmarshalJSON([]byte(widgetJSON)); err != nil {
				t.Fatal(err)
			}
			status, err := argolua.VM{UseOpenLibs: openLibs}.ExecuteHealthLua(object, script)
			expectsFailure := err != nil || status != nil && strings.Contains(status.Message, "invalid health status")
			if actual := runOnWidget(t, script, openLibs); expectsFailure != (actual.Code != "") {
				t.Errorf("%s, with open libraries %t: actual %+v, Argo CD returns %v, %v", script, openLibs, actual, status, err)
			}
		}
	}
}

func TestScriptSelectionMatchesArgoCD(t *testing.T) {
	overrides := map[string]v1alpha1.ResourceOverride{"example.com/Gadget": {Actions: "none"}}
	for _, key := range []string{"example.com/Widget", "example.com/*", "*.example.org/Wid*", "Pod"} {
		overrides[key] = v1alpha1.ResourceOverride{HealthLua: key}
	}
	for _, kind := range [][2]string{
		{"example.com/v1", "Widget"}, {"example.com/v1", "Gadget"}, {"a.example.org/v1", "Widget"}, {"example.org/v1", "Widget"}, {"v1", "Pod"}, {"v1", "Node"},
	} {
		object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": kind[0], "kind": kind[1]}}
		expected, _, err := argolua.VM{ResourceOverrides: overrides}.GetHealthScript(object)
		if actual := strings.Join(findScriptKeys(overrides, object.GroupVersionKind().GroupKind()), " "); err != nil || actual != expected {
			t.Errorf("%v: actual %q, Argo CD returns %q, %v", kind, actual, expected, err)
		}
	}
}

func TestSandboxBlocksFileAccess(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/module.lua", []byte(`return {status = "Healthy"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for script, expected := range map[string]fleet.Code{
		`return dofile("DIR/module.lua")`:                     fleet.CodeHealthSandboxed,
		`return loadfile("DIR/module.lua")()`:                 fleet.CodeHealthSandboxed,
		`io.open("DIR/module.lua")`:                           fleet.CodeHealthSandboxed,
		`pcall(function() io.lines("DIR/x") end)`:             fleet.CodeHealthSandboxed,
		`os.remove("DIR/module.lua")`:                         fleet.CodeHealthSandboxed,
		`os.execute("true")`:                                  fleet.CodeHealthSandboxed,
		`os.getenv("HOME")`:                                   fleet.CodeHealthSandboxed,
		`debug.getfenv(print)`:                                fleet.CodeHealthSandboxed,
		`package.path = "DIR/?.lua" return require("module")`: fleet.CodeHealthFailed,
	} {
		if actual := runOnWidget(t, strings.ReplaceAll(script, "DIR", dir), true); actual.Code != expected {
			t.Errorf("%s: actual %+v, expected %s", script, actual, expected)
		}
	}
	if _, err := os.Stat(dir + "/module.lua"); err != nil {
		t.Error(err)
	}
}
