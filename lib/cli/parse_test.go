package cli

import (
	"context"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

type parseResult struct {
	Command, Format string
	Arguments       []string
	Request         fleet.Request
}

func parseArgs(t *testing.T, args ...string) (actual parseResult, err error) {
	t.Setenv("DRYDOCK_CACHE_DIR", "")
	newCommand := func(name string, subcommands ...*Command) *Command {
		return &Command{Name: name, MaxArguments: 2, Subcommands: subcommands, Flags: []Flag{OutputFlag(&actual.Format, "json", "yaml")},
			Run: func(_ context.Context, invocation *Invocation) error {
				actual.Command, actual.Arguments, actual.Request = name, invocation.Arguments, invocation.Request
				return nil
			}}
	}
	err = newCommand("top", newCommand("sub")).execute(t.Context(), args)
	return actual, err
}

func TestFlagsAreAcceptedInAnyPosition(t *testing.T) {
	expected := parseResult{"sub", "json", []string{"old", "-"}, fleet.Request{Path: "sub", Offline: true, Selector: "a=b,c!=d", Apps: []string{"x", "y"}}}
	for _, line := range []string{
		"sub old - -o json --path sub --offline -l a=b,c!=d --app x,y",
		"--repo sub -ojson --offline sub -la=b,c!=d old --app x --app=y -",
		"--output=yaml -o=json --path=other --repo sub sub --selector a=b,c!=d --offline=true --app x,y -- old -",
	} {
		actual, err := parseArgs(t, strings.Fields(line)...)
		if diff := cmp.Diff(expected, actual); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", line, err, diff)
		}
	}
}

func TestUsageErrorsNameTheCause(t *testing.T) {
	for line, expected := range map[string]string{
		"--ofline":              "unknown flag --ofline (did you mean --offline?); see `kubectl drydock-top --help`",
		"sub a b c":             "unexpected argument \"c\"; see `kubectl drydock-top sub --help`",
		"--ref-orig --offline":  "--ref-orig needs a value",
		"--ref=":                `invalid value "" for --ref: the value is empty`,
		"-o xml":                `invalid value "xml" for --output: expected one of json, yaml`,
		"--shard 3/2":           "expected I/N",
		"--parallelism -1":      "expected a whole number",
		"--offline=perhaps":     `invalid value "perhaps" for --offline;`,
		"--check spelling":      "expected all, or any of",
		"--max-fetch-size 1.5X": "expected a size",
	} {
		if _, err := parseArgs(t, strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", line, err, expected)
		}
	}
}

// A Request field without a flag in declareRendererFlags would not reach the renderer subprocess.
func TestEveryFieldOfARequestIsForwarded(t *testing.T) {
	var expected fleet.Request
	for _, field := range reflect.VisibleFields(reflect.TypeOf(expected)) {
		switch value := reflect.ValueOf(&expected).Elem().FieldByIndex(field.Index).Addr().Interface().(type) {
		case *fleet.Options:
		case *bool:
			*value = true
		case *string:
			*value = "-a b,=" + field.Name
		case *[]string:
			*value = []string{"--first", field.Name}
		case *int:
			*value = len(field.Name)
		case *int64:
			*value = 1 << 40
		case *time.Duration:
			*value = 1500 * time.Millisecond
		case *fleet.Shard:
			*value = fleet.Shard{Index: 2, Count: 3}
		case *[]fleet.Check:
			*value = fleet.AllChecks()
		case *func() ([]fleet.Resolution, error):
			*value = readResolutionsFromStdin
		default:
			t.Fatalf("give %s a value in this test", field.Name)
		}
	}
	expected.Entries, expected.RepoMap = []string{"a,b"}, []string{"https://git.example.com/a,b=c d"}
	// Only the renderer writes to a directory.
	expected.Exclude = nil
	actual, err := parseArgs(t, formatRendererArgs(expected)...)
	if actual.Request.LoadResolutions == nil {
		t.Error("LoadResolutions was not forwarded")
	}
	expected.LoadResolutions, actual.Request.LoadResolutions = nil, nil // Functions cannot be compared.
	if diff := cmp.Diff(expected, actual.Request); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestVersionsMatchGoMod(t *testing.T) {
	modules, err := os.ReadFile("../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"argoproj/argo-cd/v3 " + argoCDVersion, "helm.sh/helm/v3 " + helm3Version, "helm.sh/helm/v4 " + helm4Version, "kustomize/kustomize/v5 " + kustomizeVersion} {
		if !strings.Contains(string(modules), expected+"\n") {
			t.Errorf("go.mod does not require %s: update version.go", expected)
		}
	}
}
