package findings_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

var update = flag.Bool("update", false, "rewrite the table of codes in docs/diagnostics.md")

func TestManualListsEveryCode(t *testing.T) {
	const file, heading = "../../../../docs/diagnostics.md", "| Code | Severity | Meaning | What to do |\n"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), heading)
	var expected strings.Builder
	expected.WriteString(introduction + heading + "| --- | --- | --- | --- |\n")
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, info := range fleet.ListCodes() {
		fmt.Fprintf(&expected, "| `%s` | %s | %s | %s |\n", info.Code, info.Severity, cell(info.Meaning), cell(info.Remedy))
	}
	if *update {
		if err := os.WriteFile(file, []byte(expected.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != expected.String() {
		t.Error("docs/diagnostics.md differs from the registry; run `go test ./lib/internal/report/findings -update`")
	}
}
