package gitdir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

// readMatch returns the content of the first file in repo that matches pattern, or nil.
func readMatch(repo *gittest.Repo, pattern string) []byte {
	names, _ := filepath.Glob(repo.Path(pattern))
	if len(names) == 0 {
		return nil
	}
	content, err := os.ReadFile(names[0])
	repo.RequireNoError(err)
	return content
}

func FuzzReadIndex(f *testing.F) {
	repo := gittest.New(f)
	repo.Commit("a", "1", "dir/b", "2", "dir/c", "3")
	for _, flags := range []string{"--index-version 2", "--skip-worktree a", "--index-version 4", "--split-index", "--force-remove dir/b"} {
		repo.Git(strings.Fields("update-index " + flags)...)
		f.Add(readMatch(repo, ".git/index"))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		if err := os.WriteFile(repo.Path(".git/index"), index, 0o600); err != nil {
			t.Fatal(err)
		}
		if entries, err := (&Repository{dir: repo.Path(".git")}).ReadIndex(); err != nil && entries != nil {
			t.Errorf("%d entries were returned with the error %v", len(entries), err)
		}
	})
}

func FuzzReadPack(f *testing.F) {
	repo, text := gittest.New(f), strings.Repeat("a line of text\n", 20)
	repo.Commit("a", text, "b", text+"b", "c", text+"bc")
	ids := strings.Fields(repo.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)"))
	for _, offsetDeltas := range []string{"true", "false"} {
		repo.Git("-c", "repack.useDeltaBaseOffset="+offsetDeltas, "repack", "-adfq")
		f.Add(readMatch(repo, ".git/objects/pack/*.idx"), readMatch(repo, ".git/objects/pack/*.pack"))
	}
	f.Fuzz(func(t *testing.T, index, data []byte) {
		dir := gittest.NewDirectory(t)
		dir.Write("pack/p.idx", string(index), "pack/p.pack", string(data))
		objects := newObjects(dir.Dir)
		for _, id := range ids {
			_, _ = objects.readObject(plumbing.NewHash(id), 0) // Corrupt input may fail, but must not panic.
		}
		if err := objects.closePacks(); err != nil {
			t.Error(err)
		}
	})
}
