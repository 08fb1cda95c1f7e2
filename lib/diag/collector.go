// Package diag turns a fleet stream into findings and verdicts.
package diag

import (
	"cmp"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Collector is a [fleet.Sink] that retains the statuses and diagnostics of a stream and discards its manifests.
type Collector struct {
	// Strict makes warnings errors.
	Strict bool

	header   fleet.Header
	filtered bool
	settings []*fleet.Settings
	events   []*fleet.Event
	objects  []checkedObject
	// standaloneFindings are the Diagnostic records that are not embedded in an Application.
	standaloneFindings []fleet.Diagnostic
}

// checkedObject is an Application, or a failed ApplicationSet or root.
type checkedObject struct {
	fleet.Scope
	kind     string
	id       fleet.Name
	status   fleet.Status
	reason   string
	findings []fleet.Diagnostic
}

// Write implements [fleet.Sink].
func (c *Collector) Write(record fleet.Record) error {
	switch r := record.(type) {
	case *fleet.Header:
		c.header = *r
	case *fleet.End:
		c.filtered = r.Filtered
	case *fleet.Settings:
		if r.Side == fleet.Head {
			c.settings = append(c.settings, r)
		}
	case *fleet.Event:
		c.events = append(c.events, r)
	case *fleet.Diagnostic:
		c.standaloneFindings = append(c.standaloneFindings, *r)
	case *fleet.Application:
		c.addApplication(r)
	case *fleet.ApplicationSet:
		id := fleet.Name{Namespace: r.Namespace, Name: r.Name}
		finding := fleet.CodeOutcomeSetFailed.Newf("ApplicationSet %s: %s", id, r.Error).WithDefaultLocation(cmp.Or(r.Place, r.Origin.Place()))
		c.addFailure(checkedObject{Scope: r.Scope, kind: r.Kind(), id: id, status: fleet.Fail, reason: r.Error}, finding)
	case *fleet.Root:
		finding := fleet.CodeOutcomeRootFailed.Newf("%s", r.Error).WithLocation(r.Path, r.Line)
		status := fleet.Fail
		if r.Optional {
			finding.Severity, status = fleet.Note, fleet.Skipped
		}
		c.addFailure(checkedObject{Scope: r.Scope, kind: r.Kind(), id: fleet.Name{Name: r.Path}, status: status, reason: r.Error}, finding)
	}
	return nil
}

func (c *Collector) addFailure(s checkedObject, finding fleet.Diagnostic) {
	finding.Scope = s.Scope
	s.findings = []fleet.Diagnostic{finding}
	c.objects = append(c.objects, s)
}

func (c *Collector) addApplication(app *fleet.Application) {
	s := checkedObject{Scope: app.Scope, kind: app.Kind(), id: app.ID(), status: app.Status, reason: app.Error}
	switch {
	case app.Status == fleet.Unchanged:
		// Its findings apply to both sides, so the change introduces none.
		s.status, s.reason = fleet.Skipped, "unchanged from the baseline"
		c.objects = append(c.objects, s)
		return
	case app.Status == fleet.Fail:
		s.findings = append(s.findings, fleet.CodeOutcomeFailed.Newf("%s", app.Error))
	case app.Status == fleet.Skipped && !c.header.Listed:
		s.findings = append(s.findings, fleet.CodeOutcomeSkipped.Newf("%s", app.Error))
	}
	s.findings = append(s.findings, app.Diagnostics...)
	for i := range s.findings {
		finding := &s.findings[i]
		finding.Scope, finding.Application = app.Scope, s.id.String()
		*finding = finding.WithDefaultLocation(cmp.Or(app.Place, app.Origin.Place()))
	}
	c.objects = append(c.objects, s)
}
