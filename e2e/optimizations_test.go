package e2e

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// TestShortcutsChangeNothing edits a repository at random, and checks that
// changed-only, the render cache and shards give the same result as a full, cold run.
func TestShortcutsChangeNothing(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/property/fleet.txtar")
	if err != nil {
		t.Fatal(err)
	}
	// All seeds share a cache, so a key that omits an input returns another seed's result.
	cache := t.TempDir()
	for seed := range uint64(*seedCount) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := &randomRepository{t: t, random: rand.New(rand.NewPCG(seed, 1)), dir: t.TempDir(), cache: cache}
			for _, file := range archive.Files {
				r.write(file.Name, file.Data)
			}
			r.runGit("init", "-q", "-b", "main")
			r.runGit("remote", "add", "origin", originURL)
			r.mutate(r.random.IntN(3))
			r.runGit("add", "-A")
			r.runGit("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-q", "-m", "Baseline")
			r.mutate(1 + r.random.IntN(3))

			fullStream := r.runPlugin(nil, "render", "--ref-orig", "main", "--changed-only=false", "--no-cache")
			if warm := r.runPlugin(nil, "render", "--ref-orig", "main", "--changed-only=false"); !bytes.Equal(warm, fullStream) {
				t.Errorf("the cache changed the stream:\n%s", cmp.Diff(string(fullStream), string(warm)))
			}
			if bytes.Contains(fullStream, []byte("hidden-inline")) {
				t.Errorf("the stream contains an inline secret:\n%s", fullStream)
			}
			expected := r.summarizeDiff(fullStream)
			if diff := cmp.Diff(expected, r.summarizeDiff(r.runPlugin(nil, "render", "--ref-orig", "main"))); diff != "" {
				t.Errorf("changed-only differs from the full diff:\n%s", diff)
			}
			shards := append(r.runPlugin(nil, "render", "--ref-orig", "main", "--shard", "2/2"), r.runPlugin(nil, "render", "--ref-orig", "main", "--shard", "1/2")...)
			if diff := cmp.Diff(expected, r.summarizeDiff(shards)); diff != "" {
				t.Errorf("the shards differ from the full diff:\n%s", diff)
			}
		})
	}
}

var seedCount = flag.Int("seeds", 24, "how many random repositories each property test generates")

type randomRepository struct {
	t          *testing.T
	random     *rand.Rand
	dir, cache string
	files      []string
	exitCode   int
}

func (r *randomRepository) expectNoError(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *randomRepository) chooseLocation(name string) string {
	file := filepath.Join(r.dir, name)
	r.expectNoError(os.MkdirAll(filepath.Dir(file), 0o755))
	r.expectNoError(os.RemoveAll(file))
	if !slices.Contains(r.files, name) {
		r.files = append(r.files, name)
	}
	return file
}

func (r *randomRepository) write(name string, content []byte) {
	r.expectNoError(os.WriteFile(r.chooseLocation(name), content, 0o644))
}

func chooseRandom[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

func (r *randomRepository) mutate(count int) {
	for range count {
		name := chooseRandom(r.random, r.files...)
		content, _ := os.ReadFile(filepath.Join(r.dir, name)) // It may be gone, or a dangling link.
		other := chooseRandom(r.random,
			path.Join(path.Dir(name), "new.yaml"), path.Join(path.Dir(chooseRandom(r.random, r.files...)), path.Base(name)),
			"values/optional.yaml", "values/more/b.yaml", "teams/green/"+path.Base(name), "jsonnet/cm.libsonnet", "charts/service/templates/ignored.yaml")
		action := chooseRandom(r.random, "edit", "edit", "edit", "edit", "break", "delete", "add", "rename", "link")
		if action == "break" && name == ".drydock/plugins.yaml" {
			action = "edit" // A policy that does not parse ends the run, and leaves nothing to compare.
		}
		r.t.Log(action, name, other)
		switch action {
		case "edit":
			r.write(name, []byte(strings.NewReplacer("alpha", "beta", "Cluster", "Namespaced", "1.0.0", "1.0.1").Replace(string(content))))
		case "break":
			r.write(name, append(content, "\n{{ [: \n"...))
		case "delete":
			r.chooseLocation(name)
		case "add":
			r.write(other, bytes.ReplaceAll(content, []byte("alpha"), []byte("delta")))
		case "rename":
			r.chooseLocation(name)
			r.write(other, content)
		case "link":
			target := "linked/" + path.Base(name)
			r.write(target, content)
			r.expectNoError(os.Symlink(strings.Repeat("../", strings.Count(name, "/"))+target, r.chooseLocation(name)))
			r.files = append(r.files, target, target, target)
		}
	}
}

func (r *randomRepository) runGit(args ...string) {
	if output, err := exec.Command("git", append([]string{"-C", r.dir}, args...)...).CombinedOutput(); err != nil {
		r.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
}

func (r *randomRepository) runPlugin(stdin []byte, plugin string, args ...string) []byte {
	if stdin == nil {
		args = append(args, "--entry", "roots", "--allow-empty", "--enable-plugins")
	}
	command := exec.Command(filepath.Join(getBinaryDirectory(r.t), "kubectl-drydock_"+plugin), args...)
	command.Dir, command.Stdin, command.Env = r.dir, bytes.NewReader(stdin), []string{"DRYDOCK_CACHE_DIR=" + r.cache}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, _ := command.Output()
	if r.exitCode = command.ProcessState.ExitCode(); len(stdout) == 0 {
		r.t.Fatalf("%s %s: exit code %d\n%s", plugin, args, r.exitCode, &stderr)
	}
	return stdout
}

// summarizeDiff returns the changes that the diff reports for a paired stream.
func (r *randomRepository) summarizeDiff(stream []byte) string {
	var report struct {
		Applications jsontext.Value `json:"applications"`
		Unreached    jsontext.Value `json:"unreached"`
	}
	r.expectNoError(json.Unmarshal(r.runPlugin(stream, "diff", "-", "-o", "json"), &report))
	return fmt.Sprintf("exit code %d\n%s\n%s", r.exitCode, report.Applications, report.Unreached)
}
