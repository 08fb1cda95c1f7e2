package drydock_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

const pluginApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: dest}
  sources:
    - {repoURL: https://git.example.com/fleet.git, path: web, plugin: {name: %[1]s, env: [{name: TIER, value: gold}]}}
    - {repoURL: https://git.example.com/fleet.git, ref: values}
---
`

type applicationRecords map[string]*fleet.Application

func (a applicationRecords) Write(record fleet.Record) error {
	if app, ok := record.(*fleet.Application); ok {
		a[string(app.Side)+" "+app.Name] = app
	}
	return nil
}

// renderWithPlugins compares two directories that differ only in the file behind $values.
func renderWithPlugins(t *testing.T, plugins map[string]drydock.Plugin) (base, head func(name string) *fleet.Application) {
	t.Helper()
	var applications strings.Builder
	for name := range plugins {
		fmt.Fprintf(&applications, pluginApplication, name)
	}
	directory := func(word string) string {
		dir := t.TempDir()
		for name, content := range map[string]string{"apps.yaml": applications.String(), "web/name.txt": "from-source", "word.txt": word} {
			file := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	request := fleet.Request{Path: directory("beta"), PathOrig: directory("alpha"), CacheDir: t.TempDir(), Offline: true}
	request.KubeVersion, request.APIVersions = "v1.31.2", []string{"example.com/v1"}
	request.RepoMap = []string{"https://git.example.com/fleet.git=" + request.Path}
	records := applicationRecords{}
	if err := (&drydock.Client{Plugins: plugins}).Render(t.Context(), request, records); err != nil {
		t.Fatal(err)
	}
	on := func(side fleet.Side) func(string) *fleet.Application {
		return func(name string) *fleet.Application { return records[string(side)+" "+name] }
	}
	return on(fleet.Base), on(fleet.Head)
}

func TestPluginReceivesOwnSide(t *testing.T) {
	base, head := renderWithPlugins(t, map[string]drydock.Plugin{"tool": {Render: func(_ context.Context, r drydock.PluginRequest) ([]byte, error) {
		name, errName := r.Files.ReadFile(path.Join(r.Dir, "name.txt"))
		word, errWord := r.Refs["$values"].Files.ReadFile("word.txt")
		facts := fmt.Sprintln(r.Plugin, r.Application, r.Namespace, r.Source.Path, r.Refs["$values"].Source.Ref,
			r.KubeVersion, r.APIVersions, slices.Contains(r.Env, "ARGOCD_ENV_TIER=gold"), string(word))
		return fmt.Appendf(nil, "apiVersion: v1\nkind: Secret\nmetadata: {name: %s, annotations: {facts: %q}}\nstringData: {password: Tr0ub4dor}", name, facts),
			errors.Join(errName, errWord)
	}}})
	for word, app := range map[string]*fleet.Application{"alpha": base("tool"), "beta": head("tool")} {
		got := fmt.Sprintf("%s %s %s", app.Status, app.Error, app.Manifests)
		for _, expected := range []string{`"name":"from-source"`, `"password":"masked:`, "tool tool dest web values 1.31.2 [example.com/v1] true " + word} {
			if !strings.Contains(got, expected) {
				t.Errorf("%s is not in %s", expected, got)
			}
		}
	}
}

func TestPluginFailureIsIsolated(t *testing.T) {
	_, head := renderWithPlugins(t, map[string]drydock.Plugin{
		"fine":     {Render: func(context.Context, drydock.PluginRequest) ([]byte, error) { return nil, nil }},
		"failing":  {Render: func(context.Context, drydock.PluginRequest) ([]byte, error) { return nil, errors.New("no") }},
		"crashing": {Render: func(context.Context, drydock.PluginRequest) ([]byte, error) { panic("oh") }},
		"deaf": {Timeout: time.Millisecond, Render: func(context.Context, drydock.PluginRequest) ([]byte, error) {
			<-t.Context().Done()
			return nil, nil
		}},
	})
	for name, expected := range map[string]string{
		"fine":     "PASS ",
		"failing":  `FAIL plugin "failing": no`,
		"crashing": `FAIL plugin "crashing": it crashed: oh`,
		"deaf":     `FAIL plugin "deaf": timed out after 1ms`,
	} {
		if got := string(head(name).Status) + " " + head(name).Error; got != expected {
			t.Errorf("got %s, want %s", got, expected)
		}
	}
}
