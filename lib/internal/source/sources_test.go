package source

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const origin = "https://example.com/org/fleet.git"

// offlineSources records each request and returns errOffline.
type offlineSources struct{ requests []string }

var errOffline = errors.New("offline")

func (o *offlineSources) Repository(_ context.Context, url, revision string) (*tree.Snapshot, error) {
	o.requests = append(o.requests, url+" "+revision)
	return nil, errOffline
}

func (o *offlineSources) Chart(ctx context.Context, url, name, _ string, _ bool) (*tree.Snapshot, error) {
	return o.Repository(ctx, url, name)
}

func (o *offlineSources) Download(context.Context, string) ([]byte, error) { return nil, errOffline }

func tryOpen(t *testing.T, repo *gittest.Repo, options Options) (*Versions, error) {
	if options.Path == "" {
		options.Path = repo.Dir
	}
	sides, err := Open(t.Context(), options, &offlineSources{}, repo.Getenv)
	if err == nil {
		t.Cleanup(func() { repo.RequireNoError(sides.Close()) })
	}
	return sides, err
}

func mustOpen(t *testing.T, repo *gittest.Repo, options Options) *Versions {
	t.Helper()
	sides, err := tryOpen(t, repo, options)
	repo.RequireNoError(err)
	return sides
}

func listRequests(s *Versions) []string { return s.Head.store.remote.(*offlineSources).requests }

// readSourceFile returns a file of a source, or the error.
func readSourceFile(t *testing.T, side *Version, url, revision, name string) string {
	snapshot, err := side.Repository(t.Context(), url, revision)
	var content []byte
	if err == nil {
		content, err = snapshot.ReadFile(name)
	}
	if err != nil {
		return err.Error()
	}
	return string(content)
}

func assertContains(t *testing.T, actual, expected string) {
	t.Helper()
	if !strings.Contains(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func assertChanged(t *testing.T, sides *Versions, expected ...string) {
	t.Helper()
	if actual, err := tree.ListChanged(sides.Base.Snapshot, sides.Head.Snapshot); err != nil || !slices.Equal(actual, expected) {
		t.Errorf("changed: %q, %v; expected %q", actual, err, expected)
	}
}

func TestSourceResolvesToExpectedTree(t *testing.T) {
	repo, other := gittest.New(t), gittest.NewDirectory(t)
	repo.Git("remote", "add", "origin", origin)
	first := repo.Commit("a", "first", "vendor/a", "vendored")
	repo.Git("tag", "v1")
	repo.Git("update-ref", "refs/remotes/origin/stable", first)
	repo.Commit("a", "base")
	repo.Git("branch", "stable")
	repo.Git("checkout", "-qb", "topic")
	repo.Write("a", "edited", "vendor/a", "revendored")
	other.Write("a", "other")
	sides := mustOpen(t, repo, Options{
		RefOrig: "main", FollowRevisions: []string{"prod"},
		RepoMap: []string{"https://example.com/alias=" + repo.Dir, "https://example.com/other=" + other.Dir, "https://example.com/vendor=" + repo.Path("vendor")},
	})
	for _, c := range [][4]string{
		{origin, "", "base", "edited"},
		{"git@example.com/Org/Fleet", "HEAD", "base", "edited"},
		{origin, "refs/heads/main", "base", "edited"},
		{origin, "topic", "base", "edited"},
		{origin, "prod", "base", "edited"},
		{"https://example.com/alias.git", "main", "base", "edited"},
		{"https://example.com/alias", "v1", "first", "first"},
		{origin, "stable", "first", "first"},
		{origin, first[:8], "first", "first"},
		{origin, "absent", "--follow-revision", "offline"},
		{"https://example.com/other", "v9", "other", "other"},
		{"https://example.com/vendor", "v9", "vendored", "revendored"},
		{"https://example.com/third", "main", "offline", "offline"},
		{"oci://example.com/org/fleet", "HEAD", "offline", "offline"},
		{"file://" + other.Dir, "HEAD", "may not ask", "may not ask"},
		{"../other", "HEAD", "may not ask", "may not ask"},
	} {
		assertContains(t, readSourceFile(t, sides.Base, c[0], c[1], "a"), c[2])
		assertContains(t, readSourceFile(t, sides.Head, c[0], c[1], "a"), c[3])
	}
	followed, _ := sides.Head.Repository(t.Context(), origin, "main")
	left, _ := sides.Base.Repository(t.Context(), origin, "v1")
	right, _ := sides.Head.Repository(t.Context(), origin, first)
	if followed != sides.Head.Snapshot || left != right {
		t.Error("one tree has two snapshots")
	}
}

func TestPathFlagVariants(t *testing.T) {
	repo, external := gittest.New(t), gittest.NewDirectory(t)
	repo.Git("remote", "add", "origin", origin)
	repo.Commit("sub/a", "main", "top", "1", "out/a", "1", ".gitignore", "ignored/\n")
	repo.Write("ignored/a", "export", "out/b", "2", "cache/a", "3")
	repo.Git("worktree", "add", "-q", external.Path("worktree"))
	repo.RequireNoError(os.Symlink(repo.Path("sub"), external.Path("link")))
	external.Write("worktree/sub/a", "worktree", "export/sub/a", "export", "export/top", "1", "export/out/a", "1", "lone/sub/a", "lone", "lone/private", "1")

	assertContains(t, readSourceFile(t, mustOpen(t, repo, Options{Path: external.Path("link")}).Head, origin, "", "sub/a"), "main")
	assertChanged(t, mustOpen(t, repo, Options{Path: external.Path("worktree/sub"), Paired: true}), "sub/a")
	assertChanged(t, mustOpen(t, repo, Options{Paired: true, CacheDir: repo.Path("cache"), Exclude: []string{repo.Path("out")}}))
	assertContains(t, mustOpen(t, repo, Options{Path: repo.Path("ignored")}).Head.Description, "folder")
	assertContains(t, readSourceFile(t, mustOpen(t, repo, Options{Path: repo.Path("sub"), PathOrig: external.Path("export/sub")}).Base, origin, "main", "sub/a"), "export")
	assertContains(t, readSourceFile(t, mustOpen(t, repo, Options{Path: external.Path("export"), PathOrig: repo.Dir}).Head, origin, "main", "sub/a"), "export")
	assertContains(t, readSourceFile(t, mustOpen(t, repo, Options{Path: repo.Path("sub"), PathOrig: external.Path("lone/sub")}).Base, origin, "", "private"), "does not exist")

	repo.Write("before/sub/a", "before")
	nested := mustOpen(t, repo, Options{PathOrig: repo.Path("before")})
	assertContains(t, readSourceFile(t, nested.Base, origin, "", "sub/a"), "before")
	assertContains(t, readSourceFile(t, nested.Head, origin, "", "before/sub/a"), "does not exist")

	for expected, options := range map[string]Options{
		"no such directory": {Path: repo.Path("absent")},
		"is a file":         {PathOrig: repo.Path("top")},
		"give one":          {PathOrig: ".", RefOrig: "main"},
		"expected URL=PATH": {RepoMap: []string{origin}},
		"two directories":   {RepoMap: []string{origin + "=" + repo.Dir, origin + "=" + external.Dir}},
		"no such branch":    {Ref: "absent"},
		"not in a Git":      {Path: external.Dir, Paired: true},
		"has no commit yet": {Path: gittest.New(t).Dir, Paired: true},
	} {
		if _, err := tryOpen(t, repo, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}

func TestMappedCharts(t *testing.T) {
	repo, charts := gittest.New(t), gittest.New(t)
	charts.Commit("web/Chart.yaml", "unpacked")
	for _, version := range []string{"1.2.0", "1.10.0", "2.0.0"} {
		charts.Commit("web/Chart.yaml", version)
		charts.Git("archive", "--prefix=db/", "-o", "db-"+version+".tgz", "HEAD:web")
	}
	side := mustOpen(t, repo, Options{RepoMap: []string{"oci://example.com/charts=" + charts.Dir}}).Head
	for _, c := range [][3]string{{"web", "9.9.9", "2.0.0"}, {"db", "1.x", "1.10.0"}, {"db", "v1.2.0", "1.2.0"}} {
		chart, err := side.Chart(t.Context(), "example.com/charts", c[0], c[1], false)
		repo.RequireNoError(err)
		content, _ := chart.ReadFile("Chart.yaml")
		assertContains(t, string(content), c[2])
	}
	if _, err := side.Chart(t.Context(), "example.com/charts", "db", "3.x", false); err == nil {
		t.Error("a version that is not there is found")
	}
}

func TestSubmodules(t *testing.T) {
	module, repo := gittest.New(t), gittest.New(t)
	module.Commit("a", "old")
	repo.Git("submodule", "add", "-q", "--name", "named", module.Dir, "deps/module")
	repo.Git("config", "-f", ".gitmodules", "submodule.named.url", "../module.git")
	repo.Commit("top", "1")

	repo.Write("deps/module/a", "new")
	sides := mustOpen(t, repo, Options{Paired: true})
	assertChanged(t, sides, "deps/module/a")

	repo.Git("submodule", "deinit", "-q", "-f", "deps/module")
	stored, err := mustOpen(t, repo, Options{}).Head.Snapshot.ReadFile("deps/module/a")
	repo.RequireNoError(err)
	assertContains(t, string(stored), "old")

	bare := repo.Clone()
	bare.Git("remote", "set-url", "origin", "https://user:secret@example.com/org/fleet.git")
	bare.Write("top", "2")
	sides = mustOpen(t, bare, Options{Paired: true})
	if assertChanged(t, sides, "top"); len(listRequests(sides)) > 0 {
		t.Errorf("a submodule that nobody read was fetched: %q", listRequests(sides))
	}
	assertContains(t, readSourceFile(t, sides.Head, origin, "", "deps/module/a"), "deps/module: submodule: offline")
	assertContains(t, strings.Join(listRequests(sides), ","), "https://example.com/org/module.git "+module.Git("rev-parse", "HEAD"))

	bare.Git("update-index", "--cacheinfo", "160000,"+module.Commit("a", "bumped")+",deps/module")
	assertChanged(t, mustOpen(t, bare, Options{Paired: true}), "deps/module", "top")

	bare.Git("reset", "-q")
	bare.RequireNoError(os.Remove(bare.Path("deps/module")))
	assertChanged(t, mustOpen(t, bare, Options{Paired: true}), "deps/module", "top")
}
