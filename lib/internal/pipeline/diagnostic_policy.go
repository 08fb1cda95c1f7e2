package pipeline

import (
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
)

// diagnosticPolicy decides which findings are reported, and how severely.
type diagnosticPolicy struct {
	config.Diagnostics
	strict bool
}

// apply returns findings without duplicates and ignored codes, and with raised severities.
func (p diagnosticPolicy) apply(findings []fleet.Diagnostic) []fleet.Diagnostic {
	if len(findings) == 0 {
		return nil
	}
	var kept []fleet.Diagnostic
	seen := map[fleet.Diagnostic]bool{}
	for _, d := range findings {
		if seen[d] || slices.Contains(p.Ignore, config.Code(d.Code)) {
			continue
		}
		seen[d] = true
		if p.strict && d.Severity == fleet.Warning || slices.Contains(p.Raise, config.Code(d.Code)) {
			d.Severity = fleet.Error
		}
		kept = append(kept, d)
	}
	return kept
}

func toDiffPolicy(c config.Diff) fleet.Policy {
	return fleet.Policy{StripAttrs: c.StripAttrs, SkipKinds: c.SkipKinds, SkipCRDs: c.SkipCRDs, SkipSecrets: c.SkipSecrets, FailOn: c.FailOn}
}
