package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"reflect"
	"testing"
)

// Every parsed manifest must round-trip through JSON and through the cache encoding.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"kind: A\nmetadata: {name: a, labels: {b: c}}\n---\nkind: List\nitems: [{kind: B}]\n",
		`{"kind":"A","n":12345678901234567890123} {"kind":"B"}`,
		"kind: A\na: &x [1, 2.5e3, on]\nb: *x\nc: |+\n  d\n\n",
		"\xff\xfek\x00i\x00n\x00d\x00:\x00 \x00A\x00",
		"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {names: {kind: K}, versions: [{name: v1, served: true}]}\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		manifests, err := new(Parser).Split(text)
		if err != nil || len(manifests) == 0 {
			return
		}
		for _, m := range manifests {
			if reparsed, err := Of(m.Object()); !jsontext.Value(m.JSON).IsValid() || err != nil || !bytes.Equal(reparsed.JSON, m.JSON) {
				t.Errorf("%s reads back as %s, %v", m.JSON, reparsed.JSON, err)
			}
		}
		if decoded, err := Decode(AppendEncoded(nil, manifests)); err != nil || !reflect.DeepEqual(decoded, manifests) {
			t.Errorf("%+v is decoded as %+v, %v", manifests, decoded, err)
		}
	})
}
