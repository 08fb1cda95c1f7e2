package source

import (
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

func TestSubmoduleCheckoutThatDiffersFromTheIndex(t *testing.T) {
	module, repo := gittest.New(t), gittest.New(t)
	commits := map[string]string{}
	for _, content := range []string{"older", "newer", "base"} {
		commits[content] = module.Commit("a", content)
	}
	repo.Git("submodule", "add", "-q", module.Dir, "module")
	repo.Commit()
	for _, test := range []struct {
		indexed, checkedOut string
		isPaired            bool
		// expected is "" for an error.
		expected string
	}{
		{"newer", "base", true, "newer"},
		{"base", "newer", true, "newer"},
		{"newer", "newer", false, "newer"},
		{"newer", "older", true, ""},
		{"newer", "base", false, ""},
	} {
		repo.Git("-C", "module", "checkout", "-q", commits[test.checkedOut])
		repo.Git("update-index", "--cacheinfo", "160000,"+commits[test.indexed]+",module")
		actual, err := mustOpen(t, repo, Options{Paired: test.isPaired}).Head.Snapshot.ReadFile("module/a")
		if string(actual) != test.expected || tree.IsUnavailable(err) != (test.expected == "") {
			t.Errorf("%+v: actual %q, %v", test, actual, err)
		}
	}
}
