package kustomize_test

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFileEncodingsAndLineEndings(t *testing.T) {
	clean := files{
		"app/kustomization.yaml": "resources:\n- crd.yaml\n\n# The title.\npatches:\n- path: patch.yaml\n  target:\n    name: a\n",
		"app/crd.yaml":           formatCRD("description: |\n  café\n  two"),
		"app/patch.yaml":         "- op: add\n  path: /spec/versions/0/schema/openAPIV3Schema/title\n  value: é\n",
	}
	const options = "commonAnnotations: {by: me}"
	expected, err := scenario{files: clean, options: options}.render(t)
	if err != nil {
		t.Fatal(err)
	}
	for form, save := range map[string]func(string) (string, error){
		"CRLF":   func(text string) (string, error) { return strings.ReplaceAll(text, "\n", "\r\n"), nil },
		"BOM":    unicode.UTF8BOM.NewEncoder().String,
		"UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		for name := range clean {
			saved := maps.Clone(clean)
			if saved[name], err = save(clean[name]); err != nil {
				t.Fatal(err)
			}
			if actual, err := (scenario{files: saved, options: options}).render(t); actual != expected {
				t.Errorf("%s as %s: actual %s%v", name, form, actual, err)
			}
		}
	}
}
