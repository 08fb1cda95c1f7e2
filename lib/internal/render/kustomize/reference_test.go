package kustomize

import (
	"io/fs"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/resource"
)

var gitReferences = map[string]gitReference{
	"https://git.test/org/repo?ref=v1":                  {"https://git.test/org/repo", "v1", "."},
	"https://git.test/a/b/c.git/base?version=v1":        {"https://git.test/a/b/c.git", "v1", "base"},
	"git::https://git.test/a/b/c//x/y?ref=a/b":          {"https://git.test/a/b/c", "a/b", "x/y"},
	"https://git.test/org/project/_git/repo/base":       {"https://git.test/org/project/_git/repo", "", "base"},
	"GitHub.com/org/repo/base?ref=v1&timeout=9":         {"https://github.com/org/repo", "v1", "base"},
	"git@git.test:org/repo/notCloned":                   {"git@git.test:org/repo", "", "notCloned"},
	"ssh://git@git.test:2222/org/repo.git?submodules=0": {"ssh://git@git.test:2222/org/repo.git", "", "."},
	"https://git.test/org/repo//../up":                  {},
	"../base":                                           {},
	"user@example.yaml":                                 {},
	"":                                                  {},
}

func TestParseGit(t *testing.T) {
	for ref, expected := range gitReferences {
		if actual, ok := parseGitReference(ref); actual != expected || ok != (expected.url != "") {
			t.Errorf("%q: actual %+v, %t; expected %+v", ref, actual, ok, expected)
		}
	}
}

func FuzzRemoteReference(f *testing.F) {
	for ref := range gitReferences {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		git, ok := parseGitReference(ref)
		if cloned := new(resource.Origin).Append(ref).Repo; cloned != "" && cloned != git.url {
			t.Errorf("Kustomize would clone %q, but actual %+v", cloned, git)
		}
		if ok && !fs.ValidPath(strings.ToValidUTF8(git.path, "?")) {
			t.Errorf("path %q is not inside the repository", git.path)
		}
		if isFileURL(ref, roleResource) && !mayBeRemote(ref) {
			t.Error("a download is not remote")
		}
	})
}
