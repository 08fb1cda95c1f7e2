package check

import (
	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// UsesLocalSettings reports whether the projects and settings of f apply to app. It is false for a Wardn App.
func UsesLocalSettings(f *evaluate.Fleet, app *discover.Application) bool {
	return !app.IsWardn() && !f.IsOnRemoteCluster(app.Parent)
}
