package evaluate

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// Output is what an Application's sources render, before the controller's
// changes. Its MissingAPIs are those that nothing in the fleet provides.
type Output struct {
	job.Output
	Err error

	// External is set if the cause of Err is outside the repository.
	External bool
	// servedAPIs are the APIs of the fleet that it was rendered with.
	servedAPIs []string
}

// ListUnknownAPIs returns the custom APIs that templates tested for and did not find, sorted.
func (o Output) ListUnknownAPIs() []string {
	unknown := slices.DeleteFunc(slices.Clone(o.MissingAPIs), func(api string) bool { return !mayBeCustom(api) })
	slices.Sort(unknown)
	return slices.Compact(unknown)
}

// Render renders an Application with the APIs that the fleet gives its cluster.
func (f *Fleet) Render(ctx context.Context, app *discover.Application) Output {
	final := f.getFinalPlans(ctx, app)
	output := f.runPlans(app, final.plans, final.err)
	output.servedAPIs = final.servedAPIs
	return output
}

// RenderWithAlternateSeed repeats a render with other values from the random, certificate and
// clock functions. It leaves out the crds directories of Helm sources.
func (f *Fleet) RenderWithAlternateSeed(ctx context.Context, app *discover.Application, first Output) Output {
	plans, _, err := f.Plan(ctx, app, discover.PlanOptions{ServedAPIs: first.servedAPIs, AlternateSeed: true})
	return f.runPlans(app, plans, err)
}

func (f *Fleet) runPlans(app *discover.Application, plans []*render.Plan, planning error) Output {
	if planning != nil {
		return Output{Err: planning, External: app.Inputs.HasUnavailable()}
	}
	var all Output
	results := make([]render.Result, len(plans))
	for i, plan := range plans {
		result := f.evaluator.Executor.Render(plan)
		if results[i] = result; result.Error != "" {
			all.Err = errors.Join(all.Err, errors.New(result.Error))
			all.External = all.External || result.Uncacheable
		}
		all.Warnings = append(all.Warnings, result.Warnings...)
		all.MissingAPIs = append(all.MissingAPIs, result.MissingAPIs...)
		all.NondeterministicCalls = append(all.NondeterministicCalls, result.NondeterministicCalls...)
	}
	if manifests := f.joinSources(app, plans, results); all.Err == nil {
		all.Manifests = manifests
	}
	return all
}
