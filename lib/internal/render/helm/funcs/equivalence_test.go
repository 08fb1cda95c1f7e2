package funcs

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	"sigs.k8s.io/yaml"
)

// executeTemplate runs a template in Helm's engine, with Helm's own functions if there are no others.
func executeTemplate(functions template.FuncMap, text string, values map[string]any) (string, error) {
	c := &chart.Chart{
		Metadata:  &chart.Metadata{Name: "c"},
		Templates: []*common.File{{Name: "t", Data: []byte(text)}},
		Files:     []*common.File{{Name: "f", Data: []byte("content")}},
	}
	files, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), c, common.Values{"Values": values})
	return files["c/t"], err
}

func chooseRandom[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func generateText(r *rand.Rand) string {
	var text strings.Builder
	for range chooseRandom(r, 0, 1, 1, 1, 2, 4) {
		text.WriteString(chooseRandom(r, "a", "b2", "10", "0x1f", "1e3", "1:30", "on", "null", "~", "<<", "2001-01-01", " ", "\n", "---", ": ", " #", "- ", "'", `"`, `\`,
			"&", "é", "😀", "\u00a0", strings.Repeat("word ", 20), chooseRandom(r, "\t", "\r", "\x00", "\x7f", "\u0085", "\u2028", "\ufeff", "\uffff", "\xff", strings.Repeat("k", 1100))))
	}
	return text.String()
}

func generateValue(r *rand.Rand, depth int) any {
	switch r.IntN(3 + 3*min(depth, 1)) {
	case 0:
		return chooseRandom[any](r, nil, true, 7, int64(-8), 0.0, 3.0, 0.1, 1e-7, 1e6, 123456789.0, 1e15, r.NormFloat64(),
			chooseRandom[any](r, math.Copysign(0, -1), 1e19, 1e21, math.NaN(), math.Inf(1), []string{"x"}, []any(nil), map[string]any(nil), common.Values{"v": 1}))
	case 1, 2:
		return generateText(r)
	case 3:
		list := []any{}
		for range r.IntN(3) {
			list = append(list, generateValue(r, depth-1))
		}
		return list
	}
	dict := map[string]any{}
	for range r.IntN(4) {
		dict[generateText(r)] = generateValue(r, depth-1)
	}
	return dict
}

func TestReplacedFunctionsMatchHelm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	replacements := NewCache().NewSet(4, false).Map()
	for text, arguments := range map[string]func() (any, any){
		`{{ toYaml .a }}`: func() (any, any) { return generateValue(r, 3), nil },
		`{{ printf "%#v %#v" (deepCopy .a) (mustDeepCopy .a) }}`:                                    func() (any, any) { return generateValue(r, 3), nil },
		`{{ keys (dict "k" .a) (dict) (dict "l" 1) }}{{ values (dict "k" .a) }}{{ toJson (keys) }}`: func() (any, any) { return generateValue(r, 1), nil },
		`{{ dateInZone "2006 15 MST" .a .b }}{{ htmlDateInZone .a .b }}{{ durationRound .a }}`: func() (any, any) {
			return r.Int64N(1e10), chooseRandom(r, "UTC", "Asia/Tokyo", "Nowhere")
		},
	} {
		for range 400 {
			a, b := arguments()
			values := map[string]any{"a": a, "b": b}
			expected, expectedErr := executeTemplate(nil, "{{ with .Values }}"+text+"{{ end }}", values)
			actual, err := executeTemplate(replacements, "{{ with .Values }}"+text+"{{ end }}", values)
			if actual != expected || (err == nil) != (expectedErr == nil) {
				t.Fatalf("%s with %#v:\nactual  %q, %v\nexpected %q, %v", text, values, actual, err, expected, expectedErr)
			}
		}
	}
}

func TestNormalizedDataRoundTripsThroughYAML(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	losslessCount := 0
	for range 5000 {
		value := map[string]any{"v": generateValue(r, 3)}
		if _, ok := normalizeForYAML(value); !ok {
			continue
		}
		losslessCount++
		text, err := yaml.Marshal(value)
		var decoded any
		if err == nil {
			err = yaml.Unmarshal(text, &decoded)
		}
		expected, _ := json.Marshal(value)
		if actual, _ := json.Marshal(decoded); err != nil || string(actual) != string(expected) {
			t.Fatalf("%s came back as %s, %v", expected, actual, err)
		}
	}
	if losslessCount < 1000 {
		t.Fatalf("only %d values were ordinary", losslessCount)
	}
}

func TestDeepCopySharesNoMutableState(t *testing.T) {
	actual, err := executeTemplate(NewCache().NewSet(4, false).Map(),
		`{{ $c := deepCopy . }}{{ $_ := set (index $c.Values.list 0) "k" 2 }}{{ .Values }} {{ $c.Values }} {{ $c.Files.Get "f" }}`,
		map[string]any{"list": []any{map[string]any{"k": 1}}})
	if expected := "map[list:[map[k:1]]] map[list:[map[k:2]]] content"; actual != expected {
		t.Errorf("actual %q, %v; expected %q", actual, err, expected)
	}
}

func TestReplacementSignaturesMatchSprig(t *testing.T) {
	arguments := func(function any) string {
		return strings.ReplaceAll(fmt.Sprint(slices.Collect(reflect.TypeOf(function).Ins())), "sprig.", "funcs.")
	}
	for name, function := range NewCache().NewSet(4, false).Map() {
		if original, ok := sprigFunctions()[name]; ok && arguments(function) != arguments(original) {
			t.Errorf("%s takes %s, not %s", name, arguments(function), arguments(original))
		}
	}
}
