package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

// TestRemoteSources runs the scripts in testdata/remote, each with servers of its own.
// In a script's files and variables, $CHARTS, $REGISTRY, $FILES, $GIT and $SSH are their
// addresses. All need $CREDENTIALS, whose password is $PASSWORD. The command
// `requests` prints the HTTP requests received since it last ran.
// $LOCK_DIGEST is that of a Chart.lock which pins web ^1.0.0 at 1.0.0.
func TestRemoteSources(t *testing.T) {
	const password = "correct-horse"
	root := t.TempDir()
	configMap := func(name, from string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {from: %s}\n", name, from)
	}
	platform := remotetest.NewRepository(t, root+"/org/platform")
	platform.Commit(remotetest.Files{
		"base/kustomization.yaml": "resources: [map.yaml]\n", "base/map.yaml": configMap("base", "v1"),
		"plain/map.yaml": configMap("plain", "v1"), "values.yaml": "color: platform\n",
	})
	platform.Git("tag", "-am", "Release", "v1.0.0")
	platform.Commit(remotetest.Files{"base/map.yaml": configMap("base", "main"), "plain/map.yaml": configMap("plain", "main")})

	charts, registry, files := new(remotetest.Charts), remotetest.NewRegistry(t), http.NewServeMux()
	charts.Add("web", "1.0.0", "1.1.0", "2.0.0")
	charts.AddArchive("parent", "1.0.0", remotetest.Archive(remotetest.Files{
		"parent/Chart.yaml": "{apiVersion: v2, name: parent, version: 1.0.0}",
		"parent/templates/child.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: child}
spec:
  project: default
  destination: {name: in-cluster, namespace: web}
  source: {repoURL: "` + originURL + `", path: {{ .Values.path }}}
`,
	}))
	registry.PushChart("team/charts/db", "3.0.0")
	registry.PushChart("team/charts/db", "3.1.0")
	registry.PushArtifact("team/bundle", "v1", remotetest.Archive(remotetest.Files{"map.yaml": configMap("bundle", "artifact")}))
	for name, content := range map[string]string{"/values.yaml": "color: download\n", "/map.yaml": configMap("file", "download")} {
		files.HandleFunc(name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) })
	}
	handlers := map[string]http.Handler{"CHARTS": charts, "REGISTRY": registry, "FILES": files, "GIT": remotetest.GitHandler(t, root)}

	type serversKey struct{}
	params := newScriptParams(t, "testdata/remote")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		ssh := remotetest.ServeSSH(t, root)
		credentials, addresses := []string{ssh.Credential()}, map[string]string{"SSH": ssh.URL}
		var servers []*remotetest.Server
		for name, handler := range handlers {
			server := remotetest.Serve(t, handler, remotetest.Options{TLS: true, Password: password})
			servers, credentials = append(servers, server), append(credentials, server.Credential())
			if addresses[name] = server.URL; name == "REGISTRY" {
				addresses[name] = server.Host
			}
		}
		env.Values[serversKey{}] = servers
		env.Vars = append(env.Vars, "PASSWORD="+password, "CREDENTIALS="+remotetest.Credentials(t, credentials...))
		lock := `[[{"name":"web","version":"^1.0.0","repository":%[1]q}],[{"name":"web","version":"1.0.0","repository":%[1]q}]]`
		pairs := []string{"$LOCK_DIGEST", fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, lock, addresses["CHARTS"])))}
		for name, address := range addresses {
			env.Setenv(name, address)
			pairs = append(pairs, "$"+name, address)
		}
		if err := replaceInFiles(env.WorkDir, strings.NewReplacer(pairs...)); err != nil {
			return err
		}
		return setup(env)
	}
	params.Cmds["requests"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		stdout := ts.Stdout()
		for _, server := range ts.Value(serversKey{}).([]*remotetest.Server) {
			for _, request := range server.Requests() {
				_, _ = fmt.Fprintln(stdout, request.Method, request.Path)
			}
		}
	}
	testscript.Run(t, params)
}

func replaceInFiles(dir string, replacer *strings.Replacer) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(name, []byte(replacer.Replace(string(content))), 0o644)
	})
}
