package gitpack

import (
	"crypto/sha1"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

// The input omits the trailing checksum, so that mutations reach the object parser.
func FuzzIndexPack(f *testing.F) {
	const maxObjectBytes = 1 << 16
	repo, text := gittest.New(f), strings.Repeat("a line of text\n", 20)
	commit := repo.Commit("a", text, "dir/b", text+"b", "dir/c", text+"bc")
	for _, flag := range []string{"--delta-base-offset", "--no-delta-base-offset"} {
		data := repo.Git("-c", "pack.compression=0", "pack-objects", "--all", "--stdout", "--no-reuse-object", flag)
		f.Add([]byte(data[:len(data)-sha1.Size]))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		checksum := sha1.Sum(body)
		pack, err := indexPack(slices.Concat(body, checksum[:]), maxObjectBytes)
		if err != nil {
			return
		}
		if pack, err = Decode(pack.Encode()); err != nil {
			t.Fatal(err)
		}
		_, _ = pack.FindCommit(commit[:7]) // The commit may be missing, but a lookup must not panic.
		_, _ = pack.ExtractCommit(plumbing.NewHash(commit), maxObjectBytes)
	})
}
