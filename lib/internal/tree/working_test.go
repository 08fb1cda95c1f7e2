package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

func openWorkingTree(t testing.TB, repo *gittest.Repo) (working Tree, git *gitdir.Repository) {
	t.Helper()
	git, err := gitdir.Find(repo.Dir, repo.Getenv)
	repo.RequireNoError(err)
	root, err := os.OpenRoot(repo.Dir)
	repo.RequireNoError(err)
	t.Cleanup(func() { repo.RequireNoError(errors.Join(git.Close(), root.Close())) })
	working, err = OpenWorkingTree(root, Checkout{Git: git, Objects: git})
	repo.RequireNoError(err)
	return working, git
}

// listDigests lists the blob IDs of a tree, and checks that its methods agree with each other.
func listDigests(t *testing.T, tree Tree) map[string]string {
	t.Helper()
	all := map[string]string{}
	if err := Walk(tree, ".", func(name string, kind Kind) error {
		if kind == Dir {
			if entries, err := tree.ReadDir(name); err == nil && len(entries) == 0 {
				t.Errorf("%s is an empty directory", name)
			}
			return nil
		}
		digest, digestErr := tree.Digest(name)
		content, err := tree.ReadFile(name)
		blobID, blobErr := withFile(getRootNode(tree), name, func(f file) (Digest, error) { return getBlob(f).digest() })
		if all[name] = blobID.String(); Sum(content) != digest {
			t.Errorf("%s does not have its digest", name)
		}
		return errors.Join(digestErr, blobErr, err)
	}); err != nil {
		t.Fatal(err)
	}
	return all
}

// checkAgainstGit compares the working tree with the commit that Git then makes of it.
func checkAgainstGit(t *testing.T, repo *gittest.Repo, addFlags ...string) {
	t.Helper()
	working, git := openWorkingTree(t, repo)
	actual := listDigests(t, working)
	before := repo.Git("rev-parse", "HEAD")
	repo.Git(append([]string{"add", "-A"}, addFlags...)...)
	repo.Git("commit", "-q", "--allow-empty", "-m", "Change")
	expected := map[string]string{}
	for line := range strings.SplitSeq(repo.Git("ls-tree", "-rz", "HEAD"), "\x00") {
		if head, name, ok := strings.Cut(line, "\t"); ok {
			expected[name] = strings.Fields(head)[2]
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(actual)), slices.Sorted(maps.Keys(expected))) {
		if actual[name] != expected[name] {
			t.Fatalf("%q is %q, and Git commits %q", name, actual[name], expected[name])
		}
	}
	old, err := OpenSharedCommit(git, plumbing.NewHash(before), nil)
	repo.RequireNoError(err)
	changed, err := ListChanged(old, working)
	expectedChanged := strings.FieldsFunc(repo.Git("diff", "--name-only", "--no-renames", "-z", before, "HEAD"), func(r rune) bool { return r == 0 })
	if slices.Sort(expectedChanged); err != nil || !slices.Equal(changed, expectedChanged) {
		t.Fatalf("Changed gives %q, %v; expected %q", changed, err, expectedChanged)
	}
}

func TestWorkingTreeIsWhatGitWouldCommit(t *testing.T) {
	names := []string{"a", "b", "a.b", "a-b", "ab.yaml", "B", "1", "{a,b}", "é", "a ", "#a", "!a"}
	patterns := []string{
		"a", "/a", "a/", "b/a", "*.yaml", "!*.yaml", "!a", "!b/", "*", "!*/", "a/**", "**/b", "a/**/b", "**/a/", "/*", "a/*", "a*", "a**b", "?", "b/**/",
		"[!a]", "[a-b]", "[[:digit:]]", "{a,b}", `a\ `, "b  ", "#a", `\#a`, `\!a`, "a?b\r", "[", "",
	}
	attributes := []string{"* text=auto", "*.yaml text", "a -text", "b eol=crlf", "a/** binary", "* !text", ""}
	contents := []string{"", "x\n", "y\n", "x\r\n", "y\r\nx\n", "x\r\n\x00", "x\ry\r\n", "\x01\r\n"}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		directory := func() string { return pick([]string{"", "", "a/", "b/", "a/b/", "a/a/", "b/a/", "a/b/b/"}) }
		ignoreFile := func() string { return pick(patterns) + "\n" + pick(patterns) + "\n" }
		repo := gittest.New(t)
		repo.Git("config", "core.autocrlf", pick([]string{"false", "true", "input"}))
		repo.Git("config", "index.version", pick([]string{"2", "4"}))
		repo.Git("config", "core.splitIndex", pick([]string{"true", "false"}))
		repo.Git("config", "splitIndex.maxPercentChange", "100")
		repo.Git("config", "core.excludesFile", ".git/mine")
		repo.Write(".git/mine", pick(patterns), ".gitattributes", pick(attributes)+"\n"+pick(attributes))
		repo.Commit()
		for range 4 {
			repo.Write(".git/info/exclude", pick(patterns))
			for range 40 {
				dir := repo.Path(directory())
				name := dir + "/" + pick(names)
				// Many of these fail because a parent path is a file.
				_ = os.MkdirAll(dir, 0o755)
				switch random.IntN(12) {
				case 0, 1:
					_ = os.RemoveAll(name)
				case 2:
					_ = os.WriteFile(dir+"/.gitignore", []byte(ignoreFile()), 0o644)
				case 3:
					_ = os.Symlink("nowhere/"+pick(names), name)
				default:
					_ = os.WriteFile(name, []byte(pick(contents)), 0o644)
				}
			}
			checkAgainstGit(t, repo)
		}
	}
}

func TestSparseCheckoutIncludesSkippedFiles(t *testing.T) {
	for _, flag := range []string{"--sparse-index", "--no-sparse-index"} {
		repo := gittest.New(t)
		repo.Commit("top", "1", "in/a", "2", "out/a", "3", "out/deep/a", "4", "out/deep/b", "5", "far/a", "6")
		repo.Git("sparse-checkout", "set", "--cone", flag, "in")
		repo.Write("in/a", "edited")
		checkAgainstGit(t, repo)
		repo.Write("out/deep/a", "edited outside the cone", "out/new", "7")
		checkAgainstGit(t, repo, "--sparse")
	}
}

func TestSkipWorktreeAndIntentToAddEntries(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("skipped", "committed", "both", "0")
	repo.Git("checkout", "-qb", "side")
	repo.Commit("both", "1")
	repo.Git("checkout", "-q", "main")
	repo.Commit("both", "2")
	if _, err := repo.TryGit("", "merge", "side"); err == nil {
		t.Fatal("the merge has no conflict")
	}
	repo.Git("update-index", "--skip-worktree", "skipped")
	repo.Write("skipped", "local", "intended", "new")
	repo.Git("add", "-N", "intended")
	checkAgainstGit(t, repo)
}

func TestEditWithSameSizeAndModTimeIsDetected(t *testing.T) {
	for _, when := range []time.Time{time.Now().Add(-time.Hour), time.Now().Add(time.Hour)} {
		repo := gittest.New(t)
		repo.Write("a", "old")
		repo.RequireNoError(os.Chtimes(repo.Path("a"), when, when))
		repo.Commit()
		repo.Write("a", "new")
		repo.RequireNoError(os.Chtimes(repo.Path("a"), when, when))
		working, _ := openWorkingTree(t, repo)
		if actual, err := working.Digest("a"); err != nil || actual != Sum([]byte("new")) {
			t.Errorf("the digest is %s, %v", actual, err)
		}
	}
}

func TestCleanFilesAreNotReadAndMayNotChange(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("edited", "old", "removed", "old")
	for _, name := range []string{"edited", "removed"} {
		repo.RequireNoError(os.Chtimes(repo.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	repo.Commit()
	working, _ := openWorkingTree(t, repo)
	_, err := working.ReadDir(".")
	repo.RequireNoError(errors.Join(err, os.Remove(repo.Path("removed"))))
	repo.Write("edited", "new")
	for _, name := range []string{"edited", "removed"} {
		if actual, err := working.Digest(name); err != nil || actual != Sum([]byte("old")) {
			t.Errorf("%s was read for its digest: %s, %v", name, actual, err)
		}
		if _, err := working.ReadFile(name); !errors.Is(err, errFileChanged) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading %s gives %v", name, err)
		}
	}
}

func TestPathTraversalIsRejected(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("dir/a", "1", "nested/a", "2")
	repo.Git("init", "-q", "nested")
	repo.RequireNoError(os.Symlink("dir", repo.Path("link")))
	working, _ := openWorkingTree(t, repo)
	for _, name := range []string{"link/a", ".git/HEAD", "../a", "dir/../dir/a", "/dir/a", "nested/a", "dir", ""} {
		if _, err := working.ReadFile(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading %q gives %v", name, err)
		}
	}
	if actual := slices.Sorted(maps.Keys(listDigests(t, ExcludePaths(working, "dir/a", "absent/a")))); !slices.Equal(actual, []string{"link"}) {
		t.Errorf("without dir/a, the tree holds %q", actual)
	}
}

func TestAMissingBlobIsNotAMissingFile(t *testing.T) {
	repo := gittest.New(t)
	id := repo.Commit("a", "1")
	blob := Sum([]byte("1")).String()
	repo.RequireNoError(os.Remove(repo.Path(".git/objects/" + blob[:2] + "/" + blob[2:])))
	_, git := openWorkingTree(t, repo)
	commit, err := OpenSharedCommit(git, plumbing.NewHash(id), nil)
	repo.RequireNoError(err)
	if _, err := commit.ReadFile("a"); !errors.Is(err, gitdir.ErrObjectMissing) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading gives %v", err)
	}
}

func BenchmarkChanged(b *testing.B) {
	repo := gittest.New(b)
	for i := range 10_000 {
		repo.Write(fmt.Sprintf("apps/%d/%d/%d.yaml", i/500, i/10, i), fmt.Sprint(i))
	}
	id := plumbing.NewHash(repo.Commit())
	repo.Git("gc", "-q")
	for b.Loop() {
		working, git := openWorkingTree(b, repo)
		commit, err := OpenSharedCommit(git, id, nil)
		repo.RequireNoError(err)
		_, err = ListChanged(commit, working)
		repo.RequireNoError(err)
	}
}
