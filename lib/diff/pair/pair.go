// Package pair matches the Applications of the two sides of a change and classifies each pair. It retains a
// record only until its counterpart is read, and the pairs do not depend on the order of the records.
package pair

import (
	"cmp"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// State classifies the change to an Application.
type State int

// The states.
const (
	// Unchanged means that the renderer found equal inputs. Old and New are the same record, without manifests.
	Unchanged State = iota
	// Rendered has manifests on both sides, which may differ.
	Rendered
	// Added has no Old, and Removed no New. A removed Application may not have rendered.
	Added
	Removed
	// Failed does not render on the new side, or is unknown there because what declares it failed.
	Failed
	// Fixed renders now, and was failing or unknown on the old side.
	Fixed
	// NotChecked was skipped, or fails on both sides with equal inputs.
	NotChecked
	// Unknown renders now, and failed on the old side for a reason outside the repository.
	Unknown
)

// Pair is one Application on both sides. Old or New is nil if that side has no record.
type Pair struct {
	Old, New *fleet.Application
	State    State
	// Reason explains Failed, Fixed, NotChecked and Unknown.
	Reason string
	// Baseline contains the old side's settings, or is nil if they have not been read yet.
	Baseline *fleet.Settings
	// UsesBaselineConfiguration is set for the pair of a [fleet.BaselineComparison].
	UsesBaselineConfiguration bool
}

// Latest returns the new record, or the old one where there is no other.
func (p Pair) Latest() *fleet.Application { return cmp.Or(p.New, p.Old) }

// KindFile is the kind of a Problem about a changed file.
const KindFile = "File"

// Problem is an Application, an ApplicationSet, a root or a changed file whose effect is not known.
type Problem struct {
	Environment string `json:"environment,omitzero"`
	// Name is a qualified name, or the path of a "Root" or a "File".
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	File  string `json:"file,omitzero"`
	Line  int    `json:"line,omitzero"`
	Error string `json:"error"`
	// State is Failed, NotChecked or Unknown.
	State State `json:"-"`
}

// Overview contains the data of the streams other than their Applications.
type Overview struct {
	// Old and New contain each side's settings, in the order of their environments.
	Old, New []*fleet.Settings
	// Environments names those of both sides, sorted.
	Environments []string
	Problems     []Problem
	Unreached    []fleet.Unreached
	Coverage     []fleet.Coverage
	// OldControlPlane and NewControlPlane are nil unless both sides have such records.
	OldControlPlane, NewControlPlane []*fleet.ControlPlane
	// Diagnostics are the new side's findings about the fleet, and those of the pairing.
	Diagnostics []fleet.Diagnostic
	// OldDiagnostics are the old side's findings about the fleet, with the new side's environment names.
	OldDiagnostics []fleet.Diagnostic
}

// classify returns the state of an Application that has a record on both sides.
func classify(before, after *fleet.Application) Pair {
	p := Pair{Old: before, New: after, State: Rendered}
	switch {
	case after.Status == fleet.Skipped:
		p.State, p.Reason = NotChecked, after.Error
	case after.Status == fleet.Fail:
		p.State, p.Reason = Failed, after.Error
		if before.Status == fleet.Fail && haveEqualInputs(before.Inputs, after.Inputs) {
			p.State = NotChecked
		}
	case before.External:
		p.State, p.Reason = Unknown, DescribeUnknownBaseline(before.Error)
	case before.Status != fleet.Pass:
		p.State, p.Reason = Fixed, before.Error
	}
	return p
}

// classifyComparison returns the state of an Application under the baseline's configuration.
func classifyComparison(c *fleet.BaselineComparison) Pair {
	p := Pair{Old: c.Old, New: c.New, State: Added}
	switch {
	case c.New == nil:
		p.State = Removed
	case c.Old != nil:
		p = classify(c.Old, c.New)
	case c.New.Status == fleet.Fail:
		p.State, p.Reason = Failed, c.New.Error
	}
	p.UsesBaselineConfiguration = true
	return p
}

func haveEqualInputs(a, b string) bool { return a != "" && a == b }
