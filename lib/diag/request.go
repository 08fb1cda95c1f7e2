package diag

import "github.com/kubectl-drydock/drydock/lib/fleet"

// PrepareRequest configures request for a report. If request.Checks is empty, it enables all checks or, with
// request.List, those that need no manifests.
func PrepareRequest(request *fleet.Request) {
	// A change to a project or a CRD can invalidate an Application whose own inputs are unchanged.
	request.RenderUnchanged = true
	switch {
	case len(request.Checks) > 0:
	case request.List:
		request.Checks = []fleet.Check{fleet.CheckProjects, fleet.CheckHealth}
	default:
		request.Checks = fleet.AllChecks()
	}
}
