package diff

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// Options configure [Compare].
type Options struct {
	// Policy is merged with the policy in the old side's settings.
	Policy fleet.Policy
	// Context is the number of unchanged lines around a change.
	Context int
	// Validate, if not nil, returns copies of two records from streams without a baseline, with the Diagnostics and the
	// Updates that a paired stream would have. before may be nil. It is called concurrently.
	Validate func(before, after *fleet.Application) (validatedBefore, validatedAfter *fleet.Application, err error)
	// AllowEmpty accepts a result in which no Application was compared.
	AllowEmpty bool
}

// The values of Policy.FailOn that are not risk classes.
const (
	gateAny       = "any"
	gateRejected  = "rejected"
	gateUnreached = "unreached"
)

// ListGates returns the valid values of Policy.FailOn.
func ListGates() (gates []string) {
	for _, class := range risk.ListClasses() {
		gates = append(gates, string(class))
	}
	return append(gates, gateRejected, gateAny, gateUnreached)
}

func checkGates(policy fleet.Policy) error {
	for _, gate := range policy.FailOn {
		if !slices.Contains(ListGates(), gate) {
			return fmt.Errorf("cannot fail on %q: choose from %s", gate, strings.Join(ListGates(), ", "))
		}
	}
	return nil
}

type comparer struct {
	Options
	filter ignore.Filter
	// isPaired is set if both sides come from one stream.
	isPaired bool
}

// Compare diffs two streams or, if before is nil, the two sides of the paired stream after.
func Compare(before, after fleet.Source, options Options) (*Result, error) {
	if err := checkGates(options.Policy); err != nil {
		return nil, err
	}
	c, result := &comparer{Options: options, isPaired: before == nil}, &Result{}
	var (
		apps    []*Application
		mu      sync.Mutex
		workers errgroup.Group
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	overview, err := pair.Walk(before, after, func(p pair.Pair) error {
		if p.State != pair.NotChecked && !p.UsesBaselineConfiguration {
			result.Compared++
		}
		if p.State == pair.Unchanged || p.State == pair.Rendered && areIdentical(p.Old, p.New) && (!c.isPaired || len(listNewErrors(p.Old, p.New)) == 0) {
			return nil
		}
		workers.Go(func() error {
			app, err := c.compareApplication(p)
			if err != nil {
				return fmt.Errorf("reading the Application %s: %w", app.QualifiedName(), err)
			}
			mu.Lock()
			defer mu.Unlock()
			apps = append(apps, app)
			return nil
		})
		return nil
	})
	if err := cmp.Or(err, workers.Wait()); err != nil {
		return nil, err
	}

	slices.SortFunc(apps, compareApplications)
	if len(overview.Environments) > 1 {
		result.Environments = overview.Environments
	}
	assignLabels(apps, result.Environments != nil)
	if err := c.linkMoves(slices.DeleteFunc(slices.Clone(apps), func(app *Application) bool { return app.UsesBaselineConfiguration })); err != nil {
		return nil, err
	}
	if result.ControlPlane, err = c.compareControlPlane(overview); err != nil {
		return nil, fmt.Errorf("reading the control plane: %w", err)
	}
	c.predictOutcomes(apps, result.ControlPlane, overview)
	result.Rejected = collectRejections(apps, overview)
	result.addOverview(overview)
	result.isEmpty = result.Compared+len(result.Failures) == 0 && !options.AllowEmpty
	for _, app := range apps {
		result.addApplication(app)
	}
	result.Diagnostics = slices.Concat(result.Diagnostics, collectRuleFindings(apps), reportLimitations(apps), reportUnvalidatedUpdates(apps))
	result.finalize()

	policy := options.Policy
	for _, settings := range overview.Old {
		policy = policy.Merge(settings.Policy)
	}
	result.evaluateGates(policy)
	return result, checkGates(policy)
}

func compareApplications(a, b *Application) int {
	if order := cmp.Or(cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)); order != 0 {
		return order
	}
	return cmp.Compare(fmt.Sprint(a.UsesBaselineConfiguration, a.Destination, a.Origin, a.Change), fmt.Sprint(b.UsesBaselineConfiguration, b.Destination, b.Origin, b.Change))
}

// assignLabels sets a unique Label on each of the sorted apps, adding the destination and origin where names collide.
func assignLabels(apps []*Application, environments bool) {
	for _, app := range apps {
		if app.Label = app.QualifiedName(); environments && app.Environment != "" {
			app.Label += " [" + app.Environment + "]"
		}
		if app.UsesBaselineConfiguration {
			app.Label += " with the baseline's configuration"
		}
	}
	for _, detail := range []func(*Application) string{
		func(app *Application) string { return " on " + risk.FormatDestination(app.Destination) },
		func(app *Application) string {
			return " from " + cmp.Or(app.Origin.File, app.Origin.Entry, app.Origin.Parent.String())
		},
	} {
		labelCounts := map[string]int{}
		for _, app := range apps {
			labelCounts[app.Label]++
		}
		for _, app := range apps {
			if labelCounts[app.Label] > 1 {
				app.Label += detail(app)
			}
		}
	}
	for _, app := range apps {
		app.Label = object.SanitizeLine(app.Label)
	}
}

func (r *Result) addOverview(o *pair.Overview) {
	r.Old, r.New, r.Diagnostics, r.Hints = pair.GetRevision(o.Old), pair.GetRevision(o.New), o.Diagnostics, map[string]string{}
	for _, p := range o.Problems {
		switch p.Error = object.HideDigests(p.Error, ""); p.State {
		case pair.Failed:
			r.Failures = append(r.Failures, p)
		case pair.Unknown:
			r.Unknowns = append(r.Unknowns, p)
		default:
			r.NotChecked = append(r.NotChecked, p)
		}
	}
	r.Coverage = o.Coverage
	for _, u := range o.Unreached {
		if r.Unreached = append(r.Unreached, u.File); u.Hint != "" {
			r.Hints[u.File] = u.Hint
		}
	}
}

func (r *Result) addApplication(app *Application) {
	for _, found := range app.risks {
		r.Risks = append(r.Risks, Risk{app.Environment, app.QualifiedName(), found, app.Label})
	}
	problem := pair.Problem{Environment: app.Environment, Kind: "Application", Name: app.QualifiedName(), File: app.Origin.File, Line: app.Origin.Line}
	if problem.Error = app.uncheckedReason; problem.Error != "" {
		r.NotChecked = append(r.NotChecked, problem)
	}
	if problem.Error = app.unknownReason; problem.Error != "" {
		r.Unknowns = append(r.Unknowns, problem)
	}
	switch {
	case app.Change != "":
		r.Applications = append(r.Applications, app)
	case len(app.Hidden)+len(app.Reasons)+len(app.NewErrors) > 0:
		r.Unaffected = append(r.Unaffected, app)
	}
}

// collectRuleFindings returns the distinct findings from applying ignore rules to apps.
func collectRuleFindings(apps []*Application) (findings []fleet.Diagnostic) {
	seen := map[fleet.Diagnostic]bool{}
	for _, app := range apps {
		for _, finding := range app.findings {
			if !seen[finding] {
				seen[finding], findings = true, append(findings, finding)
			}
		}
	}
	return findings
}

// removeExplainedUnknowns removes each unknown file that a failed Application reads, because that Application's error is more specific.
func (r *Result) removeExplainedUnknowns() {
	failed, explained := map[string]bool{}, map[string]bool{}
	for _, app := range r.Applications {
		failed[app.QualifiedName()] = failed[app.QualifiedName()] || app.Change == Failed || app.unknownReason != ""
	}
	for _, file := range r.Coverage {
		explained[file.File] = slices.ContainsFunc(file.Applications, func(name string) bool { return failed[name] })
	}
	r.Unknowns = slices.DeleteFunc(r.Unknowns, func(p pair.Problem) bool { return p.Kind == pair.KindFile && explained[p.Name] })
}

func (r *Result) finalize() {
	r.removeExplainedUnknowns()
	classes, fates := risk.ListClasses(), []risk.DeletionOutcome{risk.Pruned, risk.Recreated, risk.Pending, risk.Orphaned}
	slices.SortStableFunc(r.Risks, func(a, b Risk) int {
		return cmp.Or(slices.Index(classes, a.Class)-slices.Index(classes, b.Class), slices.Index(fates, a.Fate)-slices.Index(fates, b.Fate))
	})
	for _, app := range slices.Concat(r.Applications, r.Unaffected) {
		r.Diagnostics = append(r.Diagnostics, app.Diagnostics...)
	}
	for i := range r.Diagnostics {
		r.Diagnostics[i].Message = object.HideDigests(r.Diagnostics[i].Message, "")
	}
}

func (r *Result) evaluateGates(policy fleet.Policy) {
	for _, gate := range ListGates() {
		isTriggered := gate == gateUnreached && len(r.Unreached) > 0 || (gate == gateRejected || gate == gateAny) && len(r.Rejected) > 0 ||
			slices.ContainsFunc(r.Risks, func(found Risk) bool { return gate == gateAny || gate == string(found.Class) })
		if isTriggered && slices.Contains(policy.FailOn, gate) {
			r.Gates = append(r.Gates, gate)
		}
	}
}
