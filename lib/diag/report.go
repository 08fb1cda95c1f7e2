package diag

import (
	"cmp"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Report contains the findings and results for the new side of a stream.
type Report struct {
	// Findings are sorted with the most severe first.
	Findings []Finding
	// Results has one element for each Application, then for each failed ApplicationSet or root, then for the fleet
	// if it has errors that belong to none of those.
	Results []Result
	// Preexisting counts the findings that were omitted because the baseline has them too.
	Preexisting int

	Header fleet.Header
	// Filtered is set if a filter removed Applications from the stream.
	Filtered bool
	Settings []*fleet.Settings
	Events   []*fleet.Event
}

// Finding is a diagnostic and the remedy for its code.
type Finding struct {
	fleet.Diagnostic
	Remedy string `json:"remedy,omitzero"`
}

// Result is the status of one Application, ApplicationSet or root. A root's name is its path.
type Result struct {
	Environment string       `json:"environment,omitzero"`
	Kind        string       `json:"kind"`
	Namespace   string       `json:"namespace"`
	Name        string       `json:"name"`
	Status      fleet.Status `json:"status"`
	Reasons     []string     `json:"reasons,omitempty"`
}

// Report returns every finding of the new side.
func (c *Collector) Report() *Report {
	return c.buildReport(nil)
}

// ReportIntroduced returns the findings of the new side that the baseline does not have. Without a baseline, it returns all of them.
func (c *Collector) ReportIntroduced() *Report {
	baseline := map[fleet.Diagnostic]int{}
	countBaseline := func(findings []fleet.Diagnostic) {
		for _, finding := range findings {
			if finding.Side == fleet.Base {
				baseline[toComparisonKey(finding)]++
			}
		}
	}
	countBaseline(c.standaloneFindings)
	for _, s := range c.objects {
		countBaseline(s.findings)
	}
	return c.buildReport(baseline)
}

// toComparisonKey clears the fields of d that change when lines are inserted above it or its Application moves to another file.
func toComparisonKey(d fleet.Diagnostic) fleet.Diagnostic {
	d.Side, d.Line = fleet.Head, 0
	if d.Application != "" {
		d.File = ""
	}
	return d
}

// buildReport builds the report, omitting each finding as many times as it occurs in baselineCounts.
func (c *Collector) buildReport(baselineCounts map[fleet.Diagnostic]int) *Report {
	r := &Report{Header: c.header, Filtered: c.filtered, Settings: c.settings, Events: c.events}
	// addFindings adds the findings that are not in the baseline to the report, and returns the errors among them.
	addFindings := func(findings ...fleet.Diagnostic) (errs []fleet.Diagnostic) {
		for _, d := range findings {
			if d.Side != fleet.Head {
				continue
			}
			if key := toComparisonKey(d); baselineCounts[key] > 0 {
				baselineCounts[key]--
				r.Preexisting++
				continue
			}
			if c.Strict && d.Severity == fleet.Warning {
				d.Severity = fleet.Error
			}
			info, _ := d.Code.Info()
			r.Findings = append(r.Findings, Finding{d, info.Remedy})
			if d.Severity == fleet.Error {
				errs = append(errs, d)
			}
		}
		return errs
	}

	type application struct{ environment, name string }
	standalone, standaloneErrors, hasResult := addFindings(c.standaloneFindings...), map[application][]fleet.Diagnostic{}, map[application]bool{}
	for _, d := range standalone {
		key := application{d.Environment, d.Application}
		standaloneErrors[key] = append(standaloneErrors[key], d)
	}
	var otherResults []Result
	for _, s := range c.objects {
		switch {
		case s.Side != fleet.Head:
		case s.kind == "Application":
			key := application{s.Environment, s.id.String()}
			hasResult[key] = true
			r.Results = append(r.Results, s.buildResult(append(addFindings(s.findings...), standaloneErrors[key]...)))
		default:
			otherResults = append(otherResults, s.buildResult(addFindings(s.findings...)))
		}
	}
	// The remaining errors belong to no Application of the stream.
	var fleetErrors []fleet.Diagnostic
	for _, d := range standalone {
		if !hasResult[application{d.Environment, d.Application}] {
			fleetErrors = append(fleetErrors, d)
		}
	}
	if len(fleetErrors) > 0 {
		otherResults = append(otherResults, checkedObject{kind: "Fleet"}.buildResult(fleetErrors))
	}
	r.Results = append(r.Results, otherResults...)

	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(getSeverityRank(a.Severity), getSeverityRank(b.Severity)), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Environment, b.Environment),
			cmp.Compare(a.Application, b.Application), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return r
}

func getSeverityRank(s fleet.Severity) int {
	return slices.Index([]fleet.Severity{fleet.Error, fleet.Warning, fleet.Note}, s)
}

func (s checkedObject) buildResult(errs []fleet.Diagnostic) Result {
	result := Result{Environment: s.Environment, Kind: s.kind, Namespace: s.id.Namespace, Name: s.id.Name, Status: s.status}
	switch {
	case len(errs) > 0:
		result.Status = fleet.Fail
		for _, d := range errs {
			if isFailure(d.Code) {
				result.Reasons = append(result.Reasons, s.reason)
			} else {
				result.Reasons = append(result.Reasons, string(d.Code)+": "+d.Message)
			}
		}
	case s.status == fleet.Fail:
		result.Status, result.Reasons = fleet.Skipped, []string{"fails on the baseline too: " + s.reason}
	case s.status == fleet.Skipped:
		result.Reasons = []string{s.reason}
	}
	return result
}

func isFailure(code fleet.Code) bool {
	return code == fleet.CodeOutcomeFailed || code == fleet.CodeOutcomeSetFailed || code == fleet.CodeOutcomeRootFailed
}

// Count returns the number of findings with a severity.
func (r *Report) Count(severity fleet.Severity) (n int) {
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

// CountApplications returns the number of Applications in Results.
func (r *Report) CountApplications() (n int) {
	for _, result := range r.Results {
		if result.Kind == "Application" {
			n++
		}
	}
	return n
}

// Incomplete reports whether part of the fleet failed or, if strict, whether there is any error.
func (r *Report) Incomplete(strict bool) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == fleet.Error && (strict || isFailure(f.Code)) })
}

// ResultCounts contains the number of results with each status.
type ResultCounts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// CountResults counts Results by status.
func (r *Report) CountResults() (t ResultCounts) {
	for _, result := range r.Results {
		switch result.Status {
		case fleet.Pass:
			t.Passed++
		case fleet.Fail:
			t.Failed++
		default:
			t.Skipped++
		}
	}
	return t
}
