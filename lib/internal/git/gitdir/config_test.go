package gitdir

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

func TestParseConfigMatchesGit(t *testing.T) {
	repo := gittest.NewDirectory(t)
	for _, text := range []string{
		"[user]\n\tname = Ren\xe9\n", "[core] autocrlf = false", "[1password]\nx = y\n", "\ufeff[a]\r\nb\r\nC-1 = \r\n",
		"[A.B]\nc=1\n[a.B \"C\\\"\\x\"] d = 2 ; comment\n", "[a][b]c = \" x # y \" z  w # comment \\\nd=1", "[a]\nb = one \\\n two\\n\\t\\\\\\\"\n",
		"[a]\nb = x\\", "# only\n; comments", "[a \"\xff\"]\nb=\"\" c \"\"\n",
		"[a]\nb = \"open\n", "[a]\nb = \\x\n", "[a]\n1b = c\n", "[a\n", "[]\n", "[a \"b\" ]\n", "[a]\nb c\n", "[a]\n= c\n", "[a_b]\n",
	} {
		repo.Write("config", text)
		output, gitErr := repo.TryGit("", "config", "-f", "config", "-lz")
		settings, err := ParseConfig([]byte(text))
		if (err == nil) != (gitErr == nil) {
			t.Errorf("%q: error %v, and Git's is %v", text, err, gitErr)
		}
		var actual, expected []string
		for _, s := range settings {
			actual = append(actual, strings.TrimSuffix(s.Section+"."+s.Subsection, ".")+"."+s.Key+"\n"+s.Value)
		}
		for entry := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == 0 }) {
			if !strings.Contains(entry, "\n") {
				entry += "\ntrue"
			}
			expected = append(expected, entry)
		}
		if gitErr == nil && !slices.Equal(actual, expected) {
			t.Errorf("%q: actual %q, expected %q", text, actual, expected)
		}
	}
}

func TestConditionalIncludesAndEnvironmentMatchGit(t *testing.T) {
	repo := gittest.New(t)
	repo.Git("checkout", "-qb", "team/topic")
	repo.Git("remote", "add", "origin", "https://example.com/org/repo.git")
	repo.Env["GIT_CONFIG_GLOBAL"] = repo.Path("global")
	repo.Write("included", "[test]\nvalue = included\n")
	assertMatchesGit := func(description string) {
		if actual, expected := openRepository(t, repo).Config.Get("test.value"), repo.Git("config", "test.value"); actual != expected {
			t.Errorf("%s: actual %q, expected %q", description, actual, expected)
		}
	}
	for _, condition := range []string{
		"onbranch:team/topic", "onbranch:team/", "onbranch:team/topic/", "onbranch:*", "onbranch:main", "gitdir:./", "gitdir:./other/", "gitdir/i:.GIT", "unknown:x",
		"hasconfig:remote.*.url:https://example.com/**", "hasconfig:remote.*.url:https://example.com/*", "hasconfig:remote.*.url:https://*/org/*.git",
	} {
		repo.Write("global", "[test]\nvalue = default\n[includeIf \""+condition+"\"]\npath = included\n")
		assertMatchesGit(condition)
	}
	repo.Git("config", "test.value", "local")
	repo.Env["GIT_CONFIG_COUNT"], repo.Env["GIT_CONFIG_KEY_0"], repo.Env["GIT_CONFIG_VALUE_0"] = "1", "Test.Value", "environment"
	assertMatchesGit("GIT_CONFIG_COUNT")
}
