package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// limitation is a reason why an edit may produce no difference: the template depends on an unavailable API or on
// the clock, or the file is stored in Git LFS.
type limitation struct {
	code    fleet.Code
	message string
}

// findLimitations returns the limitations that after reports, or nil if its inputs equal those of before.
func findLimitations(before, after *fleet.Application) []limitation {
	if before.Inputs == after.Inputs {
		return nil
	}
	var limitations []limitation
	for _, d := range after.Diagnostics {
		if d.Code == fleet.CodeUnknownAPI || d.Code == fleet.CodeLFSPointer || d.Code == fleet.CodeClock {
			limitations = append(limitations, limitation{d.Code, d.Message})
		}
	}
	return limitations
}

// limitations returns one finding for each distinct limitation, naming the affected Applications.
func reportLimitations(apps []*Application) []fleet.Diagnostic {
	const maxNames = 3
	labels := map[limitation][]string{}
	for _, app := range apps {
		for _, limit := range app.limitations {
			labels[limit] = append(labels[limit], app.Label)
		}
	}
	var findings []fleet.Diagnostic
	for _, limit := range slices.SortedFunc(maps.Keys(labels), func(a, b limitation) int { return cmp.Compare(a.message, b.message) }) {
		finding := limit.code.Newf("%s: %s", textutil.JoinTruncated(labels[limit], maxNames), limit.message)
		if limit.code == fleet.CodeUnknownAPI {
			finding.Message += " (see --api-versions)"
		}
		findings = append(findings, finding)
	}
	return findings
}
