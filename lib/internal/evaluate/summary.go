package evaluate

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// Summary is what discovery and changed-only need to know about the output of
// a plan. It contains no field values, so it can be cached when the output cannot.
type Summary struct {
	// Failed is set if the render returned an error.
	Failed bool `json:",omitzero"`
	// HasObjects is set if the output contains an [discover.Object], which discovery then reads from the render.
	HasObjects bool       `json:",omitzero"`
	CRDs       []kube.CRD `json:",omitempty"`
	// CustomKinds are the kinds in the output whose scope depends on a CRD.
	CustomKinds []schema.GroupKind `json:",omitempty"`
	// AskedAPIs are the APIs that templates tested for and did not find.
	AskedAPIs []string `json:",omitempty"`
	// Flows are the digests of the inline values that reach a Secret.
	Flows []string `json:",omitempty"`
}

func newSummary(result render.Result) Summary {
	summary := Summary{Failed: result.Error != "", AskedAPIs: result.MissingAPIs, Flows: result.Flows}
	for _, m := range result.Manifests {
		summary.HasObjects = summary.HasObjects || discover.IsDiscoveryInput(m)
		if crd, isCRD := m.CRD(); isCRD {
			summary.CRDs = append(summary.CRDs, crd)
		}
		kind := m.GroupKind()
		if _, isBuiltin := kube.IsNamespaced(kind); !isBuiltin && !slices.Contains(summary.CustomKinds, kind) {
			summary.CustomKinds = append(summary.CustomKinds, kind)
		}
	}
	return summary
}

// summarize merges the summaries of plans, and renders them only if one is not cached.
func (f *Fleet) summarize(app *discover.Application, plans []*render.Plan, planErr error) Summary {
	if planErr != nil {
		return Summary{Failed: true}
	}
	var total Summary
	rendered := false
	for _, plan := range plans {
		summary, cached := f.evaluator.Summaries.Get(plan)
		if !cached {
			if !rendered {
				f.runPlans(app, plans, nil) // Joining the sources decides what the render cache may store.
				rendered = true
			}
			summary = newSummary(f.evaluator.Executor.Render(plan))
			f.evaluator.Summaries.Put(plan, summary)
		}
		total.Failed = total.Failed || summary.Failed
		total.HasObjects = total.HasObjects || summary.HasObjects
		total.Flows = append(total.Flows, summary.Flows...)
		total.CRDs = append(total.CRDs, summary.CRDs...)
		total.CustomKinds = append(total.CustomKinds, summary.CustomKinds...)
		total.AskedAPIs = append(total.AskedAPIs, summary.AskedAPIs...)
	}
	return total
}

// resolvedPlans are the plans of an Application once its templates have the APIs that they test for.
type resolvedPlans struct {
	plans   []*render.Plan
	err     error
	summary Summary
	// servedAPIs are the APIs of the fleet that the plans include.
	servedAPIs []string
	// askedAPIs is set if a template tested for an API that is not built in.
	askedAPIs bool
}

// resolvePlans starts from the built-in APIs, then plans again with those that
// templates tested for and that the CRDs of crdSource serve. Only the APIs
// that matter enter a key. crdSource may be nil.
func (f *Fleet) resolvePlans(ctx context.Context, app *discover.Application, crdSource *Fleet) resolvedPlans {
	r := resolvedPlans{plans: app.Plans, err: app.Err, summary: f.summarize(app, app.Plans, app.Err)}
	r.askedAPIs = len(r.summary.AskedAPIs) > 0
	for crdSource != nil && len(r.summary.AskedAPIs) > 0 {
		served := slices.Concat(r.servedAPIs, crdSource.filterServedAPIs(f.GetCluster(app), r.summary.AskedAPIs))
		slices.Sort(served)
		if served = slices.Compact(served); len(served) == len(r.servedAPIs) {
			break
		}
		r.servedAPIs = served
		r.plans, _, r.err = f.Plan(ctx, app, discover.PlanOptions{ServedAPIs: served})
		r.summary = f.summarize(app, r.plans, r.err)
	}
	return r
}

// getFinalPlans is resolvePlans with the fleet's own CRDs. The fleet must be complete.
func (f *Fleet) getFinalPlans(ctx context.Context, app *discover.Application) *resolvedPlans {
	s := f.getState(app)
	s.finalOnce.Do(func() { s.final = f.resolvePlans(ctx, app, f) })
	return &s.final
}

// DescribeCRDUse returns a string that is equal for two Applications with equal
// keys if the CRDs of their fleets give them the same APIs and scopes.
func (f *Fleet) DescribeCRDUse(ctx context.Context, app *discover.Application) string {
	final := f.getFinalPlans(ctx, app)
	var clusterScoped []schema.GroupKind
	for _, kind := range final.summary.CustomKinds {
		if namespaced, known := f.IsNamespaced(app, kind); known && !namespaced {
			clusterScoped = append(clusterScoped, kind)
		}
	}
	if len(final.servedAPIs)+len(clusterScoped) == 0 {
		return ""
	}
	return fmt.Sprint(final.servedAPIs, clusterScoped)
}

// GetFailure returns the output of an Application that is known to fail, and
// the zero Output otherwise. An Application that prediction skipped is not rendered, and counts as not failing.
func (f *Fleet) GetFailure(ctx context.Context, app *discover.Application) Output {
	if s := f.getState(app); app.Err == nil && (!s.isSearched && !s.isVerified || !f.getFinalPlans(ctx, app).summary.Failed) {
		return Output{}
	}
	return f.Render(ctx, app)
}
