package document

import (
	"bytes"
	"encoding/json/v2"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestYAMLKeepsOrderAndDigits(t *testing.T) {
	actual, err := ToYAML([]byte(`{"z":12345678901234567890123,"a":["on","1.0",null,{}],"text":"a\nb\n"}`))
	expected := "z: 12345678901234567890123\na:\n  - \"on\"\n  - \"1.0\"\n  - null\n  - {}\ntext: |\n  a\n  b\n"
	if err != nil || string(actual) != expected {
		t.Errorf("actual %q, %v", actual, err)
	}
}

func TestStringsRoundTripThroughKubernetesParser(t *testing.T) {
	fragments := []string{"a", "é", " ", "\n", "\r", "\t", ":", "#", "-", "---", "'", `"`, "0", "1", "_", ".", "e", "x", "No", "~", "null", "2024-01-01", "\x1b", "\u0085", "\u009b", "\u2028", "\u202e", "\ufeff", "<<", "|", "*"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range random.IntN(6) {
			text += fragments[random.IntN(len(fragments))]
		}
		expected := map[string]any{text: []any{text, map[string]any{"k": text}}}
		for format, read := range map[string]func([]byte, any) error{
			YAML: func(data []byte, to any) error { return yaml.Unmarshal(data, to) },
			JSON: func(data []byte, to any) error { return json.Unmarshal(data, to) },
		} {
			var out bytes.Buffer
			if err := Write(&out, format, expected); err != nil {
				t.Fatal(err)
			}
			var actual map[string]any
			if err := read(out.Bytes(), &actual); err != nil || !cmp.Equal(expected, actual) || strings.ContainsAny(out.String(), "\x1b\r\u009b\u202e") {
				t.Fatalf("%q was written as %q: %v", text, out.String(), err)
			}
		}
	}
}
