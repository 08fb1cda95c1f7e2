package appset

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	pulls "github.com/argoproj/argo-cd/v3/applicationset/services/pull_request"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// pullRequest is a fixture for one pull request. An entry without a number only declares the repository.
type pullRequest struct {
	owner
	Repository   string   `json:"repository"`
	Number       int64    `json:"number"`
	Title        string   `json:"title"`
	Branch       string   `json:"branch"`
	TargetBranch string   `json:"targetBranch"`
	HeadSHA      string   `json:"headSHA"`
	Author       string   `json:"author"`
	Labels       []string `json:"labels"`
	// State is open if empty.
	State string `json:"state"`
}

const pullExample = `pullRequests:
  - provider: %s
    organization: %q
    repository: %q
    number: 1
    title: TITLE
    branch: BRANCH
    targetBranch: main
    headSHA: COMMIT
    labels: %s
`

// newPullRequestQuery returns the provider, repository, labels and state that g selects.
func newPullRequestQuery(g *v1alpha1.PullRequestGenerator) (pullRequest, error) {
	query := func(provider, organization, repository string, labels []string) pullRequest {
		return pullRequest{Provider: provider, Organization: organization, Repository: repository, Labels: append([]string{}, labels...), State: "open"}
	}
	switch {
	case g.Github != nil:
		return query("github", g.Github.Owner, g.Github.Repo, g.Github.Labels), nil
	case g.GitLab != nil:
		group, project := path.Split(g.GitLab.Project)
		q := query("gitlab", strings.TrimSuffix(group, "/"), project, g.GitLab.Labels)
		// Without a state, GitLab lists all merge requests.
		q.State = g.GitLab.PullRequestState
		return q, nil
	case g.Gitea != nil:
		return query("gitea", g.Gitea.Owner, g.Gitea.Repo, g.Gitea.Labels), nil
	case g.BitbucketServer != nil:
		return query("bitbucketServer", g.BitbucketServer.Project, g.BitbucketServer.Repo, nil), nil
	case g.Bitbucket != nil:
		return query("bitbucket", g.Bitbucket.Owner, g.Bitbucket.Repo, nil), nil
	case g.AzureDevOps != nil:
		q := query("azuredevops", g.AzureDevOps.Organization, g.AzureDevOps.Repo, g.AzureDevOps.Labels)
		q.Project = g.AzureDevOps.Project
		return q, nil
	}
	return pullRequest{}, errors.New("pullRequest names no provider")
}

func (p pullRequest) matchesQuery(query pullRequest) bool {
	isOpen := func(state string) bool { return state == "" || state == "open" || state == "opened" }
	inState := query.State == "" || query.State == "all" || p.State == query.State || isOpen(p.State) && isOpen(query.State)
	isMissing := func(label string) bool { return !slices.Contains(p.Labels, label) }
	return p.Number != 0 && inState && !slices.ContainsFunc(query.Labels, isMissing)
}

// pullList serves fixtures as one repository's pull requests.
type pullList []*pulls.PullRequest

func (l pullList) List(context.Context) ([]*pulls.PullRequest, error) { return l, nil }

// generatePullRequests filters the fixtures with Argo CD's ListPullRequests. It mirrors
// PullRequestGenerator.GenerateParams, whose service cannot be replaced.
func (e *expansion) generatePullRequests(s *spec) ([]params, error) {
	query, err := newPullRequestQuery(s.PullRequest)
	if err != nil {
		return nil, err
	}
	name := path.Join(query.Organization, query.Repository)
	var list pullList
	hasFixture, hasPulls := isDeclaredEmpty(e.Fixtures.pulls), false
	for _, p := range e.Fixtures.pulls {
		if !p.matches(query.owner) || !strings.EqualFold(p.Repository, query.Repository) {
			continue
		}
		hasFixture, hasPulls = true, hasPulls || p.Number != 0
		if p.matchesQuery(query) {
			list = append(list, &pulls.PullRequest{
				Number: p.Number, Title: p.Title, Branch: p.Branch, TargetBranch: p.TargetBranch,
				HeadSHA: p.HeadSHA, Author: p.Author, Labels: slices.Clone(p.Labels),
			})
		}
	}
	if !hasFixture {
		return nil, newMissingFixtureError("a generator lists the pull requests of "+name,
			pullExample, query.Provider, query.Organization, query.Repository, marshalCanonical(query.Labels))
	}
	if list, err = pulls.ListPullRequests(e.ctx, list, s.PullRequest.Filters); err != nil {
		return nil, err
	}
	if len(list) == 0 && hasPulls {
		e.addDiagnostic(fleet.CodeSetNoMatch, "filters out every pull request of %s", name)
	}
	results := make([]params, len(list))
	for i, p := range list {
		sha := func(length int) string { return p.HeadSHA[:min(length, len(p.HeadSHA))] }
		results[i] = params{
			"number": strconv.FormatInt(p.Number, 10), "title": p.Title, "author": p.Author,
			"branch": p.Branch, "branch_slug": slugifyBranch(p.Branch),
			"target_branch": p.TargetBranch, "target_branch_slug": slugifyBranch(p.TargetBranch),
			"head_sha": p.HeadSHA, "head_short_sha": sha(8), "head_short_sha_7": sha(7),
		}
		if e.set.Spec.GoTemplate {
			results[i]["labels"] = p.Labels
		}
	}
	return e.addValues(s.PullRequest.Values, results)
}
