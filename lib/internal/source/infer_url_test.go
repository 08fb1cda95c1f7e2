package source

import (
	"testing"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

func TestURLInferenceRequiresMatchingPaths(t *testing.T) {
	const selfURL, otherURL = "https://example.com/ours", "https://example.com/theirs"
	repo := gittest.New(t)
	repo.Git("remote", "add", "origin", origin)
	repo.Commit("apps/a/x", "1", "apps/b/x", "1", "manifests/x", "1")
	ref := func(url string, paths ...string) Reference { return Reference{URL: url, Paths: paths} }
	for name, c := range map[string]struct {
		references   []Reference
		expectedSelf bool
		code         fleet.Code
	}{
		"paths exist":       {[]Reference{ref(selfURL, "./apps/a/"), ref(otherURL, "deploy")}, true, fleet.CodeURLAdopted},
		"patterns":          {[]Reference{ref(selfURL, "*/b", "apps/{{name}}", "apps/**/x")}, true, fleet.CodeURLAdopted},
		"clear lead":        {[]Reference{ref(selfURL, "apps/a", "apps/b", "apps"), ref(otherURL, "manifests")}, true, fleet.CodeURLAdopted},
		"the only URL":      {[]Reference{ref(selfURL, ".")}, true, fleet.CodeURLAdopted},
		"a remote is named": {[]Reference{ref(selfURL, "apps/a"), ref(origin, "absent")}, false, ""},
		"most are absent":   {[]Reference{ref(selfURL, "manifests", "x", "y")}, false, ""},
		"an artifact":       {[]Reference{ref("oci://example.com/ours", ".")}, false, ""},
		"a tie":             {[]Reference{ref(selfURL, "apps/a"), ref(otherURL, "manifests")}, false, fleet.CodeURLAmbiguous},
		"only the root":     {[]Reference{ref(selfURL, ".", "*"), ref(otherURL, "deploy")}, false, fleet.CodeURLAmbiguous},
	} {
		sides := mustOpen(t, repo, Options{Paired: true})
		diagnostics := sides.InferRepositoryURL(nil, c.references)
		var code fleet.Code
		if len(diagnostics) > 0 {
			code = diagnostics[0].Code
		}
		if code != c.code || sides.Head.IsSelf(selfURL) != c.expectedSelf || sides.Base.IsSelf(selfURL) != c.expectedSelf || sides.Head.IsSelf(otherURL) {
			t.Errorf("%s: adopted is %t, with %v", name, sides.Head.IsSelf(selfURL), diagnostics)
		}
	}
}

func TestAnExampleInsideAnotherRepositoryIsRerooted(t *testing.T) {
	repo := gittest.New(t)
	empty := repo.Commit("README", "1")
	repo.Commit("example/apps/a", "old", "twin/apps/a", "twin")
	repo.Write("example/apps/a", "new")
	roots := []Reference{{URL: origin, Paths: []string{"apps"}}}
	for _, c := range []struct {
		options  Options
		expected string
	}{
		{Options{Paired: true}, "old"},
		{Options{RefOrig: empty}, "does not exist"},
		{Options{PathOrig: repo.Path("twin")}, "twin"},
		{Options{Paired: true, RepoMap: []string{origin + "=" + repo.Path("example")}}, "old"},
	} {
		c.options.Path = repo.Path("example")
		sides := mustOpen(t, repo, c.options)
		sides.InferRepositoryURL(roots, nil)
		assertContains(t, readSourceFile(t, sides.Head, origin, "", "apps/a"), "new")
		assertContains(t, readSourceFile(t, sides.Base, origin, "", "apps/a"), c.expected)
		assertChanged(t, sides, "apps/a")
	}
}

func TestAnExportFollowsItsOnlyBranch(t *testing.T) {
	export := gittest.NewDirectory(t)
	export.Write("apps/a", "1")
	for revision, expected := range map[string]bool{"production": true, "master": true, "v1.2.3": false, "abcdef12": false, ">=1.0": false} {
		sides := mustOpen(t, export, Options{})
		sides.InferRepositoryURL([]Reference{{origin, revision, []string{"apps"}}}, nil)
		if sides.Head.FollowsRevision(revision) != expected {
			t.Errorf("following %s is %t", revision, !expected)
		}
	}
}
