package schemagen

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite the schemas from the Go types")

// loadPublishedSchema checks that NAME.schema.json is the derived schema, and returns a function that validates YAML or JSON by it.
func loadPublishedSchema(t *testing.T, name string, derived schema) func(text string) error {
	t.Helper()
	file := "../../../schemas/" + name + ".schema.json"
	expected, err := json.Marshal(derived, json.Deterministic(true), jsontext.WithIndent("  "))
	expectNoError(t, err)
	if expected = append(expected, '\n'); *update {
		expectNoError(t, os.WriteFile(file, expected, 0o644))
	}
	actual, err := os.ReadFile(file)
	expectNoError(t, err)
	if diff := cmp.Diff(string(actual), string(expected)); diff != "" {
		t.Errorf("%s does not match the Go types; run `go test ./lib/internal/schemagen -update`:\n%s", file, diff)
	}
	compiled, err := jsonschema.NewCompiler().Compile(file)
	expectNoError(t, err)
	return func(text string) error {
		converted, err := yaml.YAMLToJSON([]byte(text))
		expectNoError(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(converted))
		expectNoError(t, err)
		return compiled.Validate(value)
	}
}

// expectSchemaMatchesParser checks that a schema and drydock's own reader both accept validTexts, and both reject invalidTexts.
func expectSchemaMatchesParser(t *testing.T, validate, read func(text string) error, validTexts, invalidTexts []string) {
	t.Helper()
	for validator, check := range map[string]func(string) error{"the schema": validate, "drydock": read} {
		for _, text := range validTexts {
			if err := check(text); err != nil {
				t.Errorf("%s rejects:\n%s\n%v", validator, text, err)
			}
		}
		for _, text := range invalidTexts {
			if check(text) == nil {
				t.Errorf("%s accepts:\n%s", validator, text)
			}
		}
	}
}

// readDocumentedExample returns the first YAML example below a heading of a page in docs.
func readDocumentedExample(t *testing.T, page, heading string) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	expectNoError(t, err)
	_, section, _ := strings.Cut(string(text), heading+"\n")
	_, example, _ := strings.Cut(section, "```yaml\n")
	example, _, found := strings.Cut(example, "```")
	if !found {
		t.Fatalf("%s has no YAML below %q", page, heading)
	}
	return example
}

func expectNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
