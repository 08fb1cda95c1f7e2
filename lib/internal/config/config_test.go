package config

import (
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// A file is rejected by name, or gives environments that each have an entry.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"",
		"environments: {prod: {entries: [apps, {path: chart, helm: {valueFiles: [a.yaml]}}], kubeVersion: '1.34'}}\n",
		"aliases: [a]\ndiff: {skipCRDs: true, failOn: [any]}\ndiagnostics: {ignore: [appset.no-applications]}\n",
		"environments: {a: {entries: [null]}}\n---\n",
		"environments: &a {a: *a}\n",
		"\xff\xfea\x00:\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := Load(tree.NewMemory(map[string][]byte{FileName: text}, nil), ".")
		if err != nil {
			if !strings.HasPrefix(err.Error(), FileName+": ") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for name, environment := range c.Environments {
			if len(environment.Entries) == 0 {
				t.Errorf("environment %q has no entry", name)
			}
		}
	})
}
