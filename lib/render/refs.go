package render

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/argoproj/argo-cd/v3/util/git"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// checkRefs applies Argo CD's rules for ref names.
func (p *planner) checkRefs() error {
	anyRepository := func(_ context.Context, url, _ string) (*v1alpha1.Repository, error) {
		return &v1alpha1.Repository{Repo: url}, nil
	}
	_, err := argo.GetRefSources(context.Background(), p.sources, p.app.Spec.Project, anyRepository, nil)
	return err
}

func (p *planner) isRefOnly(source *v1alpha1.ApplicationSource) bool {
	return p.app.Spec.HasMultipleSources() && source.Path == "" && source.Chart == ""
}

// findRefSource returns the source whose ref matches name, such as "$values", or nil.
func (p *planner) findRefSource(name string) *v1alpha1.ApplicationSource {
	for i := range p.sources {
		if source := &p.sources[i]; source.IsRef() && "$"+source.Ref == name {
			return source
		}
	}
	return nil
}

// openRef opens the repository of the source whose ref matches name. It returns false if there is none.
func (p *planner) openRef(ctx context.Context, name string) (input.View, bool, error) {
	source := p.findRefSource(name)
	switch {
	case source == nil:
		return input.View{}, false, nil
	case source.IsHelm() || source.IsOCI():
		return input.View{}, true, fmt.Errorf("%s is a chart or an OCI artifact, and only a Git source can be a ref", name)
	}
	view, err := p.openRepository(ctx, source)
	return view, true, err
}

// checkRefUses validates the $ref files of a Helm source at commit, as Argo CD's repo-server does: with multiple sources, a leading $
// must name a ref, and all uses of one repository must resolve to one commit. Errors omit commit IDs, which would make the failure
// differ in every diff.
func (p *planner) checkRefUses(ctx context.Context, source *v1alpha1.ApplicationSource, commit string) error {
	if !p.app.Spec.HasMultipleSources() || source.Helm == nil {
		return nil
	}
	files := slices.Clone(source.Helm.ValueFiles)
	for _, parameter := range source.Helm.FileParameters {
		files = append(files, parameter.Path)
	}
	type checkout struct{ user, revision, commit string }
	checkouts := map[string]checkout{git.NormalizeGitURL(source.RepoURL): {"the chart", source.TargetRevision, commit}}
	for _, file := range files {
		name, _, _ := strings.Cut(file, "/")
		if !strings.HasPrefix(name, "$") {
			continue
		}
		ref := p.findRefSource(name)
		if ref == nil {
			return fmt.Errorf("%s: no source has \"ref: %s\"; if that is a variable, put ./ before it", file, name[1:])
		}
		view, _, err := p.openRef(ctx, name)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		url := git.NormalizeGitURL(ref.RepoURL)
		if first, used := checkouts[url]; !used {
			checkouts[url] = checkout{name, ref.TargetRevision, view.Snapshot.Revision}
		} else if first.commit != view.Snapshot.Revision {
			return fmt.Errorf("%s at %q and %s at %q are different commits of one repository, which Argo CD cannot read together: give them one targetRevision",
				first.user, first.revision, name, ref.TargetRevision)
		}
	}
	return nil
}

// listRefFiles records the $ref files of a source that could not be opened, so that a change to one still selects the Application.
func (p *planner) listRefFiles(ctx context.Context, source *v1alpha1.ApplicationSource) {
	helm.ListRefFiles(ctx, job.Source{
		Spec: source,
		Ref:  func(name string) (input.View, bool, error) { return p.openRef(ctx, name) },
		Env:  p.buildEnv(source, p.app.InstanceName(p.ControllerNamespace), ""),
	})
}
