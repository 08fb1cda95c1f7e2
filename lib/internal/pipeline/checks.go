package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/fleetcheck"
	"github.com/kubectl-drydock/drydock/lib/internal/check/health"
	"github.com/kubectl-drydock/drydock/lib/internal/check/project"
	"github.com/kubectl-drydock/drydock/lib/internal/check/runtimeonly"
	"github.com/kubectl-drydock/drydock/lib/internal/check/schema"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// checks are the optional checks of one run. They are called concurrently.
type checks struct {
	applicationChecks []applicationCheck
	fleetChecks       []fleetCheck
	// wardnChecks replace applicationChecks for a Wardn App.
	wardnChecks []applicationCheck
	validator   *schema.Validator
	// validatesUpdates is set for a paired stream, and validatesChanges if it also omits [fleet.CheckSchema].
	validatesUpdates, validatesChanges bool
	// err is the error from reading [fleet.Request.CRDs].
	err error
}

// applicationCheck is called for each Application that is written, rendered or not.
type applicationCheck func(context.Context, check.Subject) []fleet.Diagnostic

// fleetCheck is called once for each side of each environment. It gets any
// Application's manifests from subject, and names the Application in a finding about one.
type fleetCheck func(ctx context.Context, f *evaluate.Fleet, subject func(*discover.Application) check.Subject) []fleet.Diagnostic

func newChecks(r *run) checks {
	crds, err := schema.ReadCRDs(r.request.CRDs)
	c := checks{validator: schema.NewValidator(crds), err: err}
	c.validatesUpdates = r.trees.Base != nil && !r.request.BaselineOnly && !r.request.List
	c.validatesChanges = c.validatesUpdates && !slices.Contains(r.request.Checks, fleet.CheckSchema)
	for _, name := range fleet.AllChecks() {
		if !slices.Contains(r.request.Checks, name) {
			continue
		}
		switch name {
		case fleet.CheckProjects:
			projects := &project.Checker{}
			c.applicationChecks = append(c.applicationChecks, projects.CheckApplication)
			c.fleetChecks = append(c.fleetChecks, projects.CheckFleet, runtimeonly.CheckFleet)
		case fleet.CheckHealth:
			scripts := &health.Checker{Execute: r.runHealth}
			c.applicationChecks = append(c.applicationChecks, scripts.CheckApplication)
			c.fleetChecks = append(c.fleetChecks, scripts.CheckFleet)
		case fleet.CheckSchema:
			c.applicationChecks = append(c.applicationChecks, c.validator.CheckApplication, syncoptions.CheckApplication)
			c.fleetChecks = append(c.fleetChecks, c.validator.CheckFleet)
			c.wardnChecks = append(c.wardnChecks, c.validator.CheckApplication)
		case fleet.CheckFleet:
			inventory := fleetcheck.NewInventoryIndex()
			c.applicationChecks = append(c.applicationChecks, fleetcheck.CheckDeterminism, fleetcheck.CheckRefreshPaths, inventory.RecordApplication)
			c.fleetChecks = append(c.fleetChecks, inventory.CheckFleet)
		}
	}
	return c
}

// checkedRecord is a record and the input of its checks.
type checkedRecord struct {
	record  *fleet.Application
	subject check.Subject
}

// checkApplication adds the findings about one Application to its record.
func (r *recorder) checkApplication(ctx context.Context, c checkedRecord) {
	if c.subject.Entry != nil {
		return
	}
	own := r.checks.applicationChecks
	if c.subject.IsWardn() {
		own = r.checks.wardnChecks
	}
	for _, run := range own {
		c.record.Diagnostics = append(c.record.Diagnostics, run(ctx, c.subject)...)
	}
}

// validateChange validates the head of a pair as a change of its base. records are the pair's, the base first.
func (r *recorder) validateChange(ctx context.Context, records []checkedRecord) {
	if !r.checks.validatesUpdates || len(records) == 0 {
		return
	}
	base, head := records[0], records[len(records)-1]
	if head.record.Side != fleet.Head || !head.subject.IsRendered || head.subject.Entry != nil {
		return
	}
	var before *schema.Target
	after := r.checks.validator.NewTarget(ctx, head.subject)
	if base.record.Side == fleet.Base && base.subject.IsRendered {
		before = r.checks.validator.NewTarget(ctx, base.subject)
		head.record.Updates = schema.ValidateUpdates(before, after)
	}
	if !r.checks.validatesChanges {
		return
	}
	oldErrors, newErrors := r.checks.validator.ValidateChanges(ctx, before, after)
	if base.record.Side == fleet.Base {
		base.record.Diagnostics = slices.Concat(base.record.Diagnostics, oldErrors, r.checks.validator.ListDeclarationErrors(ctx, base.subject))
	}
	head.record.Diagnostics = slices.Concat(head.record.Diagnostics, newErrors, r.checks.validator.ListDeclarationErrors(ctx, head.subject))
}

// checkFleet returns the findings of the fleet checks. A finding about an Application is written with that Application's shard, and
// any other with the first shard.
func (s *streamWriter) checkFleet(ctx context.Context, f *evaluate.Fleet) []fleet.Diagnostic {
	subject := func(app *discover.Application) check.Subject {
		if s.request.List {
			return check.NewSubject(f, app, nil, false)
		}
		manifests, _, err := f.GetManifests(ctx, app)
		return check.NewSubject(f, app, manifests, err == nil)
	}
	var findings []fleet.Diagnostic
	for _, found := range parallel.Map(s.checks.fleetChecks, func(run fleetCheck) []fleet.Diagnostic { return run(ctx, f, subject) }) {
		for _, d := range found {
			app, written := s.written[writtenApplication{f, d.Application}]
			if written {
				d = d.WithDefaultLocation(f.LocateApplication(app))
			}
			if written || d.Application == "" && s.request.Shard.Index <= 1 {
				findings = append(findings, d)
			}
		}
	}
	return findings
}

type writtenApplication struct {
	fleet *evaluate.Fleet
	name  string
}

// recordWritten indexes the Applications of pairs, if a fleet check needs them. It fails the stream if the checks cannot run.
func (s *streamWriter) recordWritten(pairs []*applicationPair) {
	s.err = cmp.Or(s.err, s.checks.err)
	if len(s.checks.fleetChecks) == 0 {
		return
	}
	s.written = map[writtenApplication]*discover.Application{}
	for _, u := range pairs {
		for _, h := range u.listSides() {
			for _, app := range h.apps {
				s.written[writtenApplication{h.fleet, app.String()}] = app
			}
		}
	}
}
