package render

import (
	"cmp"
	"context"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/render/directory"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Wardn says how a Wardn App renders its directory.
type Wardn struct {
	// Name is the App's, and Namespace its destination's.
	Name, Namespace string
	// Source has the repository, revision and path.
	Source *v1alpha1.ApplicationSource
	// Type is empty where the directory decides.
	Type      v1alpha1.ApplicationSourceType
	Helm      *v1alpha1.ApplicationSourceHelm
	Kustomize *v1alpha1.ApplicationSourceKustomize
	// Pins apply after the kustomization's own images, so they match a name that those gave.
	Pins []types.Image
	// Variables are substituted after the build.
	Variables map[string]string
	// Findings are about the App's own fields.
	Findings []fleet.Diagnostic
}

// wardnHelmMajor is the Helm that charts are rendered with, whatever Argo CD's version.
const wardnHelmMajor = 4

// Plan plans the source as Wardn reads it. Nothing of Argo CD's
// applies: its override files, variables and plugins, or the settings in c.
func (w *Wardn) Plan(ctx context.Context, c Context) ([]*Plan, error) {
	for _, finding := range w.Findings {
		c.Inputs.Warn(finding)
	}
	src := job.Source{
		Spec:      &v1alpha1.ApplicationSource{Helm: w.Helm, Kustomize: w.Kustomize, Directory: &v1alpha1.ApplicationSourceDirectory{Recurse: true}},
		Instance:  w.Name,
		Namespace: w.Namespace,
		Target: job.Target{
			HelmMajor: wardnHelmMajor, JsonnetDisabled: true, RealValues: c.Target.RealValues, AlternateSeed: c.Target.AlternateSeed,
			KubeVersion: c.Target.KubeVersion, APIVersions: c.Target.APIVersions, InferAPIs: c.Target.InferAPIs,
		},
	}
	var err error
	if src.View, err = (&planner{Context: c}).openRepository(ctx, w.Source); err != nil {
		return nil, err
	}
	if src.Dir, err = findSourceDirectory(src.View, w.Source.Path); err != nil {
		return nil, err
	}
	entries, err := src.View.ReadDir(src.Dir)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Type: cmp.Or(w.Type, autoType(entries))}
	w.warnUnused(src, plan.Type)
	j := &Job{Variables: w.Variables, ShowSecrets: c.Target.RealValues}
	switch plan.Type {
	case v1alpha1.ApplicationSourceTypeHelm:
		j.Helm, err = helm.Plan(ctx, src)
	case v1alpha1.ApplicationSourceTypeKustomize:
		if j.Kustomize, err = kustomize.Plan(ctx, src); err == nil {
			j.Kustomize.Edits.Images, plan.Unlisted = w.Pins, j.Kustomize.UntrackedInputsReason
		}
	default:
		if j.Directory, err = directory.Plan(ctx, src); err == nil {
			j.Directory.Wardn = true
		}
	}
	if err != nil {
		return nil, err
	}
	return []*Plan{plan}, plan.encode(j)
}

func autoType(entries []tree.Entry) v1alpha1.ApplicationSourceType {
	switch {
	case kustomize.ContainsKustomization(entries):
		return v1alpha1.ApplicationSourceTypeKustomize
	case slices.ContainsFunc(entries, func(e tree.Entry) bool { return e.Kind != tree.Dir && e.Name == "Chart.yaml" }):
		return v1alpha1.ApplicationSourceTypeHelm
	}
	return v1alpha1.ApplicationSourceTypeDirectory
}

func (w *Wardn) warnUnused(src job.Source, used v1alpha1.ApplicationSourceType) {
	check := func(given bool, needed v1alpha1.ApplicationSourceType) {
		if given && needed != used {
			src.View.ReadSet.Warn(fleet.CodeWardnUnusedOptions.Newf("its %s options have no effect, since %s is not rendered with %[1]s", needed, src.Dir))
		}
	}
	check(w.Helm != nil, v1alpha1.ApplicationSourceTypeHelm)
	check(w.Kustomize != nil, v1alpha1.ApplicationSourceTypeKustomize)
}
