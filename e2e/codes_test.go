package e2e

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// A script is a positive case for a code if it expects the code in some output. It is a negative
// case if it forbids the code, or expects both the code and "No findings".
func TestEveryCodeHasPositiveAndNegativeCases(t *testing.T) {
	triggered, hasNegativeCase := map[fleet.Code]bool{}, map[fleet.Code]bool{}
	err := filepath.WalkDir("testdata", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".txtar" {
			return err
		}
		script, err := txtar.ParseFile(name)
		if err != nil {
			return err
		}
		expected, forbidden := parseExpectations(script)
		for _, code := range extractCodes(expected) {
			triggered[code] = true
			hasNegativeCase[code] = hasNegativeCase[code] || strings.Contains(expected, "No findings")
		}
		for _, code := range extractCodes(forbidden) {
			hasNegativeCase[code] = true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, info := range fleet.ListCodes() {
		if !triggered[info.Code] {
			t.Errorf("no script triggers %s: add one with a line `stdout %[1]s`", info.Code)
		}
		if !hasNegativeCase[info.Code] {
			t.Errorf("no script has a negative case for %s: add one with a line `! stdout %[1]s`", info.Code)
		}
	}
}

// parseExpectations returns the output patterns that script requires, and those that it forbids.
func parseExpectations(script *txtar.Archive) (expected, forbidden string) {
	var expectedLines, forbiddenLines []string
	for line := range strings.Lines(string(script.Comment)) {
		switch fields := append(strings.Fields(line), "", "", ""); {
		case fields[0] == "stdout" || fields[0] == "stderr":
			expectedLines = append(expectedLines, line)
		case fields[0] == "!" && (fields[1] == "stdout" || fields[1] == "stderr"):
			forbiddenLines = append(forbiddenLines, line)
		case fields[0] == "cmp":
			if i := slices.IndexFunc(script.Files, func(f txtar.File) bool { return path.Base(f.Name) == path.Base(fields[2]) }); i >= 0 {
				expectedLines = append(expectedLines, string(script.Files[i].Data))
			}
		}
	}
	return strings.Join(expectedLines, ""), strings.Join(forbiddenLines, "")
}

func extractCodes(text string) (codes []fleet.Code) {
	for _, word := range regexp.MustCompile(`[a-z]+\.[a-z]+(-[a-z]+)*`).FindAllString(strings.ReplaceAll(text, `\`, ""), -1) {
		codes = append(codes, fleet.Code(word))
	}
	return codes
}
