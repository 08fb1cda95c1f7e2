package fleet

import "encoding/json/jsontext"

// CoverageStatus classifies how a diff covers a changed file.
type CoverageStatus string

// The coverage statuses.
const (
	// CoverageUnknown means that something which did not render or expand reads the file, or may read it.
	CoverageUnknown CoverageStatus = "unknown"
	// CoverageRendered means that Applications read the file, and both sides of each are known.
	CoverageRendered CoverageStatus = "rendered"
	// CoverageControlPlane means that the file's objects are in a ControlPlane record.
	CoverageControlPlane CoverageStatus = "control-plane"
	// CoverageUnreached means that the file looks like deployment input, and nothing deploys it.
	CoverageUnreached CoverageStatus = "unreached"
	// CoverageOther is the status of every other file.
	CoverageOther CoverageStatus = "other"
)

// Coverage records the status of one file that differs between the sides.
type Coverage struct {
	File   string         `json:"file"`
	Status CoverageStatus `json:"status"`
	// Applications lists the readers of the file as "namespace/name", sorted.
	Applications []string `json:"applications"`
	// Reason names what failed for an unknown file, or why any other is not deployed.
	Reason string `json:"reason,omitzero"`
}

// ControlPlane contains the objects of one file or entry that configure Argo CD
// or drydock, and that no Application deploys.
type ControlPlane struct {
	Scope
	File    string           `json:"file"`
	Objects []jsontext.Value `json:"objects"`
}

// BaselineComparison contains both sides of an Application as the baseline's
// configuration renders them. It is written where a change edits the
// configuration and the Application records alone would show something else.
type BaselineComparison struct {
	// Old or New is nil if that side has no such Application.
	Old *Application `json:"old,omitzero"`
	New *Application `json:"new,omitzero"`
}

// Kind implements Record.
func (*Coverage) Kind() string { return "Coverage" }

// Kind implements Record.
func (*ControlPlane) Kind() string { return "ControlPlane" }

// Kind implements Record.
func (*BaselineComparison) Kind() string { return "BaselineComparison" }
