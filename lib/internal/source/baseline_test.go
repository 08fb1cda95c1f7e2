package source

import (
	"fmt"
	"maps"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gittest"
)

// pullRequest is a branch with two commits, forked from a main branch that has two later commits.
type pullRequest struct {
	*gittest.Repo
	fork, pushed, tip, main, merge string
}

func newPullRequest(t *testing.T) pullRequest {
	p := pullRequest{Repo: gittest.New(t)}
	p.Commit("a", "older")
	p.fork = p.Commit("a", "old")
	p.Git("checkout", "-qb", "topic")
	p.pushed, p.tip = p.Commit("a", "newish"), p.Commit("a", "new")
	p.Git("checkout", "-q", "main")
	p.Commit("b", "1")
	p.main = p.Commit("b", "2")
	p.Git("tag", "-am", "v1", "v1")
	p.Git("checkout", "-qb", "trial")
	p.Git("merge", "-qm", "Merge", "topic")
	p.merge = p.Git("rev-parse", "HEAD")
	p.Git("checkout", "-q", "main")
	return p
}

// resolveBaselineCommit returns the commit, or the error.
func resolveBaselineCommit(t *testing.T, repo *gittest.Repo, options Options) string {
	options.Paired = true
	sides, err := tryOpen(t, repo, options)
	if err != nil {
		return err.Error()
	}
	return "at " + sides.Base.Snapshot.Revision
}

func TestNamedBaselines(t *testing.T) {
	p := newPullRequest(t)
	clone := p.Clone("-b", "topic")
	for ref, expected := range map[string]string{"": p.fork, "main": p.fork, "origin/main": p.fork, "v1": p.main, p.main[:8]: p.main, "HEAD~1": p.pushed, "HEAD": p.tip} {
		assertContains(t, resolveBaselineCommit(t, clone, Options{RefOrig: ref}), "at "+expected)
	}
	assertContains(t, resolveBaselineCommit(t, p.Repo, Options{Ref: "topic"}), "at "+p.fork)
	assertContains(t, resolveBaselineCommit(t, p.Clone("--bare"), Options{Ref: "topic"}), "at "+p.fork)
	assertContains(t, resolveBaselineCommit(t, clone, Options{RefOrig: "absent"}), "--ref-orig absent: no such branch, tag or commit")
}

func TestShallowClones(t *testing.T) {
	p := newPullRequest(t)
	for depth, expected := range map[string]string{
		"3": "at " + p.fork,
		"2": "at " + p.fork, // It is known only as a parent, and is fetched.
		"1": "git fetch --unshallow origin '+refs/heads/main:refs/remotes/origin/main'",
	} {
		assertContains(t, resolveBaselineCommit(t, p.Clone("-b", "topic", "--no-single-branch", "--depth", depth), Options{}), expected)
	}
	single := p.Clone("-b", "topic", "--depth=1")
	assertContains(t, resolveBaselineCommit(t, single, Options{RefOrig: "v1"}), "at "+p.main)
	assertContains(t, resolveBaselineCommit(t, single, Options{RefOrig: "HEAD~1"}), "at "+p.pushed)
	assertContains(t, resolveBaselineCommit(t, single, Options{RefOrig: "HEAD~2"}), "fetch-depth: 0")
	assertContains(t, resolveBaselineCommit(t, single, Options{RefOrig: "main"}), "fetch-depth: 0")
	single.Git("fetch", "-q", "--unshallow", "origin", "+refs/heads/main:refs/remotes/origin/main")
	assertContains(t, resolveBaselineCommit(t, single, Options{}), "at "+p.fork)
}

func TestPartialClones(t *testing.T) {
	p := newPullRequest(t)
	p.Git("config", "uploadpack.allowFilter", "true")
	for _, filter := range []string{"--filter=blob:none", "--filter=tree:0"} {
		clone := p.Clone("-b", "topic", filter)
		assertContains(t, readSourceFile(t, mustOpen(t, clone, Options{Paired: true}).Base, p.Dir, "", "a"), "old")
	}
	clone := p.Clone("-b", "topic", "--filter=blob:none")
	clone.Git("remote", "set-url", "origin", origin)
	assertContains(t, readSourceFile(t, mustOpen(t, clone, Options{Paired: true}).Base, origin, "", "a"), "is missing from the clone")
}

func TestBaselinesInCI(t *testing.T) {
	p := newPullRequest(t)
	type env = map[string]string
	request := fmt.Sprintf(`{"before":%q,"pull_request":{"base":{"ref":"main","sha":%q},"head":{"ref":"topic","sha":%q}}}`, p.pushed, p.main, p.tip)
	otherRequest := fmt.Sprintf(`{"pull_request":{"base":{"ref":"main","sha":%q},"head":{"ref":"topic","sha":%q}}}`, p.main, p.pushed)
	targetEnv := env{"GITHUB_EVENT_NAME": "pull_request_target", "GITHUB_REF": "refs/heads/trial", "GITHUB_SHA": p.merge, "GITHUB_BASE_REF": "main", "GITHUB_HEAD_REF": "topic"}
	for name, c := range map[string]struct {
		branch, depth, event string
		env                  env
		expected             string
	}{
		"trial merge":                           {"trial", "1", request, env{"GITHUB_ACTIONS": "true"}, "at " + p.main},
		"no event file":                         {"trial", "1", "", env{"GITHUB_BASE_REF": "main", "GITHUB_HEAD_REF": "topic", "GITHUB_REF": "refs/pull/1/merge", "GITHUB_SHA": p.merge}, "at " + p.main},
		"the request's head":                    {"topic", "9", request, env{"GITHUB_ACTIONS": "true", "GITHUB_SHA": p.merge}, "at " + p.fork},
		"the base itself":                       {"main", "1", request, env{"GITHUB_ACTIONS": "true"}, "is the commit being checked"},
		"pull_request_target, an earlier merge": {"trial", "9", otherRequest, targetEnv, "is the commit being checked"},
		"pull_request_target, no event file":    {"trial", "9", "", targetEnv, "is the commit being checked"},
		"pull_request_target, its own merge":    {"trial", "9", request, targetEnv, "at " + p.main},
		"pull_request_target, its head":         {"topic", "9", request, targetEnv, "at " + p.fork},
		"push":                                  {"topic", "1", `{"before":"` + p.fork + `"}`, env{"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/topic"}, "at " + p.fork},
		"first push":                            {"topic", "9", fmt.Sprintf(`{"before":"%040d"}`, 0), env{"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/topic"}, "at " + p.fork},
		"merge queue":                           {"trial", "1", `{"merge_group":{"base_ref":"refs/heads/main","base_sha":"` + p.main + `"}}`, env{"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/topic"}, "at " + p.main},
		"merge request": {"topic", "1", "", env{
			"GITLAB_CI": "true", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": p.fork,
		}, "at " + p.fork},
		"merged result": {"trial", "1", "", env{
			"GITLAB_CI": "true", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": p.fork,
			"CI_MERGE_REQUEST_EVENT_TYPE": "merged_result", "CI_COMMIT_SHA": p.merge,
		}, "at " + p.main},
		"another service": {"main", "1", "", env{"CI": "true"}, "is the commit being checked"},
	} {
		t.Run(name, func(t *testing.T) {
			clone := p.Clone("-b", c.branch, "--depth", c.depth, "--no-single-branch")
			clone.Git("checkout", "-q", "--detach")
			clone.Write(".git/event.json", c.event, "report.md", "left by the job")
			maps.Copy(clone.Env, c.env)
			clone.Env["GITHUB_EVENT_PATH"] = clone.Path(".git/event.json")
			assertContains(t, resolveBaselineCommit(t, clone, Options{}), c.expected)
			if c.branch != "main" && !mustOpen(t, clone, Options{}).Head.FollowsRevision("topic") {
				t.Error("the current branch is not followed")
			}
		})
	}
	p.Env["CI"] = "true"
	p.Write("a", "edited by the job")
	assertContains(t, resolveBaselineCommit(t, p.Repo, Options{}), "at "+p.main)
}
