//go:build install

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// shellPrelude precedes the commands of a page in their shell script. Only a diff may exit with 1.
const shellPrelude = `set -eo pipefail
exec 2>&1
kubectl() { command kubectl "$@" || [[ $? == 1 && "$1 $2" == *diff* ]]; }
`

// runPageCommands implements "follow PAGE [CHECKOUT]". It runs the page's sh blocks, up to endMarker, in one shell.
// Blocks that start with make run in CHECKOUT, if it is given.
// Each line of a text block, except an ellipsis, must be in the output of the block before it, in order.
func runPageCommands(ts *testscript.TestScript, _ bool, args []string) {
	const separator, endMarker = "end of the block\n", "<!-- The tests run the commands above this line. -->"
	page, _, _ := strings.Cut(ts.ReadFile(args[0]), endMarker)
	script := shellPrelude
	var expectedOutputs []string
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		switch language, text := block[1], block[2]; language {
		case "sh":
			if len(args) > 1 && strings.HasPrefix(text, "make ") {
				text = fmt.Sprintf("pushd %q\n%spopd\n", args[1], text)
			}
			script, expectedOutputs = script+text+"echo "+separator, append(expectedOutputs, "")
		case "text":
			expectedOutputs[len(expectedOutputs)-1] += text
		case "", "bash", "console", "shell":
			ts.Fatalf("mark this block as sh, so that it is run, or as text:\n%s", text)
		}
	}
	ts.Check(ts.Exec("bash", "-c", script))
	outputs := strings.Split(ts.ReadFile("stdout"), separator)
	if len(expectedOutputs) == 0 || len(outputs) != len(expectedOutputs)+1 {
		ts.Fatalf("%d of %d blocks ran", len(outputs)-1, len(expectedOutputs))
	}
	for i, output := range outputs[:len(expectedOutputs)] {
		for line := range strings.Lines(strings.ReplaceAll(expectedOutputs[i], "…\n", "")) {
			var found bool
			if _, output, found = strings.Cut(output, line); !found {
				ts.Fatalf("block %d does not print %q", i+1, line)
			}
		}
	}
}

// extractCodeBlocks implements "blocks PAGE LANGUAGE". It saves the page's blocks of a language, as LANGUAGE-1 and so on.
func extractCodeBlocks(ts *testscript.TestScript, _ bool, args []string) {
	n := 0
	for _, block := range fencedBlock.FindAllStringSubmatch(ts.ReadFile(args[0]), -1) {
		if block[1] == args[1] {
			n++
			ts.Check(os.WriteFile(ts.MkAbs(fmt.Sprintf("%s-%d", args[1], n)), []byte(block[2]), 0o644))
		}
	}
}
