// Package evaluate turns the plans of discovered Applications into their final
// manifests: it renders them with the APIs of their fleet, joins their sources,
// applies Argo CD's tracking and masks secrets.
package evaluate

import (
	"bytes"
	"context"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/executor"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// Options configure an [Evaluator].
type Options struct {
	ShowSecrets bool
	// RejectsUntrackedInputs fails an Application whose inputs cannot be listed.
	RejectsUntrackedInputs bool
	// Predicts lets discovery skip the sources whose text names no Argo CD object. See [Fleet.VerifyPrediction].
	Predicts bool
}

// Evaluator contains what the fleets of one run share. It implements [discover.Inspector], and is safe for concurrent use.
type Evaluator struct {
	Options   Options
	Executor  *executor.Executor
	Summaries *SummaryCache

	predictor           predictor
	fleets              memo.Map[*discover.Fleet, *Fleet]
	compiledExpressions memo.Map[string, struct{}]
	// states maps each *discover.Application to its *state.
	states sync.Map
}

// Fleet is a discovered fleet that can be rendered.
type Fleet struct {
	*discover.Fleet
	evaluator *Evaluator
	// The indexes are built on first use, when the fleet is complete.
	listByCluster        func() map[string][]*discover.Application
	indexDeclared        func() map[declarationKey][]*discover.Application
	checkGlobalRulesOnce func() error
	crdsByGroup          memo.Map[groupInCluster, []kube.CRD]
}

// state is what is known about the output of one Application.
type state struct {
	// isSearched is set if discovery rendered it, and isVerified if [Fleet.VerifyPrediction] did.
	isSearched, isVerified bool

	secretsOnce, finalOnce, crdsOnce sync.Once
	secrets                          mask.InlineSecrets
	final                            resolvedPlans
	crds                             []kube.CRD
}

// GetFleet returns the same Fleet for each call with discovered, and nil for nil.
func (e *Evaluator) GetFleet(discovered *discover.Fleet) *Fleet {
	if discovered == nil {
		return nil
	}
	f, _ := e.fleets.Do(discovered, func() (*Fleet, error) {
		f := &Fleet{Fleet: discovered, evaluator: e}
		f.listByCluster, f.indexDeclared = sync.OnceValue(f.groupByCluster), sync.OnceValue(f.groupByDeclaration)
		f.checkGlobalRulesOnce = sync.OnceValue(f.checkGlobalRules)
		return f, nil
	})
	return f
}

// Unwrap returns the discovered form of each of fleets.
func Unwrap(fleets []*Fleet) []*discover.Fleet {
	discovered := make([]*discover.Fleet, len(fleets))
	for i, f := range fleets {
		discovered[i] = f.Fleet
	}
	return discovered
}

func (f *Fleet) getState(app *discover.Application) *state {
	s, found := f.evaluator.states.Load(app)
	if !found {
		s, _ = f.evaluator.states.LoadOrStore(app, &state{})
	}
	return s.(*state)
}

// Inspect implements [discover.Inspector].
func (e *Evaluator) Inspect(ctx context.Context, discovered *discover.Fleet, app *discover.Application, crdSource *discover.Fleet) (inspection discover.Inspection) {
	f := e.GetFleet(discovered)
	if app.Entry != nil && f.summarize(app, app.Plans, app.Err).Failed {
		output := f.runPlans(app, app.Plans, app.Err)
		inspection.EntryErr, inspection.IsExternal = output.Err, output.External
	}
	if app.Err != nil || app.Entry == nil && f.usesPrediction() && !f.MayDeclareObjects(app) {
		return inspection
	}
	var resolved *resolvedPlans
	if crdSource == discovered {
		resolved = f.getFinalPlans(ctx, app)
	} else {
		f.getState(app).isSearched = true
		resolved = new(f.resolvePlans(ctx, app, e.GetFleet(crdSource)))
	}
	if inspection.DependsOnCRDs = resolved.askedAPIs; !resolved.summary.HasObjects {
		return inspection
	}
	for _, m := range f.runPlans(app, resolved.plans, resolved.err).Manifests {
		if discover.IsDiscoveryInput(m) {
			m.JSON = bytes.Clone(m.JSON) // The rest of the output need not stay in memory.
			inspection.Objects = append(inspection.Objects, m)
		}
	}
	return inspection
}
