package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/tracking"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// GetManifests returns what Argo CD would apply for app. A value that is a secret in one of otherFleets is masked too.
func (f *Fleet) GetManifests(ctx context.Context, app *discover.Application, otherFleets ...*Fleet) ([]manifest.Manifest, []fleet.Diagnostic, error) {
	if why := app.GetUntrackedInputsReason(); why != "" && f.evaluator.Options.RejectsUntrackedInputs {
		return nil, nil, fmt.Errorf("its inputs cannot be listed, which --strict-changed-only rejects: %s", why)
	}
	output := f.Render(ctx, app)
	findings := output.Warnings
	if unknown := output.ListUnknownAPIs(); len(unknown) > 0 {
		findings = append(findings, fleet.CodeUnknownAPI.Newf("rendered as if the cluster lacked %s", strings.Join(unknown, ", ")))
	}
	if slices.ContainsFunc(output.NondeterministicCalls, readsClock) {
		findings = append(findings, fleet.CodeClock.Newf("its templates read the clock, so Argo CD's output may differ from what is shown"))
	}
	if err := cmp.Or(output.Err, f.checkIgnoreRules(app)); err != nil {
		return nil, findings, err
	}
	manifests := output.Manifests
	if app.Entry != nil {
		// Nothing tracks an entry's objects, and its Applications have records of their own.
		manifests = slices.DeleteFunc(manifests, discover.IsApplicationOrSet)
	} else {
		var duplicates []fleet.Diagnostic
		var err error
		manifests, duplicates, err = tracking.Apply(newTrackingOwner(f, app), manifests)
		if findings = append(findings, duplicates...); err != nil {
			return nil, findings, err
		}
	}
	if !f.evaluator.Options.ShowSecrets {
		manifests = MaskManifests(ctx, append([]*Fleet{f}, otherFleets...), manifests)
	}
	return manifests, findings, nil
}

func readsClock(function string) bool {
	return slices.Contains([]string{"now", "ago", "date", "dateInZone", "htmlDate", "htmlDateInZone", "durationRound"}, function)
}

// HasFakeValues reports whether a template of app called a random or certificate function that drydock replaces.
func (f *Fleet) HasFakeValues(ctx context.Context, app *discover.Application) bool {
	isFake := func(function string) bool { return function != "lookup" && !readsClock(function) }
	return !f.evaluator.Options.ShowSecrets && slices.ContainsFunc(f.getFinalPlans(ctx, app).plans, func(plan *render.Plan) bool {
		return slices.ContainsFunc(f.evaluator.Executor.Render(plan).NondeterministicCalls, isFake)
	})
}

// MaskManifests applies the masks that depend on fleets: sensitive annotations, and the flows of the Applications that manifests declare.
func MaskManifests(ctx context.Context, fleets []*Fleet, manifests []manifest.Manifest) []manifest.Manifest {
	for _, f := range fleets {
		manifests = mask.Annotations(manifests, f.Settings.SensitiveAnnotations)
	}
	return mask.Application(manifests, func(m manifest.Manifest) (flows []string) {
		for _, f := range fleets {
			flows = append(flows, f.GetDeclaredFlows(ctx, m)...)
		}
		return flows
	})
}

// newTrackingOwner returns the tracking configuration of app.
func newTrackingOwner(f *Fleet, app *discover.Application) tracking.Application {
	o := tracking.Application{
		Namespace:  app.GetDestination().Namespace,
		Namespaced: func(kind schema.GroupKind) (bool, bool) { return f.IsNamespaced(app, kind) },
	}
	if resource, isArgoCD := app.AsArgoCD(); isArgoCD {
		o.Instance, o.Tracking = resource.InstanceName(f.Settings.Namespace), f.Settings.Tracking
	} else {
		o.Instance, o.Tracking, o.TracksCRDs = app.Name.Name, tracking.Tracking{Method: "label", LabelKey: fleet.WardnLabel}, true
	}
	return o
}
