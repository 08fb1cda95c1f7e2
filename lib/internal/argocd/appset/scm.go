package appset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	scm "github.com/argoproj/argo-cd/v3/applicationset/services/scm_provider"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// owner identifies the account that owns a repository at an SCM provider.
type owner struct {
	// Provider is the name of the generator's provider field. Empty matches any provider.
	Provider string `json:"provider"`
	// Organization is what the provider calls an organization, an owner, a group or a region.
	Organization string `json:"organization"`
	// Project is for Azure DevOps.
	Project string `json:"project"`
}

func (o owner) matches(requested owner) bool {
	return (o.Provider == "" || strings.EqualFold(o.Provider, requested.Provider)) &&
		strings.EqualFold(o.Organization, requested.Organization) && (o.Project == "" || requested.Project == "" || o.Project == requested.Project)
}

// scmRepository is a fixture for one branch. The first entry of a repository is its default branch.
type scmRepository struct {
	owner
	Repository   string   `json:"repository"`
	RepositoryID any      `json:"repositoryID"`
	URL          string   `json:"url"`
	Branch       string   `json:"branch"`
	SHA          string   `json:"sha"`
	Labels       []string `json:"labels"`
	// Paths lists the files that path filters test. It is nil if unknown.
	Paths    []string `json:"paths"`
	Archived bool     `json:"archived"`
}

const scmExample = `scmRepositories:
  - provider: %s
    organization: %q
    repository: NAME
    url: URL
    branch: main
    sha: COMMIT
    labels: []
    paths: []
`

// scmQuery contains the repository selection of an SCM provider generator.
type scmQuery struct {
	owner
	allBranches, subgroups, skipArchived bool
	topic                                string
}

func newSCMQuery(g *v1alpha1.SCMProviderGenerator) (scmQuery, error) {
	query := func(provider, organization string, allBranches, skipArchived bool) scmQuery {
		return scmQuery{Provider: provider, Organization: organization, allBranches: allBranches, skipArchived: skipArchived}
	}
	switch {
	case g.Github != nil:
		return query("github", g.Github.Organization, g.Github.AllBranches, g.Github.ExcludeArchivedRepos), nil
	case g.Gitlab != nil:
		q := query("gitlab", g.Gitlab.Group, g.Gitlab.AllBranches, !g.Gitlab.IncludeArchivedRepos)
		q.subgroups, q.topic = g.Gitlab.IncludeSubgroups, g.Gitlab.Topic
		return q, nil
	case g.Gitea != nil:
		return query("gitea", g.Gitea.Owner, g.Gitea.AllBranches, g.Gitea.ExcludeArchivedRepos), nil
	case g.BitbucketServer != nil:
		return query("bitbucketServer", g.BitbucketServer.Project, g.BitbucketServer.AllBranches, false), nil
	case g.Bitbucket != nil:
		return query("bitbucket", g.Bitbucket.Owner, g.Bitbucket.AllBranches, false), nil
	case g.AzureDevOps != nil:
		q := query("azureDevOps", g.AzureDevOps.Organization, g.AzureDevOps.AllBranches, false)
		q.Project = g.AzureDevOps.TeamProject
		return q, nil
	case g.AWSCodeCommit != nil && len(g.AWSCodeCommit.TagFilters) > 0:
		return scmQuery{}, errors.New("fixtures do not support awsCodeCommit.tagFilters")
	case g.AWSCodeCommit != nil:
		return query("awsCodeCommit", g.AWSCodeCommit.Region, g.AWSCodeCommit.AllBranches, false), nil
	}
	return scmQuery{}, errors.New("scmProvider names no provider")
}

func (e *expansion) generateSCMRepositories(s *spec) ([]params, error) {
	g := *s.SCMProvider
	query, err := newSCMQuery(&g)
	if err != nil {
		return nil, err
	}
	provider := &scmProvider{allBranches: query.allBranches}
	hasFixture := isDeclaredEmpty(e.Fixtures.repositories)
	for _, r := range e.Fixtures.repositories {
		group := r.owner
		if query.subgroups && strings.HasPrefix(group.Organization, query.Organization+"/") {
			group.Organization = query.Organization
		}
		if !group.matches(query.owner) {
			continue
		}
		hasFixture = true
		if (!r.Archived || !query.skipArchived) && (query.topic == "" || slices.Contains(r.Labels, query.topic)) {
			provider.branches = append(provider.branches, r)
		}
	}
	if !hasFixture {
		return nil, newMissingFixtureError("a generator lists the repositories of "+query.Organization, scmExample, query.Provider, query.Organization)
	}
	// Despite its name, this is the one way to give the generator a provider.
	results, err := e.runWithValues(generators.NewTestSCMProviderGenerator(provider), &spec{SCMProvider: &g}, &g.Values)
	if err == nil && len(results) == 0 && len(e.Fixtures.repositories) > 0 {
		e.addDiagnostic(fleet.CodeSetNoMatch, "filters out every repository of %s", query.Organization)
	}
	return results, err
}

// scmProvider serves fixtures as one provider.
type scmProvider struct {
	branches    []scmRepository
	allBranches bool
}

func (r scmRepository) toArgoRepository() *scm.Repository {
	return &scm.Repository{
		Organization: r.Organization, Repository: r.Repository, RepositoryId: cmp.Or(r.RepositoryID, any("")),
		URL: r.URL, Branch: r.Branch, SHA: r.SHA, Labels: r.Labels,
	}
}

func (r scmRepository) belongsTo(repository *scm.Repository) bool {
	return r.Organization == repository.Organization && r.Repository == repository.Repository
}

func (p *scmProvider) ListRepos(context.Context, string) ([]*scm.Repository, error) {
	var results []*scm.Repository
	for _, branch := range p.branches {
		if !slices.ContainsFunc(results, branch.belongsTo) {
			results = append(results, branch.toArgoRepository())
		}
	}
	return results, nil
}

func (p *scmProvider) GetBranches(_ context.Context, repository *scm.Repository) ([]*scm.Repository, error) {
	var results []*scm.Repository
	for _, branch := range p.branches {
		if branch.belongsTo(repository) && (p.allBranches || branch.Branch == repository.Branch) {
			results = append(results, branch.toArgoRepository())
		}
	}
	return results, nil
}

func (p *scmProvider) RepoHasPath(_ context.Context, repository *scm.Repository, requested string) (bool, error) {
	for _, branch := range p.branches {
		if branch.belongsTo(repository) && branch.Branch == repository.Branch && branch.Paths != nil {
			return slices.ContainsFunc(branch.Paths, func(name string) bool { return strings.HasPrefix(name+"/", requested+"/") }), nil
		}
	}
	return false, fmt.Errorf("a filter tests whether repository %s contains path %s: add paths to its fixture", repository.Repository, requested)
}
