package source

import (
	"cmp"
	"encoding/json/v2"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// ciBuild contains the CI service's metadata about the checkout. Any field may be zero.
type ciBuild struct {
	active                            bool
	branch, baseBranch, defaultBranch string
	// baseTip is the base branch's commit when the build began.
	baseTip plumbing.Hash
	// baseline is the commit that the CI service reports as preceding the change.
	baseline plumbing.Hash
	// mayBeTestMerge is true if HEAD may be the CI service's test merge of the change into the
	// base branch. commit is that merge and changeTip is its second parent.
	mayBeTestMerge    bool
	commit, changeTip plumbing.Hash
	// trustedTip is the default checkout of a pull_request_target workflow, which does not contain the change.
	trustedTip plumbing.Hash
}

func readCIEnvironment(getenv func(string) string, loc location) ciBuild {
	var build ciBuild
	var workspace string
	switch {
	case getenv("GITHUB_ACTIONS") == "true" || getenv("GITHUB_BASE_REF") != "":
		build, workspace = readGitHubEnvironment(getenv), getenv("GITHUB_WORKSPACE")
	case getenv("GITLAB_CI") != "":
		build, workspace = readGitLabEnvironment(getenv), getenv("CI_PROJECT_DIR")
	default:
		ci := getenv("CI")
		return ciBuild{active: ci != "" && ci != "0" && !strings.EqualFold(ci, "false")}
	}
	if _, inside := makeRelative(resolveRealPath(workspace), loc.hostPath()); workspace != "" && !inside {
		build = ciBuild{} // The variables are about some other checkout.
	}
	build.active = true
	return build
}

func readGitHubEnvironment(getenv func(string) string) ciBuild {
	type branchRef struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	}
	var event struct {
		Before      string `json:"before"`
		PullRequest struct {
			Base branchRef `json:"base"`
			Head branchRef `json:"head"`
		} `json:"pull_request"`
		MergeGroup struct {
			BaseRef string `json:"base_ref"`
			BaseSHA string `json:"base_sha"`
		} `json:"merge_group"`
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		} `json:"repository"`
	}
	// The event file may be missing in a container; the environment variables are then sufficient.
	if content, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(content, &event)
	}
	ref := getenv("GITHUB_REF")
	build := ciBuild{
		branch:        cmp.Or(getenv("GITHUB_HEAD_REF"), event.PullRequest.Head.Ref),
		baseBranch:    cmp.Or(getenv("GITHUB_BASE_REF"), event.PullRequest.Base.Ref, trimBranchPrefix(event.MergeGroup.BaseRef)),
		defaultBranch: event.Repository.DefaultBranch,
		baseTip:       parseCommitID(event.PullRequest.Base.SHA),
		baseline:      parseCommitID(event.MergeGroup.BaseSHA),
		changeTip:     parseCommitID(event.PullRequest.Head.SHA),
	}
	// For any other ref, GITHUB_SHA is the tip of a branch, which may be the merge of an earlier pull request.
	isMergeRef := strings.HasPrefix(ref, "refs/pull/") && strings.HasSuffix(ref, "/merge")
	if sha := parseCommitID(getenv("GITHUB_SHA")); getenv("GITHUB_EVENT_NAME") == "pull_request_target" {
		build.trustedTip, isMergeRef = sha, false
	} else if isMergeRef {
		build.commit = sha
	}
	build.mayBeTestMerge = build.baseBranch != "" && (!build.changeTip.IsZero() || isMergeRef)
	if build.baseBranch == "" { // A pull request's event has a "before" too: its own last push.
		build.baseline = parseCommitID(event.Before)
	}
	if branch, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
		build.branch = cmp.Or(build.branch, branch)
	}
	return build
}

func readGitLabEnvironment(getenv func(string) string) ciBuild {
	kind := getenv("CI_MERGE_REQUEST_EVENT_TYPE")
	build := ciBuild{
		branch:         cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), getenv("CI_COMMIT_BRANCH")),
		baseBranch:     getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		defaultBranch:  getenv("CI_DEFAULT_BRANCH"),
		baseTip:        parseCommitID(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")),
		mayBeTestMerge: kind == "merged_result" || kind == "merge_train",
		commit:         parseCommitID(getenv("CI_COMMIT_SHA")),
		changeTip:      parseCommitID(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")),
	}
	if build.baseBranch == "" {
		build.baseline = parseCommitID(getenv("CI_COMMIT_BEFORE_SHA"))
	} else if !build.mayBeTestMerge {
		build.baseline = parseCommitID(getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
	}
	return build
}

// isTestMerge reports whether id is the CI service's test merge rather than a merge by the author.
func (b ciBuild) isTestMerge(id plumbing.Hash, parents []plumbing.Hash) bool {
	switch {
	case !b.mayBeTestMerge || len(parents) != 2 || id == b.changeTip:
		return false
	case b.commit.IsZero() && b.changeTip.IsZero():
		return true
	}
	return id == b.commit || parents[1] == b.changeTip
}

// parseCommitID returns the zero hash unless text is a full commit ID.
func parseCommitID(text string) plumbing.Hash {
	if !plumbing.IsHash(text) {
		return plumbing.ZeroHash
	}
	return plumbing.NewHash(text)
}
