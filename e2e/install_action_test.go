//go:build install

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

// newActionScriptParams gives each script a runner's variables, a pull request on a fake GitHub API, and the commands
//
//	pull-request DIRECTORY     hosts a change from the example to DIRECTORY, and checks it out as actions/checkout does
//	action [INPUT=VALUE...] runs action.yml, and leaves its summary, outputs and the actions that it used in $RUNNER_TEMP
//	comments                prints the pull request's comments
//	chatter N               adds N comments by another user, each with the action's marker
func (r *release) newActionScriptParams(t *testing.T) testscript.Params {
	t.Helper()
	params := r.newScriptParams(t, "testdata/action")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setup(env)
		thread, repositoryRoot, temp := new(commentThread), t.TempDir(), t.TempDir()
		env.Values["thread"] = thread
		git := remotetest.GitHandler(t, repositoryRoot)
		privateServer := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if _, token, _ := request.BasicAuth(); authorsByToken[token] == (author{}) {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			git.ServeHTTP(w, request)
		}), remotetest.Options{})
		env.Vars = append(env.Vars, "HOSTED="+repositoryRoot, "CI=true", "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+r.source.Dir,
			"GITHUB_SERVER_URL="+privateServer.URL, "GITHUB_API_URL="+remotetest.Serve(t, thread.newAPIHandler(), remotetest.Options{}).URL,
			"GITHUB_REPOSITORY=org/fleet", "GITHUB_RUN_ID=99", "GITHUB_WORKSPACE="+filepath.Join(env.WorkDir, "workspace"),
			"GITHUB_REF=refs/pull/7/merge", "GITHUB_BASE_REF=main", "GITHUB_HEAD_REF=topic",
			"GITHUB_EVENT_PATH="+remotetest.WriteFile(t, "event.json", `{"pull_request": {"number": 7}}`),
			"RUNNER_TEMP="+temp, "RUNNER_OS="+map[string]string{"linux": "Linux", "darwin": "macOS"}[runtime.GOOS],
			"RUNNER_ARCH="+map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH])
		return err
	}
	params.Cmds["action"], params.Cmds["pull-request"] = runAction, pullRequest
	params.Cmds["comments"], params.Cmds["chatter"] = printComments, addUnrelatedComments
	return params
}

func pullRequest(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("bash", "-ec", `
		rm -rf "$HOSTED/org" "$GITHUB_WORKSPACE"
		git init -q -b main "$HOSTED/org/fleet"
		cd "$HOSTED/org/fleet"
		git config uploadpack.allowAnySHA1InWant true
		git --work-tree "$EXAMPLE/before" add -A && git commit -qm Base
		git --work-tree "$0" add -A && git checkout -qb topic && git commit -qm Change --allow-empty
		git update-ref $GITHUB_REF $(git commit-tree -p main -p topic -m Merge 'topic^{tree}')

		git init -q "$GITHUB_WORKSPACE"
		cd "$GITHUB_WORKSPACE"
		git remote add origin $GITHUB_SERVER_URL/$GITHUB_REPOSITORY
		git fetch -q --depth 1 "file://$HOSTED/org/fleet" $GITHUB_REF
		git checkout -q FETCH_HEAD`, ts.MkAbs(args[0])))
}

// compositeAction is the part of a composite action's definition that action.yml uses.
type compositeAction struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []actionStep }
}

type actionStep struct {
	ID, If, Run, Uses string
	Env, With         map[string]string
}

// fakeRunner simulates a GitHub Actions runner. It runs a step's script, and only records a step that uses another action.
type fakeRunner struct {
	ts      *testscript.TestScript
	context map[string]string
	path    string
}

var (
	expressionPattern = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	conditionPattern  = regexp.MustCompile(`^(\S+) == '(\w+)'$`)
)

func (r *fakeRunner) expand(text string) string {
	return expressionPattern.ReplaceAllStringFunc(text, func(match string) string {
		name := expressionPattern.FindStringSubmatch(match)[1]
		value, isDefined := r.context[name]
		if !isDefined && !strings.HasPrefix(name, "steps.") {
			r.ts.Fatalf("action.yml reads %s, which is not defined", name)
		}
		return value
	})
}

func (r *fakeRunner) record(file, format string, args ...any) {
	name := filepath.Join(r.ts.Getenv("RUNNER_TEMP"), file)
	r.ts.Check(os.WriteFile(name, fmt.Appendf([]byte(r.ts.ReadFile(name)), format, args...), 0o644))
}

func runAction(ts *testscript.TestScript, negated bool, args []string) {
	temp := ts.Getenv("RUNNER_TEMP")
	r := &fakeRunner{ts: ts, path: ts.Getenv("PATH"), context: map[string]string{
		"runner.temp": temp, "github.sha": "merge", "github.token": "workflow", "github.action_ref": cmp.Or(ts.Getenv("ACTION_REF"), "main"),
	}}
	var action compositeAction
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(ts.Getenv("GITHUB_ACTION_PATH")+"/action.yml")), &action))
	for name, input := range action.Inputs {
		r.context["inputs."+name] = r.expand(input.Default)
	}
	for _, assignment := range append([]string{"releases=" + ts.Getenv("SERVER") + "/releases"}, args...) {
		name, value, _ := strings.Cut(assignment, "=")
		r.context["inputs."+name] = value
	}
	for _, file := range []string{"summary", "outputs", "used", "log", "path"} {
		ts.Check(os.WriteFile(filepath.Join(temp, file), nil, 0o644))
	}

	var err error
	for _, s := range action.Runs.Steps {
		if test := conditionPattern.FindStringSubmatch(s.If); err == nil && (s.If == "" || r.expand("${{ "+test[1]+" }}") == test[2]) {
			err = r.run(s)
		}
	}
	for name, output := range action.Outputs {
		r.record("outputs", "%s=%s\n", name, r.expand(output.Value))
	}
	ts.Setenv("REPORTS", r.expand(action.Outputs["reports"].Value))
	ts.Check(ts.Exec("cat", filepath.Join(temp, "log")))
	if (err != nil) != negated {
		ts.Fatalf("the action ended with: %v", err)
	}
}

func (r *fakeRunner) run(s actionStep) error {
	ts, temp := r.ts, r.ts.Getenv("RUNNER_TEMP")
	if s.Uses != "" {
		name, _, _ := strings.Cut(s.Uses, "@")
		r.record("used", "%s %s %s\n", name, r.expand(cmp.Or(s.With["key"], s.With["name"])), r.expand(s.With["path"]))
		if name == "actions/upload-artifact" {
			r.context["steps."+s.ID+".outputs.artifact-url"] = "https://example.com/artifact"
		}
		return nil
	}
	if expressionPattern.MatchString(s.Run) {
		ts.Fatalf("a value is interpolated into a script: %s", s.Run)
	}
	outputs := filepath.Join(temp, "step")
	ts.Check(os.WriteFile(outputs, nil, 0o644))
	command := []string{"PATH=" + r.path, "GITHUB_OUTPUT=" + outputs, "GITHUB_PATH=" + temp + "/path", "GITHUB_STEP_SUMMARY=" + temp + "/summary"}
	for name, value := range s.Env {
		command = append(command, name+"="+r.expand(value))
	}
	err := ts.Exec("env", append(command, "bash", "-eo", "pipefail", "-c", s.Run)...)
	r.record("log", "%s%s", ts.ReadFile("stdout"), ts.ReadFile("stderr"))
	for line := range strings.Lines(ts.ReadFile(outputs)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		r.context["steps."+s.ID+".outputs."+name] = value
	}
	r.path = strings.ReplaceAll(ts.ReadFile(temp+"/path"), "\n", ":") + ts.Getenv("PATH")
	return err
}
