package cli

import "github.com/kubectl-drydock/drydock/lib/fleet"

func newCRDsFlag(r *fleet.Request) Flag {
	return renderingFlags.newFiles("crds", &r.CRDs, "also validate against the CRDs in the file or directory at `PATH`, for kinds whose CRD the fleet does not deploy")
}
