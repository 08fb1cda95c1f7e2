package gitdir

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

func openRepository(t *testing.T, repo *gittest.Repo) *Repository {
	t.Helper()
	r, err := Find(repo.Dir, repo.Getenv)
	repo.RequireNoError(err)
	t.Cleanup(func() { repo.RequireNoError(r.Close()) })
	return r
}

// createRandomHistory makes the branches b0, b1 and so on, one for each commit.
func createRandomHistory(t *testing.T, random *rand.Rand, commits int, clock func(i int) int) *gittest.Repo {
	var script, content strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/b%d\nmark :%d\ncommitter T <t@example.com> %d +0000\ndata 0\n", i, i+1, 1e9+clock(i))
		for j, parent := range random.Perm(min(i, 6))[:min(i, 1+random.IntN(3)/2)] {
			fmt.Fprintf(&script, "%s :%d\n", []string{"from", "merge"}[j], i-parent)
		}
		fmt.Fprintf(&content, "line %d of a file that grows %d\n", i, random.Int())
		fmt.Fprintf(&script, "M 644 inline dir/file\ndata %d\n%s\n", content.Len(), content.String())
	}
	repo := gittest.New(t)
	_, err := repo.TryGit(script.String(), "fast-import", "--quiet")
	repo.RequireNoError(err)
	return repo
}

func TestMergeBaseMatchesGit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, clock := range []func(int) int{func(i int) int { return i }, func(int) int { return 0 }, func(int) int { return random.IntN(50) }} {
		repo := createRandomHistory(t, random, 60, clock)
		r := openRepository(t, repo)
		for range 25 {
			a, b := fmt.Sprint("b", random.IntN(60)), fmt.Sprint("b", random.IntN(60))
			left, _ := r.Resolve(a)
			right, _ := r.Resolve(b)
			actual, err := r.FindMergeBase(left.Commit, right.Commit)
			if expected := strings.Fields(repo.Git("merge-base", "--all", a, b)); err != nil || !slices.Contains(expected, actual.String()) {
				t.Fatalf("merge base of %s and %s: %s, %v; expected one of %s", a, b, actual, err, expected)
			}
		}
	}
}

func TestObjectsAreReadFromEveryStorageFormat(t *testing.T) {
	repo := createRandomHistory(t, rand.New(rand.NewPCG(3, 4)), 60, func(i int) int { return i })
	ids := strings.Split(repo.Git("cat-file", "--batch-all-objects", "--batch-check"), "\n")
	check := func(how string, from *gittest.Repo) {
		r := openRepository(t, from)
		for _, line := range ids {
			words := strings.Fields(line)
			kind, _ := plumbing.ParseObjectType(words[1])
			content, err := r.Object(kind, plumbing.NewHash(words[0]))
			if err != nil || plumbing.ComputeHash(kind, content).String() != words[0] {
				t.Fatalf("%s: %s is read wrongly: %v", how, line, err)
			}
		}
		if _, err := r.Object(plumbing.BlobObject, plumbing.Hash{1}); !errors.Is(err, ErrObjectMissing) {
			t.Errorf("%s: an absent object gives %v", how, err)
		}
	}
	repo.Git("repack", "-adfq")
	check("offset deltas", repo)
	repo.Git("-c", "repack.useDeltaBaseOffset=false", "repack", "-adfq")
	packs, _ := filepath.Glob(repo.Path(".git/objects/pack/pack-*"))
	for _, name := range packs {
		repo.RequireNoError(os.Rename(name, filepath.Join(filepath.Dir(name), "loose-1"+filepath.Ext(name))))
	}
	check("id deltas, in a pack of another name", repo)
	alternateClone := gittest.New(t)
	alternateClone.Write(".git/objects/info/alternates", repo.Path(".git/objects")+"\n")
	check("alternates", alternateClone)

	r := openRepository(t, repo)
	repo.RequireNoError(os.Chmod(repo.Path(".git/objects/pack/loose-1.pack"), 0o644))
	repo.RequireNoError(os.Truncate(repo.Path(".git/objects/pack/loose-1.pack"), 20))
	if _, err := r.Resolve("b59"); !errors.Is(err, errCorrupt) {
		t.Errorf("a cut pack gives %v", err)
	}
}

func TestRevisionsResolveAsInGit(t *testing.T) {
	repo := gittest.New(t)
	first := repo.Commit("a", "1")
	repo.Commit("a", "2")
	repo.Git("tag", "-am", "v1", "v1")
	repo.Git("checkout", "-qb", "side", first)
	repo.Commit("b", "1")
	repo.Git("merge", "-qm", "Merge", "main")
	repo.Git("branch", first[:4])
	repo.Git("update-ref", "refs/remotes/origin/only", "main")
	repo.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/only")
	for range 2 {
		r := openRepository(t, repo)
		for _, name := range []string{"HEAD", "@~", "HEAD^2", "HEAD^2~1", "HEAD^^", "side^0", "v1", "v1^{commit}", "heads/main", "origin", "origin/only", first, first[:4], first[:7]} {
			actual, err := r.Resolve(name)
			if expected := repo.Git("rev-parse", name+"^{commit}"); err != nil || actual.Commit.String() != expected {
				t.Errorf("%s is %s, %v; expected %s", name, actual.Commit, err, expected)
			}
		}
		for _, name := range []string{"", "absent", "heads", "../config", "refs/../HEAD", "HEAD~9", "HEAD^3", "HEAD^{tree}", "ffffffff"} {
			if actual, err := r.Resolve(name); err == nil {
				t.Errorf("%q resolves to %s", name, actual.Commit)
			}
		}
		repo.Git("gc", "-q")
	}
}

func TestConfigurationIsLayered(t *testing.T) {
	repo := gittest.New(t)
	repo.Git("remote", "add", "upstream", "ex:up")
	repo.Git("remote", "add", "origin", "https://example.com/fork")
	home := repo.Env["HOME"]
	repo.RequireNoError(os.WriteFile(home+"/.gitconfig", []byte("[odd.form]\n\tx = 1\n[includeIf \"gitdir:"+repo.Dir+"/\"]\n\tpath = more\n"), 0o644))
	repo.RequireNoError(os.WriteFile(home+"/more", []byte("[core]\n\tautoCRLF\n[url \"git@example.com:\"]\n\tinsteadOf = ex:\n"), 0o644))
	config := openRepository(t, repo).Config
	if actual, expected := fmt.Sprint(config.Remotes()), "[{origin [https://example.com/fork]} {upstream [git@example.com:up ex:up]}]"; actual != expected {
		t.Errorf("remotes are %s, expected %s", actual, expected)
	}
	if !config.Bool("core.autocrlf", false) {
		t.Error("the included core.autocrlf is off")
	}
	repo.Git("config", "extensions.objectFormat", "sha256")
	if _, err := Find(repo.Dir, repo.Getenv); err == nil || !strings.Contains(err.Error(), "sha256") {
		t.Errorf("a SHA-256 repository gives %v", err)
	}
}
