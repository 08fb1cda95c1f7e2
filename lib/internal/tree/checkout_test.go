package tree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

func TestCheckoutConversionsMatchGit(t *testing.T) {
	repo := gittest.New(t)
	rules := []string{
		"text eol=crlf", "eol=crlf", "text=auto eol=crlf", "eol=crlf -text", "eol=crlf binary", "eol=lf", "text", "ident", "ident eol=crlf", "windows", "windows -ident",
		"working-tree-encoding=UTF-16", "working-tree-encoding=UTF-16BE eol=crlf", "working-tree-encoding=UTF-16LE-BOM", "working-tree-encoding=ISO-8859-1",
	}
	contents := []string{"", "a\né\n", "a\r\nb\n", "a\rb\n", "a\x00\n", "$Id$ and $Id$\n$Id\n", "$Id: old $\n", "$Id: other system 1.2 $\n", "$Id: a\nb $\n"}
	attributesText := "[attr]windows ident eol=crlf\n\"with space\" eol=crlf\n"
	names := []string{"with space", "nested/a", "nested/b"}
	repo.Write("with space", "a\n", "nested/a", "a\n", "nested/b", "b\n")
	for i, rule := range rules {
		attributesText += fmt.Sprintf("%d/* %s\n", i, rule)
		for j, content := range contents {
			names = append(names, fmt.Sprintf("%d/%d", i, j))
			repo.Write(names[len(names)-1], content)
		}
	}
	before := repo.Commit()
	repo.Write(".gitattributes", attributesText+"nested/* eol=crlf\n", "nested/.gitattributes", "b !eol\n")
	repo.Git("add", ".gitattributes", "nested/.gitattributes")
	repo.Git("update-ref", "HEAD", repo.Git("commit-tree", "-m", "Change", "-p", before, repo.Git("write-tree")))

	clone := repo.Clone()
	_, git := openWorkingTree(t, clone)
	commit, err := OpenSharedCommit(git, plumbing.NewHash(clone.Git("rev-parse", "HEAD")), nil)
	repo.RequireNoError(err)
	expectedChanged := []string{".gitattributes", "nested/.gitattributes"}
	for _, name := range names {
		expected, err := os.ReadFile(clone.Path(name))
		repo.RequireNoError(err)
		if actual, err := commit.ReadFile(name); err != nil || string(actual) != string(expected) {
			t.Errorf("%s: actual %q, %v; expected %q", name, actual, err, expected)
		}
		if blob, _ := os.ReadFile(repo.Path(name)); string(blob) != string(expected) {
			expectedChanged = append(expectedChanged, name)
		}
	}
	listDigests(t, commit)
	old, err := OpenSharedCommit(git, plumbing.NewHash(before), nil)
	repo.RequireNoError(err)
	slices.Sort(expectedChanged)
	if changed, err := ListChanged(old, commit); err != nil || !slices.Equal(changed, expectedChanged) {
		t.Errorf("new attributes change %q, %v; expected %q", changed, err, expectedChanged)
	}

	// Without stat data in the index, every file is converted back.
	clone.Git("read-tree", "HEAD")
	working, _ := openWorkingTree(t, clone)
	actual := listDigests(t, working)
	clone.Git("add", "-A")
	for _, name := range names {
		expected, committed := clone.Git("rev-parse", ":"+name), clone.Git("rev-parse", "HEAD:"+name)
		if content, _ := os.ReadFile(clone.Path(name)); Sum(content).String() == committed {
			expected = committed // Git renormalizes such a file, although it is not edited.
		}
		if actual[name] != expected {
			t.Errorf("%s is %s, and Git commits %s", name, actual[name], expected)
		}
	}
}

func TestLFSFileIsReadAsItsPointer(t *testing.T) {
	formatPointer := func(content string) string {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
	}
	repo := gittest.New(t)
	repo.Commit(".gitattributes", "*.bin filter=lfs -text\n", "same.bin", formatPointer("same"), "edited.bin", formatPointer("old"), "skipped.bin", formatPointer("x"))
	repo.Write("same.bin", "same", "edited.bin", "new", "empty.bin", "")
	repo.RequireNoError(os.Chtimes(repo.Path("same.bin"), time.Time{}, time.Now().Add(time.Hour)))
	expected := map[string]string{"same.bin": formatPointer("same"), "edited.bin": "new", "skipped.bin": formatPointer("x"), "empty.bin": ""}
	for range 2 {
		working, _ := openWorkingTree(t, repo)
		for name, content := range expected {
			if actual, err := working.ReadFile(name); err != nil || string(actual) != content {
				t.Errorf("%s: actual %q, %v; expected %q", name, actual, err, content)
			}
		}
		repo.Git("config", "filter.lfs.process", "git-lfs")
		expected["edited.bin"] = formatPointer("new")
	}
}

func TestAssumeUnchangedEntries(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("edited", "old", "dir/deleted", "old", "other", "old")
	repo.Git("update-index", "--assume-unchanged", "edited", "dir/deleted")
	repo.Write("edited", "local", "other", "new")
	repo.RequireNoError(os.RemoveAll(repo.Path("dir")))
	checkAgainstGit(t, repo)
}
