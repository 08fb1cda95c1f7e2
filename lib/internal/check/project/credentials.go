package project

import (
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/util/git"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// findRepositorySecrets returns the repository Secrets and credential templates of any project that match url.
func findRepositorySecrets(s *settings.Settings, url string) (matched []settings.Repository) {
	url = repourl.Redact(url)
	for _, r := range s.Repositories {
		if git.SameURL(r.URL, url) || r.Template && strings.HasPrefix(git.NormalizeGitURL(url), git.NormalizeGitURL(r.URL)) {
			matched = append(matched, r)
		}
	}
	return matched
}

func isSSH(url string) bool {
	ssh, _ := git.IsSSHURL(url)
	return ssh
}

// checkCredentials reports sources without a usable repository Secret. It skips a fleet with no such Secrets, which may be managed externally.
func (v *validation) checkCredentials() {
	if len(v.Fleet.Settings.Repositories) == 0 {
		return
	}
	for _, url := range listRepositoryURLs(v.Resource) {
		secrets := findRepositorySecrets(v.Fleet.Settings, url)
		switch {
		case slices.ContainsFunc(secrets, func(r settings.Repository) bool { return r.Template || r.Project == "" || v.isScopedToProject(r) }):
		case len(secrets) > 0:
			v.addFinding(fleet.CodeRepositoryCredentials, "the Secret for %s is scoped to project %s, not %s", repourl.Redact(url), secrets[0].Project, v.Resource.Spec.GetProject())
		case isSSH(url):
			v.addFinding(fleet.CodeRepositoryCredentials, "%s needs an SSH key, and no repository Secret matches it", repourl.Redact(url))
		}
	}
}

// checkUnmatchedRepositories returns a note for each repository of app that Argo CD would read without credentials.
func checkUnmatchedRepositories(s *settings.Settings, app *discover.Application) (notes []fleet.Diagnostic) {
	if len(s.Repositories) == 0 {
		return nil
	}
	resource, _ := app.AsArgoCD()
	for _, url := range listRepositoryURLs(resource) {
		if url != "" && !isSSH(url) && len(findRepositorySecrets(s, url)) == 0 {
			notes = append(notes, fleet.CodeRepositoryUnmatched.Newf("no repository Secret matches %s", repourl.Redact(url)))
		}
	}
	return notes
}
