package report_test

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"strconv"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

type records []fleet.Record

func (r *records) Read() (fleet.Record, error) {
	if len(*r) == 0 {
		return nil, io.EOF
	}
	first := (*r)[0]
	*r = (*r)[1:]
	return first, nil
}

func newApplication(side fleet.Side, name string, manifests ...string) *fleet.Application {
	app := &fleet.Application{Side: side, Namespace: "argocd", Name: name, Status: fleet.Pass}
	for _, text := range manifests {
		app.Manifests = append(app.Manifests, jsontext.Value(text))
	}
	return app
}

// newModifiedPair returns both records of an Application whose manifests go from version 1 to version 2.
func newModifiedPair(name string, manifests func(version int) []string) records {
	return records{newApplication(fleet.Base, name, manifests(1)...), newApplication(fleet.Head, name, manifests(2)...)}
}

func quoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

func newConfigMap(name, text string) string {
	return `{"apiVersion":"v1","data":{"text":` + quoteJSON(text) + `},"kind":"ConfigMap","metadata":{"name":` + quoteJSON(name) + `}}`
}

func newDeployment(name, image string, replicas int) string {
	return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":%q},"spec":{"replicas":%d,"template":{"spec":{"containers":[{"image":%q,"name":%[1]q}]}}}}`, name, replicas, image)
}

// newDistinctChanges returns the records of n Applications, each with a change of its own.
func newDistinctChanges(n int) (all records) {
	for i := range n {
		name := "app-" + strconv.Itoa(i)
		all = append(all, newModifiedPair(name, func(version int) []string {
			return []string{newDeployment(name, fmt.Sprintf("shop:v%d.%d", version, i), 1)}
		})...)
	}
	return all
}

const injectionText = "```\n````\n</details></script><img src=x onerror=\"document.title='ran'\"> @someone \x1b[2J\u202e\n::error::x ##[error]x ##vso[task.complete] {{script}}"

// newInjectionRecords returns records with markup and control sequences in every field that a repository controls.
func newInjectionRecords() records {
	failed := newApplication(fleet.Head, "failed"+injectionText)
	failed.Status, failed.Error = fleet.Fail, injectionText
	warning := fleet.CodeComparePointer.Newf("%s", injectionText)
	all := newModifiedPair(injectionText, func(version int) []string {
		return []string{newConfigMap(injectionText, injectionText+"\n"+strconv.Itoa(version)+injectionText), `{"kind":` + quoteJSON(injectionText) + `,` + quoteJSON(injectionText) + `:` + strconv.Itoa(version) + `}`}
	})
	return append(all, failed, &warning, &fleet.Unreached{File: injectionText, Hint: injectionText}, &fleet.Settings{Tree: injectionText},
		&fleet.Root{Path: injectionText, Status: fleet.Fail, Error: injectionText})
}

func compareRecords(t testing.TB, body records) *diff.Result {
	t.Helper()
	stream := append(records{&fleet.Header{Paired: true}}, body...)
	result, err := diff.Compare(nil, &stream, diff.Options{Context: 3})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
