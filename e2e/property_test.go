package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

// TestGeneratedChangesAreNeverMissed generates a repository and an edit with a
// known effect. Every run mode must report the same changes, and none may exit 0.
func TestGeneratedChangesAreNeverMissed(t *testing.T) {
	for seed := range *seedCount {
		editedIndex := seed % len(componentGenerators)
		t.Run(fmt.Sprintf("%s/%d", componentGenerators[editedIndex].name, seed), func(t *testing.T) {
			t.Parallel()
			generated := generateRepository(rand.New(rand.NewPCG(uint64(seed), 2)), editedIndex)
			w, repository := newCommittedWorkspace(t, generated.baseline)
			for name, content := range generated.edit {
				if content != "" {
					repository.Write(remotetest.Files{name: content})
				} else if err := os.Remove(filepath.Join(w.directory, name)); err != nil {
					t.Fatal(err)
				}
			}
			t.Logf("edit: %q", generated.edit)
			platformDirectory := t.TempDir()
			fileMap(generated.platform).write(t, platformDirectory)
			fixture := remotetest.WriteFile(t, "fixture.yaml", "clusters: [{name: east, server: 'https://east.example.com', labels: {tier: production}}]\n")
			runWithSources := func(stdin, plugin string, args ...string) pluginResult {
				return w.runPlugin(stdin, plugin, append(args, "--offline", "-o", "json", "--repo-map", platformURL+"="+platformDirectory, "--appset-provider-fixture", fixture)...)
			}

			fullOutcome := parseDiffOutcome(t, runWithSources("", "diff", "--changed-only=false", "--no-cache"))
			if generated.isUnknown && fullOutcome.ExitCode != 2 {
				t.Errorf("full run: exit code %d, expected 2", fullOutcome.ExitCode)
			}
			if !generated.isUnknown && (fullOutcome.ExitCode != 1 || !slices.Contains(fullOutcome.listNames(), "edited")) {
				t.Errorf("full run: exit code %d with changes to %q, expected 1 with a change to \"edited\"", fullOutcome.ExitCode, fullOutcome.listNames())
			}
			expectEqualToFull := func(mode string, actual diffOutcome) {
				if difference := cmp.Diff(fullOutcome, actual); difference != "" {
					t.Errorf("the %s run differs from the full run:\n%s", mode, difference)
				}
			}
			for _, mode := range []string{"cold changed-only", "warm changed-only"} {
				expectEqualToFull(mode, parseDiffOutcome(t, runWithSources("", "diff")))
			}
			expectEqualToFull("piped", parseDiffOutcome(t, runWithSources(runWithSources("", "render").stdout, "diff")))

			// With a cold cache, a shard may stop because it mispredicted which sources contain children.
			w.cacheDir = t.TempDir()
			shards := runWithSources("", "render", "--paired", "--shard", "2/2").stdout + runWithSources("", "render", "--paired", "--shard", "1/2").stdout
			if sharded := runWithSources(shards, "diff"); sharded.exitCode != 2 || sharded.stdout != "" || !strings.Contains(sharded.stderr, "the renderer failed") {
				expectEqualToFull("sharded", parseDiffOutcome(t, sharded))
			}

			if withoutSources := w.runPlugin("", "diff", "--offline"); withoutSources.exitCode == 0 {
				t.Errorf("with sources withheld: exit code 0\n%s%s", withoutSources.stdout, withoutSources.stderr)
			}
		})
	}
}

// diffOutcome is the part of a diff that must not depend on how it was computed.
type diffOutcome struct {
	ExitCode     int `json:"-"`
	Applications []struct {
		Name      string         `json:"name"`
		Change    string         `json:"change"`
		Resources jsontext.Value `json:"resources"`
	} `json:"applications"`
	Coverage []struct {
		File   string `json:"file"`
		Status string `json:"status"`
	} `json:"coverage"`
}

func parseDiffOutcome(t *testing.T, result pluginResult) diffOutcome {
	t.Helper()
	parsed := diffOutcome{ExitCode: result.exitCode}
	if err := json.Unmarshal([]byte(result.stdout), &parsed); err != nil {
		t.Fatalf("exit code %d: %v\n%s", result.exitCode, err, result.stderr)
	}
	return parsed
}

func (v diffOutcome) listNames() []string {
	var names []string
	for _, application := range v.Applications {
		names = append(names, application.Name)
	}
	return names
}
