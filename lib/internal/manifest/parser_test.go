package manifest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"

	argokube "github.com/argoproj/argo-cd/gitops-engine/v3/pkg/utils/kube"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubectl-drydock/drydock/lib/internal/kube"
)

func generateYAML(r *rand.Rand, indent string, depth int) string {
	scalars := []string{"on", "No", "~", "", "1.0", "-0.0", "1e3", "1e21", "1e-7", "0x1F", "0o17", "017", "1_000", "9007199254740993", "-12", ".5",
		"2001-01-01", "2001-01-01T10:00:00Z", "1:30", `"a\tb\u00e9\u2028"`, "'it''s'", "<a&b>", "日本", "!!str 1", "!!binary aGk=", "!!binary /w==", "[]", "{}",
		"[1, y, {b: 2, a: 1}]", "*base", "{<<: *base, p: 2}", "a # note", "|\n" + indent + "  x\n\n" + indent + "   y", ">-\n" + indent + "  x\n" + indent + "  y", "[", ".inf"}
	keys := []string{"a", "B", "b", "é", "10", "9", "yes", "1.5", `"q\""`, "a b", "z"}
	var out strings.Builder
	for range 1 + r.IntN(3) {
		out.WriteString("\n" + indent + keys[r.IntN(len(keys))] + ":")
		switch n := r.IntN(5); {
		case n == 0 && depth > 0:
			out.WriteString(generateYAML(r, indent+"  ", depth-1))
		case n == 1 && depth > 0:
			out.WriteString("\n" + indent + "-" + generateYAML(r, indent+"  ", depth-1))
		default:
			out.WriteString(" " + scalars[r.IntN(len(scalars))])
		}
	}
	return out.String()
}

func TestSplitMatchesArgoCD(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	chooseRandom := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	var parser Parser
	accepted := 0
	for range 3000 {
		text := chooseRandom("", "", "---\n", "# top\n", `{"kind":"A","n":1.0}`+"\n---\n", `{"kind":"A"} {"kind":"B"}`)
		for range r.IntN(3) {
			text += "kind: K\nbase: &base {p: 1, q: x}\nspec:" + generateYAML(r, "  ", 2) + chooseRandom("\n---\n", "\n---\n", "\n--- # c\n---\n", "\n...\n---\n", "\n", "", "\n--- x\n")
		}
		text = strings.ReplaceAll(text, "\n", chooseRandom("\n", "\r\n"))
		expected, expectedErr := argokube.SplitYAML([]byte(text))
		actual, err := parser.Split([]byte(text))
		if (err != nil) != (expectedErr != nil) || err == nil && len(actual) != len(expected) {
			t.Fatalf("%q: actual %d, %v; expected %d, %v", text, len(actual), err, len(expected), expectedErr)
		}
		for i, m := range actual {
			var object map[string]any
			if err := m.Decode(&object); err != nil || !reflect.DeepEqual(object, expected[i].Object) {
				t.Fatalf("%q: actual %s, %v; expected %v", text, m.JSON, err, expected[i].Object)
			}
			if reparsed, _ := Of(m.Object()); !reflect.DeepEqual(reparsed, m) {
				t.Fatalf("%s became %s", m.JSON, reparsed.JSON)
			}
			accepted++
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d objects were compared", accepted)
	}
}

func TestSplit(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("kind: é\r\n---\r\nkind: B")
	for text, expected := range map[string]string{
		utf16:                           `{"kind":"é"}{"kind":"B"}`,
		"\ufeff{\"kind\":\"A\"}":        `{"kind":"A"}`,
		"kind: List\nitems:":            ``,
		"kind: A\nitems:\nspec: 1":      `{"items":null,"kind":"A","spec":1}`,
		"kind: L\nitems: [{kind: A}]":   `{"kind":"A"}`,
		"kind: List\nitems: [null]":     `line 1: item 1 of the list is not an object`,
		"kind: A\n---\n\nname: x":       `line 3: the object has no kind`,
		"kind: A\n---\na: 1\nb: c: d\n": `line 4: invalid YAML: mapping values are not allowed in this context`,
		"a:\n  b: 1\n c: 2\nd: 3":       `line 3: invalid YAML: did not find expected key`,
		"kind: A\npassword: *hunter2":   `line 2: invalid YAML: an alias refers to an undefined anchor: quote a value that starts with *`,
		"kind: A\nb: !!int hunter2":     `line 1: invalid YAML: a value does not match its !! tag`,
		"kind: A\nb: {{ hunter2 }}":     `line 1: invalid YAML: a key is a mapping or a list: quote any {{ }}`,
		"kind: A\nv: [18446744073709551615, -123456789012345678901234567890, 1e30, ~, {on: '1'}]": `{"kind":"A","v":[18446744073709551615,-123456789012345678901234567890,1e+30,null,{"true":"1"}]}`,
	} {
		manifests, err := new(Parser).Split([]byte(text))
		var actual strings.Builder
		for _, m := range manifests {
			actual.Write(m.JSON)
		}
		if err != nil {
			actual.WriteString(err.Error())
		}
		if actual.String() != expected {
			t.Errorf("%q:\nactual  %s\nexpected %s", text, &actual, expected)
		}
	}
}

func TestNestingDepthIsLimited(t *testing.T) {
	_, err := new(Parser).Split([]byte("kind: A\nv: " + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth)))
	if actual := fmt.Sprint(err); actual != "line 1: A: nested more than the limit of 9000 levels deep" {
		t.Error(actual)
	}
}

func TestDocumentsReportLineNumbers(t *testing.T) {
	var actual []string
	for line, document := range Documents([]byte("\n{\"a\":\n1}\n--- # next\nb: 2\n\n---\n---\nc: 3")) {
		actual = append(actual, fmt.Sprintf("%d %s", line, document))
	}
	if expected := []string{"2 {\"a\":\n1}", "5 b: 2\n\n", "9 c: 3"}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %q", actual)
	}
}

func TestConcurrentCallersShareOneConversion(t *testing.T) {
	var parser Parser
	var wg sync.WaitGroup
	results := make([][]Manifest, 8)
	for i := range results {
		wg.Go(func() { results[i], _ = parser.Split(fmt.Appendf(nil, "kind: A\n---\nkind: B%d", i)) })
	}
	wg.Wait()
	for _, result := range results {
		if &result[0].JSON[0] != &results[0][0].JSON[0] {
			t.Error("the document was converted again")
		}
	}
}

const crdYAML = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
data: {metadata: 1}
metadata: {name: widgets.example.com, labels: {"a\"": b, count: 1}}
spec:
  group: example.com
  names: {kind: Widget}
  scope: Cluster
  versions: [{name: v1, served: true}, {name: v2, served: false}]
`

func TestEncodingRoundTripsAndRejectsTruncation(t *testing.T) {
	expected, _ := new(Parser).Split([]byte(crdYAML + "---\nkind: A"))
	encoded := AppendEncoded(nil, expected)
	actual, err := Decode(encoded)
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Fatalf("actual %+v, %v", actual, err)
	}
	if crd, _ := actual[0].CRD(); !reflect.DeepEqual(crd, kube.CRD{Group: "example.com", Kind: "Widget", Versions: []string{"v1"}}) {
		t.Errorf("actual %+v", crd)
	}
	for n := range encoded {
		if _, err := Decode(encoded[:n]); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
}

func TestEditedManifestsEqualParsedOnes(t *testing.T) {
	manifests, _ := new(Parser).Split([]byte(crdYAML))
	m := manifests[0]
	if actual := m.Labels(); !reflect.DeepEqual(actual, map[string]string{`a"`: "b"}) {
		t.Errorf("labels: %v", actual)
	}
	metadata := ParseFields(m.Metadata())
	metadata.SetString("namespace", "web")
	metadata.Delete("labels")
	m = m.WithMetadata(metadata)
	fields := ParseFields(m.JSON)
	fields.SetString("data", "longer than it was")
	m = m.WithFields(fields)
	if expected, _ := Of(m.Object()); !reflect.DeepEqual(m, expected) || string(m.Metadata()) != `{"name":"widgets.example.com","namespace":"web"}` {
		t.Errorf("actual %s with %s", m.JSON, m.Metadata())
	}
}

func TestDecodeIsCaseSensitive(t *testing.T) {
	m, _ := Of(map[string]any{"Kind": "A", "count": json.Number("1")})
	var target struct {
		Kind  string `json:"kind"`
		Count int    `json:"count"`
	}
	if err := m.Decode(&target); err != nil || target.Kind != "" || target.Count != 1 {
		t.Errorf("actual %+v, %v", target, err)
	}
}

func BenchmarkSplit(b *testing.B) {
	text := []byte(crdYAML + "  properties:\n")
	for i := range 2000 {
		text = fmt.Appendf(text, "    field%d:\n      description: |-\n        What the field means, at some length.\n      type: string\n", i)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := new(Parser).Split(text); err != nil {
			b.Fatal(err)
		}
	}
}
