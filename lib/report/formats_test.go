package report_test

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/report"
)

func renderUnified(t testing.TB, r *diff.Result) string {
	var out strings.Builder
	if err := report.Unified(&out, r, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func renderMarkdown(t testing.TB, r *diff.Result, maxBytes int) string {
	var out strings.Builder
	if err := report.Markdown(&out, r, maxBytes); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// extractProse returns the text of comment outside code spans and blocks, and fails the test if a block or an element is not closed.
func extractProse(t *testing.T, comment string) string {
	t.Helper()
	var text, fence string
	ticks := regexp.MustCompile("`+")
	for line := range strings.Lines(comment) {
		switch trimmed := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
			fence = ticks.FindString(line)
		default:
			opening, consumed := "", 0
			for _, run := range ticks.FindAllStringIndex(line, -1) {
				if found := line[run[0]:run[1]]; opening == "" {
					text, opening, consumed = text+line[consumed:run[0]], found, run[0]
				} else if found == opening {
					opening, consumed = "", run[1]
				}
			}
			text += line[consumed:]
		}
	}
	if fence != "" || strings.Count(text, "<details") != strings.Count(text, "</details>") {
		t.Fatalf("something is left open:\n%s", comment)
	}
	return text
}

func TestASharedChangeIsShownOnce(t *testing.T) {
	var all records
	for i := range 60 {
		name := "app-" + strconv.Itoa(i)
		all = append(all, newModifiedPair(name, func(version int) []string {
			return []string{newDeployment(name, "nginx:"+strconv.Itoa(version), 1), newConfigMap(name, fmt.Sprintf("%s.v%d", name, version)), newConfigMap("own", strconv.Itoa(version*(i/59)))}
		})...)
	}
	result := compareRecords(t, all)
	for _, text := range []string{renderUnified(t, result), renderMarkdown(t, result, report.DefaultMaxBytes)} {
		for expected, count := range map[string]int{"\n@@ ": 3, "image: nginx:2": 1, "apart from their own names": 1, "argocd/app-37": 1} {
			if actual := strings.Count(text, expected); actual < count || actual > count && expected != "argocd/app-37" {
				t.Errorf("%q appears %d times, expected %d:\n%s", expected, actual, count, text)
			}
		}
	}
}

func TestALabelOnEveryKindIsOneChange(t *testing.T) {
	var all records
	for _, name := range []string{"a", "b", "c"} {
		all = append(all, newModifiedPair(name, func(version int) (manifests []string) {
			for _, kind := range []string{"ConfigMap", "Service"} {
				manifests = append(manifests, fmt.Sprintf(`{"kind":%q,"metadata":{"labels":{"team":"t%d"},"name":%q}}`, kind, version, name))
			}
			return manifests
		})...)
	}
	text := renderUnified(t, compareRecords(t, all))
	if strings.Count(text, "\n@@ ") != 1 || !strings.Contains(text, "# the same in 5 more resources: Service ×3, ConfigMap ×2\n") {
		t.Errorf("expected one hunk, and a count of the others:\n%s", text)
	}
}

func TestUncheckedApplicationsAreGroupedByCause(t *testing.T) {
	var all records
	for name, cause := range map[string]string{"a": "offline", "b": "offline", "c": "offline", "d": "rejected"} {
		skipped := newApplication(fleet.Head, name)
		skipped.Status, skipped.Error = fleet.Skipped, "chart "+name+": "+cause
		all = append(all, newApplication(fleet.Base, name), skipped)
	}
	const expected = "Not checked\n  • argocd/a, argocd/b, argocd/c: offline\n  • argocd/d: chart d: rejected\n"
	if text := renderUnified(t, compareRecords(t, all)); !strings.HasSuffix(text, expected) {
		t.Errorf("actual:\n%s\nwant it to end:\n%s", text, expected)
	}
}

func TestOrphanedCRDRisksAreGrouped(t *testing.T) {
	manifests := []string{`{"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"name":"db"}}`}
	for i := range 20 {
		manifests = append(manifests, fmt.Sprintf(`{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"c%02d"}}`, i))
	}
	text := renderUnified(t, compareRecords(t, records{newApplication(fleet.Base, "a", manifests...), newApplication(fleet.Head, "a")}))
	expected := regexp.MustCompile(`21 risks\n.*StatefulSet db is removed.*\n.*each CustomResourceDefinition of c00, c01, c02 and 17 more is removed.*\n\n`)
	if !expected.MatchString(text) {
		t.Errorf("expected two lines of risks, the StatefulSet first:\n%s", text)
	}
}

func newCRD(version int) string {
	var text strings.Builder
	for i := range 40000 {
		fmt.Fprintf(&text, `"field%05d":{"description":"Version %d of a description that is about as long as those of real schemas are.","type":"string"},`, i, version)
	}
	return `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"big"},"spec":{` + text.String() + `"z":1}}`
}

func TestMarkdownRespectsSizeLimit(t *testing.T) {
	big := newModifiedPair("a-big", func(version int) []string {
		return []string{newCRD(version), newConfigMap("long", strings.Repeat(strconv.Itoa(version)+" é\n", 9000))}
	})
	few := compareRecords(t, append(big, newDistinctChanges(3)...))
	text := renderMarkdown(t, few, 5000)
	for _, expected := range []string{"CustomResourceDefinition big (+40000 -40000)", "more lines left out to fit", "shop:v2.0", "shop:v2.2"} {
		if !strings.Contains(text, expected) {
			t.Errorf("%q is missing:\n%s", expected, text)
		}
	}

	oversized := append(newDistinctChanges(300), newInjectionRecords()...)
	for i := range 500 {
		oversized = append(oversized, &fleet.Unreached{File: fmt.Sprintf("unread/%d.yaml", i)})
	}
	for _, result := range []*diff.Result{few, compareRecords(t, oversized)} {
		for limit := report.MinMaxBytes; limit < 40000; limit += limit/3 + 1 {
			text := renderMarkdown(t, result, limit)
			if len(text) > limit || !strings.HasPrefix(text, "### ") || !strings.Contains(text, "left out to fit") || limit > 5000 && !strings.Contains(text, "```diff") {
				t.Fatalf("for a limit of %d, actual %d bytes:\n%s", limit, len(text), text)
			}
			extractProse(t, text)
		}
	}
}

func TestRepositoryTextIsEscaped(t *testing.T) {
	result := compareRecords(t, newInjectionRecords())
	comment, text := renderMarkdown(t, result, report.DefaultMaxBytes), renderUnified(t, result)
	if outside := extractProse(t, comment); strings.Contains(outside, "<img") || strings.Contains(outside, "@someone") {
		t.Errorf("outside code:\n%s", outside)
	}
	if strings.ContainsAny(comment+text, "\x1b\u202e") || regexp.MustCompile(`(?m)^\s*::|##(vso)?\[`).MatchString(text) {
		t.Errorf("a terminal or a CI runner would act on:\n%s", text)
	}
}

func runBenchmark(b *testing.B, all records) {
	b.ReportAllocs()
	for b.Loop() {
		if err := report.Unified(io.Discard, compareRecords(b, all), false); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkManyChangedApplications(b *testing.B) { runBenchmark(b, newDistinctChanges(10000)) }

func BenchmarkACRDThatChangesThroughout(b *testing.B) {
	runBenchmark(b, newModifiedPair("big", func(version int) []string { return []string{newCRD(version)} }))
}
