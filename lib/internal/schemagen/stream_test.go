package schemagen

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

var recordTypes = []fleet.Record{
	&fleet.Header{}, &fleet.Settings{}, &fleet.Application{}, &fleet.Entry{}, &fleet.ApplicationSet{},
	&fleet.Root{}, &fleet.Diagnostic{}, &fleet.Unreached{}, &fleet.Coverage{}, &fleet.ControlPlane{}, &fleet.BaselineComparison{},
	&fleet.Resolution{}, &fleet.Event{}, &fleet.End{},
}

func streamSchema() schema {
	manifests := schema{"items": schema{"type": "object"}}
	d := &deriver{
		tag: "json", isOutput: true,
		customSchemas: map[reflect.Type]func(*deriver) schema{
			reflect.TypeFor[fleet.Side]():           oneOf(fleet.Base),
			reflect.TypeFor[fleet.Status]():         oneOf(fleet.Pass, fleet.Fail, fleet.Skipped, fleet.Unchanged),
			reflect.TypeFor[fleet.CoverageStatus](): oneOf(fleet.CoverageUnknown, fleet.CoverageRendered, fleet.CoverageControlPlane, fleet.CoverageUnreached, fleet.CoverageOther),
			reflect.TypeFor[fleet.Severity]():       oneOf(fleet.Error, fleet.Warning, fleet.Note),
		},
		refinements: map[string]schema{
			"Header.apiVersion":       {"const": fleet.APIVersion},
			"Application.application": {"type": "object"},
			"Application.manifests":   manifests,
			"Entry.manifests":         manifests,
		},
	}
	return d.deriveFile("One line of a fleet stream", func(d *deriver) schema {
		var kinds []schema
		for _, record := range recordTypes {
			kinds = append(kinds, schema{"if": schema{"properties": schema{"kind": schema{"const": record.Kind()}}}, "then": d.deriveType(reflect.TypeOf(record))})
		}
		return schema{
			"description": "Unknown kinds and fields are allowed: readers ignore them.",
			"type":        "object", "required": []string{"kind"}, "properties": schema{"kind": schema{"type": "string"}}, "allOf": kinds,
		}
	})
}

// newExampleRequest returns a request for a copy of the example repository.
func newExampleRequest(t *testing.T) fleet.Request {
	t.Helper()
	return fleet.Request{Path: copyExample(t, "after"), Offline: true, CacheDir: t.TempDir()}
}

func copyExample(t *testing.T, side string) string {
	t.Helper()
	dir := t.TempDir()
	expectNoError(t, os.CopyFS(dir, os.DirFS("../../../testdata/example/"+side)))
	return dir
}

// failingFiles extends the example so that its stream has every record kind.
var failingFiles = map[string]string{
	".drydock.yaml":           "environments: {all: {entries: [argocd, root]}}\ndiff: {skipKinds: [Job]}",
	"root/kustomization.yaml": "configMapGenerator: [{name: argocd-cm, literals: [installationID=a], options: {disableNameSuffixHash: true}}]",
	"plain/skipped.yaml":      "replicas: 1\n",
	"argocd/broken.yaml":      "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [\n",
	"argocd/more.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews}
spec: {generators: [pullRequest: {github: {owner: a, repo: b}}], template: {metadata: {name: a}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: plain}
spec: {destination: {name: in-cluster}, source: {repoURL: "https://git.example.com/org/fleet.git", path: plain}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: offline}
spec: {destination: {name: in-cluster}, source: {repoURL: "https://charts.example", chart: a, targetRevision: 1.0.0}}
`,
}

func TestStream(t *testing.T) {
	validate := loadPublishedSchema(t, "stream", streamSchema())
	request := newExampleRequest(t)
	request.PathOrig, request.CacheEvents, request.Explain = copyExample(t, "before"), true, true
	for name, content := range failingFiles {
		name = filepath.Join(request.Path, name)
		expectNoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		expectNoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
	var stream bytes.Buffer
	expectNoError(t, new(drydock.Client).Render(t.Context(), request, fleet.NewWriter(&stream)))

	// Only a stream without a baseline that fetches something has this kind.
	writer := fleet.NewWriter(&stream)
	expectNoError(t, writer.Write(&fleet.Resolution{Type: "git", Target: "https://git.example.com/org/base.git", Key: "1a2b", Resolved: "3c4d"}))
	expectNoError(t, writer.Flush())

	seen := map[string]bool{}
	for line := range strings.Lines(stream.String()) {
		if err := validate(line); err != nil {
			t.Errorf("the schema rejects %s%v", line, err)
		}
		var record struct {
			Kind string `json:"kind"`
		}
		expectNoError(t, json.Unmarshal([]byte(line), &record))
		seen[record.Kind] = true
	}
	for _, record := range recordTypes {
		if !seen[record.Kind()] {
			t.Errorf("the sample has no %s record", record.Kind())
		}
		delete(seen, record.Kind())
	}
	for kind := range seen {
		t.Errorf("the schema does not describe %s records", kind)
	}

	expectNoError(t, validate(`{"kind":"Later"}`))
	expectNoError(t, validate(`{"kind":"End","applications":0,"later":true}`))
	for _, line := range []string{
		`{"applications":1}`,
		`{"kind":"End"}`,
		`{"kind":"Fleet","apiVersion":"drydock/v2","options":{}}`,
		`{"kind":"Application","namespace":"a","name":"b","origin":{},"status":"FINE"}`,
		`{"kind":"Application","namespace":"a","name":"b","origin":{},"status":"PASS","manifests":["text"]}`,
	} {
		if validate(line) == nil {
			t.Errorf("the schema accepts %s", line)
		}
	}
}
