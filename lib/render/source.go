package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/argoproj/argo-cd/v3/util/versions"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// openSource finds a source's directory and applies its override files.
func (p *planner) openSource(ctx context.Context, declared *v1alpha1.ApplicationSource) (job.Source, error) {
	src := job.Source{
		Ref:       func(name string) (input.View, bool, error) { return p.openRef(ctx, name) },
		Instance:  p.app.InstanceName(p.ControllerNamespace),
		Namespace: p.app.Spec.Destination.Namespace,
		Target:    p.Target,
		Dir:       ".",
	}
	var err error
	isChart := declared.IsHelm() && !declared.IsOCI()
	if isChart {
		passCredentials := declared.Helm != nil && declared.Helm.PassCredentials
		src.View, err = p.Inputs.Chart(ctx, declared.RepoURL, declared.Chart, declared.TargetRevision, passCredentials)
	} else if src.View, err = p.openRepository(ctx, applyTagPrefix(declared)); err == nil {
		src.Dir, err = findSourceDirectory(src.View, declared.Path)
		if name := path.Clean(declared.Path); err == nil && name != src.Dir && declared.RepoURL != "" {
			src.DeclaredDir = name
			_, src.IsSymlink, err = src.View.ReadLink(name)
		}
	}
	if err != nil {
		return src, err
	}
	revision := src.View.Snapshot.Revision
	if isChart && versions.IsVersion(declared.TargetRevision) {
		// Argo CD resolves only ranges, so "v1.2.3" stays as it is written.
		revision = declared.TargetRevision
	}
	src.Env = p.buildEnv(declared, src.Instance, revision)
	src.Spec, src.Overridden, err = applyOverrides(declared, src)
	return src, err
}

func (p *planner) openRepository(ctx context.Context, source *v1alpha1.ApplicationSource) (input.View, error) {
	switch {
	case source.RepoURL != "":
		view, err := p.Inputs.Repository(ctx, source.RepoURL, source.TargetRevision)
		if err == nil && p.Target.RejectsEscapingSymlinks {
			err = checkSymlinks(view)
		}
		return view, err
	case p.Local != nil:
		return p.Inputs.View(p.Local), nil
	}
	return input.View{}, errors.New("the source has no repoURL")
}

// applyTagPrefix returns source with its tagPrefix merged into TargetRevision. A version becomes its tag, and a range becomes
// "PREFIX:RANGE", which is not a valid Git ref name.
func applyTagPrefix(source *v1alpha1.ApplicationSource) *v1alpha1.ApplicationSource {
	if source.TagPrefix == "" || source.IsOCI() {
		return source
	}
	prefixed := *source
	if versions.IsConstraint(source.TargetRevision) {
		prefixed.TargetRevision = source.TagPrefix + ":" + source.TargetRevision
	} else if tag, err := versions.MaxVersion(source.TargetRevision, nil, source.TagPrefix); err == nil {
		prefixed.TargetRevision = tag
	}
	return &prefixed
}

func findSourceDirectory(view input.View, name string) (string, error) {
	if path.IsAbs(name) {
		return "", fmt.Errorf("source path %s is absolute; give it from the root of the repository", name)
	}
	dir, kind, err := view.Stat(path.Clean(name))
	switch {
	case err != nil:
		return "", fmt.Errorf("source path: %w", err)
	case kind == tree.Absent:
		return "", fmt.Errorf("source path %s does not exist", name)
	case kind != tree.Dir:
		return "", fmt.Errorf("source path %s is a file, not a directory", name)
	}
	return dir, nil
}

func (p *planner) buildEnv(source *v1alpha1.ApplicationSource, instance, revision string) *v1alpha1.Env {
	return &v1alpha1.Env{
		{Name: "ARGOCD_APP_NAME", Value: instance},
		{Name: "ARGOCD_APP_NAMESPACE", Value: p.app.Spec.Destination.Namespace},
		{Name: "ARGOCD_APP_PROJECT_NAME", Value: p.app.Spec.GetProject()},
		{Name: "ARGOCD_APP_REVISION", Value: revision},
		{Name: "ARGOCD_APP_REVISION_SHORT", Value: revision[:min(7, len(revision))]},
		{Name: "ARGOCD_APP_REVISION_SHORT_8", Value: revision[:min(8, len(revision))]},
		{Name: "ARGOCD_APP_SOURCE_REPO_URL", Value: source.RepoURL},
		{Name: "ARGOCD_APP_SOURCE_PATH", Value: source.Path},
		{Name: "ARGOCD_APP_SOURCE_TARGET_REVISION", Value: source.TargetRevision},
	}
}

// applyOverrides merges the directory's .argocd-source files into declared, as Argo CD's mergeSourceParameters does. They cannot
// override repoURL, targetRevision, path or chart.
func applyOverrides(declared *v1alpha1.ApplicationSource, src job.Source) (merged *v1alpha1.ApplicationSource, overridden bool, _ error) {
	// The controller drops empty option blocks, so they do not choose a source type.
	merged = argo.NormalizeSource(declared.DeepCopy())
	for _, base := range []string{".argocd-source.yaml", ".argocd-source-" + src.Instance + ".yaml"} {
		name := path.Join(src.Dir, base)
		_, kind, err := src.View.Stat(name)
		if err == nil && kind == tree.File {
			overridden, err = true, mergeOverride(merged, src.View, name)
		}
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", name, err)
		}
	}
	merged.RepoURL, merged.TargetRevision = declared.RepoURL, declared.TargetRevision
	merged.Path, merged.Chart = declared.Path, declared.Chart
	return merged, overridden, nil
}

// mergeOverride decodes over the old value, as Argo CD does, so a null in the file removes nothing.
func mergeOverride(source *v1alpha1.ApplicationSource, view input.View, name string) error {
	text, err := view.ReadFile(name)
	if err != nil {
		return err
	}
	patch, err := yaml.YAMLToJSON(text)
	if err != nil {
		return err
	}
	document, err := json.Marshal(source)
	if err != nil {
		return err
	}
	if document, err = jsonpatch.MergePatch(document, patch); err != nil {
		return err
	}
	return json.Unmarshal(document, source)
}

// detectType returns the source's explicit type, or else infers it from the directory's files, as Argo CD's GetAppSourceType does.
func detectType(src job.Source, enabled map[string]bool) (v1alpha1.ApplicationSourceType, error) {
	found := v1alpha1.ApplicationSourceTypeDirectory
	explicit, err := src.Spec.ExplicitType()
	if err != nil || explicit != nil || src.IsSymlink {
		if err == nil && explicit != nil && IsTypeEnabled(enabled, *explicit) {
			found = *explicit
		}
		return found, err
	}
	entries, err := src.View.ReadDir(src.Dir)
	// In a directory with both, the name that sorts last decides.
	for _, entry := range entries {
		switch {
		case entry.Kind == tree.Dir:
		case strings.HasSuffix(entry.Name, "Chart.yaml") && IsTypeEnabled(enabled, v1alpha1.ApplicationSourceTypeHelm):
			found = v1alpha1.ApplicationSourceTypeHelm
		case kustomize.IsKustomization(entry.Name) && IsTypeEnabled(enabled, v1alpha1.ApplicationSourceTypeKustomize):
			found = v1alpha1.ApplicationSourceTypeKustomize
		}
	}
	return found, err
}

// IsTypeEnabled reports whether types enables t. A type without an entry is enabled.
func IsTypeEnabled(types map[string]bool, t v1alpha1.ApplicationSourceType) bool {
	on, set := types[string(t)]
	return on || !set
}
