// Package diff compares two fleets and reports the changes to each Application.
package diff

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diff/hunk"
	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/diff/risk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Change is what happens to an Application or a resource.
type Change string

// The changes. Only an Application can be Failed, Fixed or Unknown.
const (
	Added    Change = "added"
	Removed  Change = "removed"
	Modified Change = "modified"
	Failed   Change = "failed"
	Fixed    Change = "fixed"
	// Unknown has an old side that failed for a reason outside the repository.
	Unknown Change = "unknown"
)

// Result is the difference between two fleets. It contains no digest of a masked value.
type Result struct {
	// Rejected lists the errors that the new side has and the old side does not.
	Rejected []Rejection   `json:"rejected"`
	Old      pair.Revision `json:"old"`
	New      pair.Revision `json:"new"`
	// Compared counts the Applications that were compared, whether or not they changed.
	Compared int `json:"compared"`
	// Environments lists every environment if there is more than one.
	Environments []string       `json:"environments,omitempty"`
	Risks        []Risk         `json:"risks"`
	Applications []*Application `json:"applications"`
	// ControlPlane has an element for each file whose undeployed projects, ApplicationSets, settings or configuration changed. Its Name is the file.
	ControlPlane []*Application `json:"controlPlane,omitempty"`
	// Unaffected lists the Applications without a visible change that have hidden changes or Reasons.
	Unaffected []*Application `json:"unaffected,omitempty"`
	// Failures are the ApplicationSets and roots that fail on the new side.
	Failures   []pair.Problem `json:"failures,omitempty"`
	NotChecked []pair.Problem `json:"notChecked,omitempty"`
	// Unknowns are the changed files, and the old sides, whose effect could not be determined.
	Unknowns []pair.Problem `json:"unknown,omitempty"`
	// Coverage has the status of every changed file. It is empty for two streams without a baseline.
	Coverage []fleet.Coverage `json:"coverage"`
	// Unreached lists the changed files that no Application reads, and Hints says how to preview some of them.
	Unreached   []string           `json:"unreached"`
	Hints       map[string]string  `json:"unreachedHints,omitempty"`
	Diagnostics []fleet.Diagnostic `json:"diagnostics"`
	// Gates lists the entries of the policy's FailOn that the change triggers.
	Gates []string `json:"failedGates,omitempty"`

	// isEmpty is set if no Application was compared, and the options do not allow that.
	isEmpty bool
}

// Risk is a risk and the Application that it belongs to.
type Risk struct {
	Environment string `json:"environment,omitzero"`
	// Application is "namespace/name".
	Application string `json:"application"`
	risk.Risk
	// Label is the Label of the Application.
	Label string `json:"-"`
}

// Application describes the changes to one Application.
type Application struct {
	Environment string `json:"environment,omitzero"`
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
	// Label is a display name that is unique within the result.
	Label       string            `json:"-"`
	Change      Change            `json:"change,omitzero"`
	Destination fleet.Destination `json:"destination,omitzero"`
	Origin      fleet.Origin      `json:"origin,omitzero"`
	// UsesBaselineConfiguration is set if both sides were rendered with the baseline's .drydock.yaml and fixtures, which the change edits.
	UsesBaselineConfiguration bool `json:"baselineConfiguration,omitzero"`
	// Server is set if the cluster that Destination names has another URL.
	Server *ServerChange `json:"server,omitzero"`
	// Error is why it Failed, or why its old side failed.
	Error string `json:"error,omitzero"`
	// RenamedFrom and RenamedTo join an added Application and a removed one.
	RenamedFrom string   `json:"renamedFrom,omitzero"`
	RenamedTo   string   `json:"renamedTo,omitzero"`
	Reasons     []string `json:"reasons,omitempty"`
	// Spec is the change to the Application resource itself.
	Spec      *Resource   `json:"spec,omitzero"`
	Resources []*Resource `json:"resources"`
	// Restarts lists the workloads whose pods are replaced.
	Restarts    []fleet.Resource   `json:"restarts,omitempty"`
	Hidden      []Hidden           `json:"hidden,omitempty"`
	Diagnostics []fleet.Diagnostic `json:"diagnostics,omitempty"`
	// NewErrors lists the Diagnostics that are in Result.Rejected.
	NewErrors []fleet.Diagnostic `json:"-"`

	risks []risk.Risk
	sync  syncInput
	// object is the latest Application resource.
	object jsontext.Value
	// uncheckedReason is why its manifests could not be compared.
	uncheckedReason string
	// unknownReason is set if its old side failed for a reason outside the repository.
	unknownReason string
	limitations   []limitation
	// findings come from applying ignore rules, and are reported once for the whole diff.
	findings []fleet.Diagnostic
	policy   fleet.Policy
	// deploymentKey identifies the sources and destination of an added or removed Application.
	deploymentKey string
	// wardnKind is the kind of its resource, where that is one of Wardn's.
	wardnKind string
}

// ServerChange is the URL of a cluster before and after the change.
type ServerChange struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// ID returns the identity of the Application resource.
func (a *Application) ID() fleet.Resource {
	if a.wardnKind != "" {
		return fleet.Resource{Group: fleet.WardnGroup, Kind: a.wardnKind, Namespace: a.Namespace, Name: a.Name}
	}
	return fleet.Resource{Group: "argoproj.io", Kind: "Application", Namespace: a.Namespace, Name: a.Name}
}

// QualifiedName returns "namespace/name".
func (a *Application) QualifiedName() string {
	return fleet.Name{Namespace: a.Namespace, Name: a.Name}.String()
}

// Resource describes the change to one resource.
type Resource struct {
	fleet.Resource
	Change Change `json:"change"`
	// Outcome is what Argo CD does to the live resource. It is empty in Result.ControlPlane.
	Outcome outcome.Outcome `json:"outcome,omitzero"`
	// OutcomeReason is the cause of Outcome. For an updated Application, it names the changes that are not applied.
	OutcomeReason string `json:"outcomeReason,omitzero"`
	// Hook lists the phases in which a hook runs.
	Hook string `json:"hook,omitzero"`
	// RenamedFrom is the old name of a ConfigMap or Secret whose name contains a hash of its content.
	RenamedFrom string `json:"renamedFrom,omitzero"`
	// MovedFrom and MovedTo name the other Application of a resource that moves between Applications.
	MovedFrom string `json:"movedFrom,omitzero"`
	MovedTo   string `json:"movedTo,omitzero"`
	// Keys lists a Secret's changed keys.
	Keys []string `json:"keys,omitempty"`
	Diff string   `json:"diff"`
	// Patch is the diff that reports display. It equals Diff, except that an added resource with a Predecessor is compared with that.
	Patch hunk.Patch `json:"-"`
	// Predecessor is the removed resource that this added one replaces. Superseded is set on the removed resource.
	Predecessor *Resource `json:"-"`
	Superseded  bool      `json:"-"`

	// change is nil for an Application's Spec and in Result.ControlPlane.
	change *syncChange
	// manifest is kept for an added or removed resource, until moves are known.
	manifest jsontext.Value
}

// Hidden is a change that a rule or a filter keeps out of the diff.
type Hidden struct {
	fleet.Resource
	// Fields lists the hidden fields. Without any, the whole resource is hidden for Reason.
	Fields []string `json:"fields,omitempty"`
	Reason string   `json:"reason,omitzero"`
}

// Differs reports whether any Application, or the control plane, changes.
func (r *Result) Differs() bool { return len(r.Applications)+len(r.ControlPlane) > 0 }

// IsUnknown reports whether the result is incomplete for a reason other than a failed Application.
func (r *Result) IsUnknown() bool { return len(r.Failures)+len(r.Unknowns) > 0 || r.isEmpty }

// Incomplete returns the reasons why the result is incomplete. If strict is set, they include NotChecked and warnings.
func (r *Result) Incomplete(strict bool) (causes []string) {
	for _, app := range r.Applications {
		if app.Change == Failed {
			causes = append(causes, fmt.Sprintf("Application %s: %s", app.Label, app.Error))
		}
	}
	if r.isEmpty {
		causes = append(causes, "no Application could be compared; if that is expected, pass --allow-empty")
	}
	problems := slices.Concat(r.Failures, r.Unknowns)
	if strict {
		problems = slices.Concat(problems, r.NotChecked)
	}
	for _, p := range problems {
		causes = append(causes, fmt.Sprintf("%s %s: %s", p.Kind, p.Name, p.Error))
	}
	for _, d := range r.Diagnostics {
		if strict && d.Severity != fleet.Note {
			causes = append(causes, fmt.Sprintf("%s: %s", d.Code, d.Message))
		}
	}
	return causes
}
