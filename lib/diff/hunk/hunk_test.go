package hunk_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-drydock/drydock/lib/diff/hunk"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

func parseNode(t testing.TB, value any) *object.Node {
	t.Helper()
	text, isText := value.(string)
	if !isText {
		encoded, _ := json.Marshal(value)
		text = string(encoded)
	}
	n, err := object.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestHunks(t *testing.T) {
	longLength := strings.Repeat("x", 1000)
	for name, c := range map[string]struct{ before, after, expected string }{
		"a hunk is headed by its field": {
			`{"spec":{"containers":[{"image":"a:1","name":"a"},{"image":"b:1","name":"b"}]}}`,
			`{"spec":{"containers":[{"image":"a:1","name":"a"},{"image":"b:2","name":"b"}]}}`,
			"@@ -5,1 +5,1 @@ spec.containers[b].image\n-  - image: b:1\n+  - image: b:2\n"},
		"neighbours are headed by what holds both": {
			`{"m":{"a.b":1,"a.c":1}}`, `{"m":{"a.b":2,"a.c":2}}`, "@@ -2,2 +2,2 @@ m\n-  a.b: 1\n+  a.b: 2\n-  a.c: 1\n+  a.c: 2\n"},
		"a string is not the number": {`{"a":1}`, `{"a":"1"}`, "@@ -1,1 +1,1 @@ a\n-a: 1\n+a: \"1\"\n"},
		"large integers keep every digit": {
			`{"a":9007199254740992}`, `{"a":9007199254740993}`, "@@ -1,1 +1,1 @@ a\n-a: 9007199254740992\n+a: 9007199254740993\n"},
		"text is diffed by line": {
			`{"data":{"x.conf":"a\nb\nc\n"}}`, `{"data":{"x.conf":"a\nB\nc\n"}}`, "@@ -4,1 +4,1 @@ data[\"x.conf\"]\n-    b\n+    B\n"},
		"line ends show":      {`{"a":"x\ny\n"}`, `{"a":"x\r\ny\n"}`, "@@ -2,1 +2,1 @@ a\n-  x\n+  x\\r\n"},
		"escapes are spelled": {`{"a":"x\n"}`, `{"a":"x\n\u001b[2J\n"}`, "@@ -2,0 +3,1 @@ a\n+  \\x1b[2J\n"},
		"binary data is a size and a digest": {
			`{"binaryData":{"f":"AAE="}}`, `{"binaryData":{"f":""}}`,
			"@@ -2,1 +2,1 @@ binaryData.f\n-  f: (binary, 2 bytes, sha256:b413f47d13ee2fe6)\n+  f: (binary, 0 bytes, sha256:e3b0c44298fc1c14)\n"},
		"masked values lose their digests": {
			`{"url":"r://masked:0123456789abcdef:masked:1111111111111111@h"}`, `{"url":"r://masked:0123456789abcdef:masked:2222222222222222@h"}`,
			"@@ -1,1 +1,1 @@ url\n-url: r://(masked):(masked)@h\n+url: r://(masked):(masked, changed)@h\n"},
		"a long line shows where it changes": {
			`{"a":"` + longLength + `1"}`, `{"a":"` + longLength + `2"}`,
			fmt.Sprintf("@@ -1,1 +1,1 @@ a\n-a: %s…(843 equal bytes)…%s1\n+a: %[1]s…(843 equal bytes)…%[2]s2\n", longLength[:77], longLength[:80])},
		"key order is no change": {`{"b":1,"a":2}`, `{"a":2,"b":1}`, ""},
	} {
		if actual := hunk.Diff(parseNode(t, c.before), parseNode(t, c.after), 0).Text; actual != c.expected {
			t.Errorf("%s:\n%s\nwant:\n%s", name, actual, c.expected)
		}
	}
}

func generateValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(4); {
	case depth > 0 && kind < 2:
		fields := map[string]any{}
		for range r.IntN(5) {
			fields[[]string{"a", "b", "name", "on", "x: y"}[r.IntN(5)]] = generateValue(r, depth-1)
		}
		return fields
	case depth > 0 && kind == 2:
		items := []any{}
		for range r.IntN(4) {
			items = append(items, generateValue(r, depth-1))
		}
		return items
	}
	scalars := []any{nil, true, 1, 2, "1", "", "true", "word", "- a", "a: b", "#", "a\nb\n", "a\nc\nb", "\x1b", "*"}
	return scalars[r.IntN(len(scalars))]
}

func mutateValue(r *rand.Rand, value any) any {
	if r.IntN(6) == 0 {
		return generateValue(r, 2)
	}
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for _, key := range []string{"a", "b", "name", "on", "x: y"} {
			if old, ok := value[key]; ok != (r.IntN(8) == 0) {
				fields[key] = mutateValue(r, old)
			}
		}
		return fields
	case []any:
		items := []any{}
		for _, item := range value {
			for range []int{0, 1, 1, 1, 2}[r.IntN(5)] {
				items = append(items, mutateValue(r, item))
			}
		}
		return items
	}
	return value
}

func TestDiffSidesRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		before := map[string]any{"root": generateValue(r, 4)}
		after := map[string]any{"root": mutateValue(r, before["root"])}
		text := hunk.Diff(parseNode(t, before), parseNode(t, after), 1e6).Text
		if (text == "") != reflect.DeepEqual(before, after) {
			t.Fatalf("%v against %v gives %q", before, after, text)
		}
		for op, expected := range map[byte]any{'-': before, '+': after} {
			var side strings.Builder
			for line := range strings.Lines(text) {
				if line[0] == op || line[0] == ' ' {
					side.WriteString(line[1:])
				}
			}
			var actual map[string]any
			if err := yaml.Unmarshal([]byte(side.String()), &actual); text != "" && (err != nil || !reflect.DeepEqual(actual, expected)) {
				t.Fatalf("the %c side of\n%s\nreads as %v (%v), expected %v", op, text, actual, err, expected)
			}
		}
	}
}

func TestScatteredEditsInALongTextStaySeparate(t *testing.T) {
	var before, after strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&before, "line %d\n", i)
		fmt.Fprintf(&after, "line %d%s\n", i, strings.Repeat("!", max(0, i%10-8)))
	}
	patch := hunk.Diff(parseNode(t, map[string]any{"a": before.String()}), parseNode(t, map[string]any{"a": after.String()}), 0)
	if patch.Added != 500 || patch.Removed != 500 {
		t.Errorf("+%d -%d, expected 500 of each", patch.Added, patch.Removed)
	}
}
