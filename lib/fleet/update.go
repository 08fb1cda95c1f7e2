package fleet

import "slices"

// RejectedUpdate is an update of one resource that the API server would reject, although it would accept the new object as a create.
type RejectedUpdate struct {
	Resource Resource `json:"resource"`
	// Fields are the paths that cannot change in this way, sorted.
	Fields []string `json:"fields"`
}

// UpdateValidation is the result of validating an Application's manifests as updates of its old ones.
type UpdateValidation struct {
	Rejected []RejectedUpdate `json:"rejected,omitempty"`
}

// Change is one Application in two streams without a baseline. Old is nil if it is added.
type Change struct {
	Old *Application `json:"old,omitzero"`
	New *Application `json:"new"`
	// KubeVersion is the version of the destination cluster, or empty for the default.
	KubeVersion string `json:"kubeVersion,omitzero"`
}

// ChangeValidation is the result of validating a Change.
type ChangeValidation struct {
	OldErrors []Diagnostic      `json:"oldErrors,omitempty"`
	NewErrors []Diagnostic      `json:"newErrors,omitempty"`
	Updates   *UpdateValidation `json:"updates,omitzero"`
}

// Annotate returns copies of the records of change, with the Diagnostics and the Updates of v.
func (v ChangeValidation) Annotate(change Change) (before, after *Application) {
	if change.Old != nil {
		before = addDiagnostics(*change.Old, v.OldErrors)
	}
	after = addDiagnostics(*change.New, v.NewErrors)
	after.Updates = v.Updates
	return before, after
}

// addDiagnostics returns app with the elements of diagnostics that it does not have yet.
func addDiagnostics(app Application, diagnostics []Diagnostic) *Application {
	app.Diagnostics = slices.Clone(app.Diagnostics)
	for _, d := range diagnostics {
		if !slices.ContainsFunc(app.Diagnostics, func(other Diagnostic) bool { return other.Code == d.Code && other.Message == d.Message }) {
			d.Scope, d.Application = app.Scope, Name{app.Namespace, app.Name}.String()
			app.Diagnostics = append(app.Diagnostics, d.WithDefaultLocation(app.Origin.Place()))
		}
	}
	return &app
}
