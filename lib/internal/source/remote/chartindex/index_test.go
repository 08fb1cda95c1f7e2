package chartindex

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"
)

// generateIndex returns a random index whose unrelated fields resemble those of a Release.
func generateIndex(random *rand.Rand, charts, versions int) map[string]any {
	similarFields := []string{"plain", "a\nversion: 9.9.9\n- urls:\n  - x\n", "entries:\n  web:\n", "# no", strings.Repeat("version: long text - ", 9), "x\n\n  y", "é\t\"'"}
	similarField := func() string { return similarFields[random.IntN(len(similarFields))] }
	entries := map[string]any{}
	for chart := range charts {
		var releases []any
		for version := range versions {
			release := map[string]any{"version": fmt.Sprintf("1.%d.0", version), "digest": fmt.Sprint(random.Uint64()), "urls": []string{"a.tgz", "b c.tgz"}}
			for key, value := range map[string]any{
				"annotations": map[string]string{"version": similarField(), "urls": similarField()}, "description": similarField(), "zone": similarField(),
				"dependencies": []any{map[string]string{"version": "7.7.7", "digest": similarField()}},
			} {
				if (len(key)+version)%3 > 0 {
					release[key] = value
				}
			}
			releases = append(releases, release)
		}
		entries[fmt.Sprint("chart-", chart)] = releases
	}
	return map[string]any{"apiVersion": "v1", "entries": entries, "generated": similarField()}
}

func TestFilteredParseMatchesFullParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		content, err := []func(any) ([]byte, error){helmyaml.Marshal, yaml.Marshal}[i%2](generateIndex(random, 3, 4))
		if err != nil {
			t.Fatal(err)
		}
		if i%3 == 0 {
			content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
		}
		fullIndex, err := parseFullIndex(content)
		if err != nil || len(fullIndex) != 3 {
			t.Fatalf("%v\n%s", err, content)
		}
		index := &Index{sections: splitSections(content), parseAll: func() (map[string][]Release, error) { return nil, nil }}
		for chart, expected := range fullIndex {
			if actual, _ := index.listReleases(chart); !reflect.DeepEqual(actual, expected) {
				t.Fatalf("%s: actual %v, expected %v, in\n%s", chart, actual, expected, content)
			}
		}
	}
}

func TestOtherLayouts(t *testing.T) {
	for _, content := range []string{
		`{"entries": {"web": [null, {"version": "1.0.0", "urls": ["a\/b"]}]}}`,
		"\ufeffentries:\n  web:\n  - version: 1.0.0 # now\n\n# note\n    urls: [a/b]\n",
		"entries: {web: [{version: 1.0.0, urls: [a/b]}]}",
		"entries:\n  'web':\n  - version: 1.0.0\n    urls: [a/b]\n",
		"entries:\n  web:\n  -   version: 1.0.0\n      urls: [a/b]\n",
		"entries:\n  web:\n  - {version: 1.0.0, urls: [a/b]}\n",
		"entries:\n  web:\n  - version: 1.0.0\n    urls: [\n    a/b\n    ]\n",
		"entries:\n  old:\n  - &old\n    urls: [a/b]\n  web:\n  - version: 1.0.0\n    <<: *old\n",
		"entries:\n  old:\n  - urls: &u [a/b]\n  web:\n  - version: 1.0.0\n    urls: *u\n",
	} {
		index, err := New([]byte(content))
		if err != nil {
			t.Fatal(err)
		}
		if actual, err := index.Find("web", "1.x"); err != nil || !reflect.DeepEqual(actual, Release{Version: "1.0.0", URLs: []string{"a/b"}}) {
			t.Errorf("actual %v, %v in\n%s", actual, err, content)
		}
	}
}

func BenchmarkFindIn30MB(b *testing.B) {
	one, err := helmyaml.Marshal(generateIndex(rand.New(rand.NewPCG(1, 2)), 1, 1000)["entries"])
	if err != nil {
		b.Fatal(err)
	}
	_, section, _ := strings.Cut(strings.ReplaceAll(string(one), "\n", "\n  "), ":")
	content := []byte("entries:")
	for i := 0; len(content) < 30<<20; i++ {
		content = fmt.Appendf(content, "\n  chart-%d:%s", i, section)
	}
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		index, _ := New(content)
		if _, err := index.Find("chart-7", "^1"); err != nil {
			b.Fatal(err)
		}
	}
}
