package source

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const unshallowHint = "run `git fetch --unshallow`, or check out with `fetch-depth: 0` in GitHub Actions or `GIT_DEPTH: 0` in GitLab CI"

// baselineResolver selects the commit to compare head with.
type baselineResolver struct {
	location
	head  treeState
	build ciBuild
}

// resolveBaseline opens ref as the baseline, or infers the baseline if ref is empty.
func (b *baselineResolver) resolveBaseline(ref string) (treeState, error) {
	switch {
	case b.git == nil:
		return treeState{}, errors.New("the directory is not in a Git repository, so it has no baseline: name the directory to compare with in --path-orig")
	case b.head.snapshot.Revision == "":
		return treeState{}, errors.New("the repository has no commit yet, so it has no baseline: commit first, or name the directory to compare with in --path-orig")
	case ref != "":
		base, err := b.resolveRef(ref)
		if err != nil {
			return base, fmt.Errorf("--ref-orig %s: %w", ref, err)
		}
		return base, nil
	}
	base, err := b.inferBaseline()
	if err != nil {
		return base, fmt.Errorf("finding the baseline: %w", err)
	}
	if b.build.active && base.snapshot.Revision == b.head.snapshot.Revision {
		err = b.requireEdits(base)
	}
	return base, err
}

func (b *baselineResolver) headID() plumbing.Hash {
	return plumbing.NewHash(b.head.snapshot.Revision)
}

func (b *baselineResolver) resolveRef(ref string) (treeState, error) {
	revision, err := b.git.Resolve(ref)
	switch {
	case errors.Is(err, gitdir.ErrUnknownRevision) && len(b.remotes) > 0 && !strings.ContainsAny(ref, "~^"):
		return b.fetchRef(ref)
	case errors.Is(err, gitdir.ErrObjectMissing) && b.git.IsShallow():
		return treeState{}, fmt.Errorf("%w: %s", err, unshallowHint)
	case err != nil:
		return treeState{}, err
	}
	if branch := b.extractBranchName(revision.Ref); branch != "" && ref != "HEAD" {
		return b.openMergeBase(ref, branch, revision.Commit)
	}
	return b.openState(revision.Commit, ref, "")
}

// fetchRef fetches ref, which is missing from the clone, from the remotes.
func (b *baselineResolver) fetchRef(ref string) (treeState, error) {
	if id := parseCommitID(ref); !id.IsZero() {
		return b.openState(id, ref, "")
	}
	branch := trimBranchPrefix(strings.TrimPrefix(ref, "refs/remotes/"))
	for _, remote := range b.remotes {
		branch = strings.TrimPrefix(branch, remote.Name+"/")
	}
	tip, err := b.fetchRevision("refs/heads/" + branch)
	if err == nil {
		return b.openMergeBase(ref, branch, plumbing.NewHash(tip.Revision))
	}
	if tag, err := b.fetchRevision("refs/tags/" + strings.TrimPrefix(ref, "refs/tags/")); err == nil {
		return treeState{snapshot: tag, description: describeCommit(ref, tag.Revision)}, nil
	}
	return treeState{}, fmt.Errorf("%w in the clone, and %w; %s", gitdir.ErrUnknownRevision, err, b.formatFetchHint(branch))
}

func (b *baselineResolver) inferBaseline() (treeState, error) {
	build := b.build
	// The CI variables describe the checked-out commit, so they apply only if that is the head.
	if checkedOut, err := b.git.ReadRef("HEAD"); err == nil && checkedOut.Commit == b.headID() {
		parents, err := b.git.ReadParents(b.headID())
		switch {
		case err != nil:
			return treeState{}, err
		case build.isTestMerge(b.headID(), parents):
			return b.openState(parents[0], build.baseBranch, build.baseBranch)
		case b.headID() == build.trustedTip && b.headID() != build.changeTip:
			// This commit does not contain the pull request, so only working tree edits can differ.
			return b.openState(b.headID(), "the default checkout of pull_request_target", build.baseBranch)
		case !build.baseline.IsZero() && build.baseBranch != "":
			return b.openState(build.baseline, build.baseBranch, build.baseBranch)
		case !build.baseline.IsZero():
			previous, err := b.openState(build.baseline, "the previous push", "")
			previous.isPreviousPush = build.branch == "" || build.branch != build.defaultBranch
			return previous, err
		}
	}
	for _, ref := range b.listCandidateRefs() {
		tip, err := b.git.ReadRef(ref)
		if err != nil {
			return treeState{}, err
		}
		if !tip.Commit.IsZero() {
			return b.openMergeBase(plumbing.ReferenceName(tip.Ref).Short(), b.extractBranchName(tip.Ref), tip.Commit)
		}
	}
	switch {
	case !build.baseTip.IsZero():
		return b.openMergeBase(build.baseBranch, build.baseBranch, build.baseTip)
	case len(b.remotes) == 0:
		return b.resolveOnlyBranch()
	case build.baseBranch != "":
		return b.fetchRef(build.baseBranch)
	case build.defaultBranch != "":
		return b.fetchRef(build.defaultBranch)
	}
	tip, err := b.fetchRevision("HEAD")
	if err != nil {
		return treeState{}, fmt.Errorf("the default branch is not in the clone, and %w; %s, or name the baseline with --ref-orig", err, b.formatFetchHint("*"))
	}
	return b.openMergeBase("the default branch", "", plumbing.NewHash(tip.Revision))
}

// resolveOnlyBranch uses the repository's only branch as its default branch.
func (b *baselineResolver) resolveOnlyBranch() (treeState, error) {
	branches, err := b.git.ListBranches()
	if err != nil {
		return treeState{}, err
	}
	if len(branches) != 1 {
		return treeState{}, errors.New("the repository has no remote, and no main or master branch: name the baseline with --ref-orig")
	}
	tip, err := b.git.ReadRef(branches[0])
	if err != nil {
		return treeState{}, err
	}
	branch := b.extractBranchName(tip.Ref)
	return b.openMergeBase(branch, branch, tip.Commit)
}

// listCandidateRefs returns the refs that may be the base branch, in order of preference.
func (b *baselineResolver) listCandidateRefs() []string {
	var refs []string
	branches := []string{b.build.baseBranch}
	if b.build.baseBranch == "" {
		branches = []string{b.build.defaultBranch}
	}
	if branches[0] == "" {
		branches = listConventionalBranches()
		for _, remote := range b.remotes {
			refs = append(refs, "refs/remotes/"+remote.Name+"/HEAD")
		}
	}
	for _, remote := range b.remotes {
		for _, branch := range branches {
			refs = append(refs, "refs/remotes/"+remote.Name+"/"+branch)
		}
	}
	for _, branch := range branches {
		refs = append(refs, "refs/heads/"+branch)
	}
	return refs
}

// openMergeBase opens the merge base of the head and the tip of a branch.
func (b *baselineResolver) openMergeBase(name, branch string, tip plumbing.Hash) (treeState, error) {
	id, err := b.git.FindMergeBase(b.headID(), tip)
	if errors.Is(err, gitdir.ErrNoMergeBase) {
		if _, parentsErr := b.git.ReadParents(tip); parentsErr == nil && !b.git.IsShallow() {
			return treeState{}, fmt.Errorf("%s shares no history with the head: to compare with it as it is, pass --ref-orig %s", name, tip)
		}
		return treeState{}, fmt.Errorf("the clone is missing the history needed to find the merge base with %s: %s", name, b.formatFetchHint(branch))
	}
	if err != nil {
		return treeState{}, err
	}
	if id != tip {
		name = "merge base with " + name
	}
	return b.openState(id, name, branch)
}

func (b *baselineResolver) openState(id plumbing.Hash, name, branch string) (treeState, error) {
	snapshot, err := b.openCommit(id)
	if errors.Is(err, gitdir.ErrObjectMissing) && b.git.IsShallow() {
		err = fmt.Errorf("%w; %s", err, unshallowHint)
	}
	return treeState{snapshot: snapshot, description: describeCommit(name, id.String()), branch: branch}, err
}

// formatFetchHint returns a hint with the command that fetches branch and its history.
func (b *baselineResolver) formatFetchHint(branch string) string {
	remote := "origin"
	if len(b.remotes) > 0 {
		remote = b.remotes[0].Name
	}
	if branch == "" {
		branch = "*"
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	arguments := remote + " " + quote("+refs/heads/"+branch+":refs/remotes/"+remote+"/"+branch)
	if b.git.IsShallow() {
		return strings.Replace(unshallowHint, "--unshallow", "--unshallow "+arguments, 1)
	}
	return "run `git fetch " + arguments + "`"
}

// requireEdits returns an error unless the working tree differs from base, which is the head commit. New files count
// only if they are YAML or Jsonnet, since CI jobs leave downloads and reports in the workspace.
func (b *baselineResolver) requireEdits(base treeState) error {
	if b.head.isWorkingTree {
		excludedNames := b.store.listExcludedNames(b.location)
		transform, err := tree.ListChanged(tree.ExcludePaths(base.snapshot, excludedNames...), tree.ExcludePaths(b.head.snapshot, excludedNames...))
		isEdit := func(name string) bool {
			kind, _ := tree.Lstat(base.snapshot, name)
			return kind != tree.Absent || slices.Contains([]string{".yaml", ".yml", ".jsonnet"}, path.Ext(name))
		}
		if err != nil || slices.ContainsFunc(transform, isEdit) {
			return err
		}
	}
	return fmt.Errorf("the inferred baseline, %s, is the commit being checked, so no change could show: "+
		"check out the pull request, or name the baseline, as in --ref-orig HEAD~1", base.description)
}
