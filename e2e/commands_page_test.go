package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestCommandsPage checks that docs/commands.md, below its marker, matches the plugins' --help.
func TestCommandsPage(t *testing.T) {
	const page, marker = "../docs/commands.md", "<!-- `make docs` writes the rest from the flags. -->\n"
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(content), marker)

	var expected strings.Builder
	expected.WriteString(intro + marker)
	shared := readHelp(t, []string{"render"}).sharedFlags
	for _, name := range pluginNames {
		describeCommand(t, &expected, []string{name}, shared)
	}
	expected.WriteString("\n## Shared flags\n")
	for _, group := range shared {
		fmt.Fprintf(&expected, "\n### %s\n%s", group.heading, formatFlagTable(group.rows))
	}

	if *update {
		if err := os.WriteFile(page, []byte(expected.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if difference := cmp.Diff(string(content), expected.String()); difference != "" {
		t.Errorf("run `make docs`:\n%s", difference)
	}
}

type flagGroup struct {
	heading string
	rows    []string
}

// commandHelp is a command's --help, with its flags as the rows of a table.
type commandHelp struct {
	summary, usage, description string
	subcommands, ownFlags       []string
	sharedFlags                 []flagGroup
}

func readHelp(t *testing.T, path []string) (h commandHelp) {
	t.Helper()
	plugin := exec.Command(filepath.Join(getBinaryDirectory(t), "kubectl-drydock_"+path[0]), append(slices.Clone(path[1:]), "--help")...)
	plugin.Env = []string{}
	text, err := plugin.Output()
	if err != nil {
		t.Fatal(err)
	}
	columns := regexp.MustCompile(`  +`)
	var section string
	for line := range strings.Lines(string(text)) {
		cells := columns.Split(strings.TrimSpace(line), 2)
		switch {
		case line[0] != ' ' && line[0] != '\n':
			section = strings.TrimSuffix(strings.TrimPrefix(cells[0], "GLOBAL "), ":")
		case section == "DESCRIPTION":
			h.description += strings.TrimPrefix(line, "   ")
		case cells[0] == "", strings.HasPrefix(cells[0], "--help"), cells[0] == "--version":
		case section == "NAME":
			_, h.summary, _ = strings.Cut(cells[0], " - ")
		case section == "USAGE":
			h.usage = cells[0]
		case section == "COMMANDS":
			h.subcommands = append(h.subcommands, cells[0])
		case len(cells) == 1:
			h.sharedFlags = append(h.sharedFlags, flagGroup{heading: strings.TrimSuffix(cells[0], ":")})
		default:
			rows := &h.ownFlags
			if len(h.sharedFlags) > 0 {
				rows = &h.sharedFlags[len(h.sharedFlags)-1].rows
			}
			*rows = append(*rows, fmt.Sprintf("| `%s` | %s |\n", cells[0], strings.ReplaceAll(cells[1], "|", `\|`)))
		}
	}
	return h
}

func describeCommand(t *testing.T, page *strings.Builder, path []string, shared []flagGroup) {
	t.Helper()
	h := readHelp(t, path)
	fmt.Fprintf(page, "\n%s drydock-%s\n\n`%s`: %s.\n", strings.Repeat("#", min(len(path), 2)+1), strings.Join(path, " "), h.usage, h.summary)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(h.description), "\n\n") {
		if examples, ok := strings.CutPrefix(paragraph, "Examples:"); ok {
			paragraph = "```sh" + strings.ReplaceAll(examples, "\n  ", "\n") + "\n```"
		}
		if paragraph != "" {
			fmt.Fprintf(page, "\n%s\n", paragraph)
		}
	}
	if cmp.Equal(h.sharedFlags, shared, cmp.AllowUnexported(flagGroup{})) {
		page.WriteString(formatFlagTable(h.ownFlags) + "\nIt also takes the [shared flags](#shared-flags).\n")
	} else {
		for _, group := range h.sharedFlags {
			h.ownFlags = append(h.ownFlags, group.rows...)
		}
		page.WriteString(formatFlagTable(h.ownFlags))
	}
	for _, name := range h.subcommands {
		describeCommand(t, page, append(slices.Clone(path), name), shared)
	}
}

func formatFlagTable(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n| --- | --- |\n" + strings.Join(rows, "")
}
