package e2e

import (
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestBaselinesInCI serves the repositories in $WORK at $SERVER.
func TestBaselinesInCI(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	params := newScriptParams(t, "testdata/baseline")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		server := httptest.NewServer(&cgi.Handler{
			Path: git, Args: []string{"http-backend"},
			Env: []string{"GIT_PROJECT_ROOT=" + env.WorkDir, "GIT_HTTP_EXPORT_ALL=1"},
		})
		env.Defer(server.Close)
		env.Setenv("SERVER", server.URL)
		return setup(env)
	}
	testscript.Run(t, params)
}
