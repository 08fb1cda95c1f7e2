package fleet

import "slices"

// Policy contains the filters and failure conditions of a diff. The repository's policy is read from the
// baseline, so that a change cannot add a filter that hides it.
type Policy struct {
	// StripAttrs are label and annotation keys to omit.
	StripAttrs []string `json:"stripAttrs,omitempty"`
	// SkipKinds are kinds to omit, as "Kind", "Kind.group" or "group/Kind".
	SkipKinds   []string `json:"skipKinds,omitempty"`
	SkipCRDs    bool     `json:"skipCRDs,omitzero"`
	SkipSecrets bool     `json:"skipSecrets,omitzero"`
	// ShowIgnoredFields disables drydock's default ignore rules. Argo CD's rules still apply.
	ShowIgnoredFields bool `json:"showIgnoredFields,omitzero"`
	// FailOn lists the classes of risk that fail the diff, "any" for all of them, and "unreached".
	FailOn []string `json:"failOn,omitempty"`
}

// Merge returns the union of p and other.
func (p Policy) Merge(other Policy) Policy {
	return Policy{
		StripAttrs:        slices.Concat(p.StripAttrs, other.StripAttrs),
		SkipKinds:         slices.Concat(p.SkipKinds, other.SkipKinds),
		SkipCRDs:          p.SkipCRDs || other.SkipCRDs,
		SkipSecrets:       p.SkipSecrets || other.SkipSecrets,
		ShowIgnoredFields: p.ShowIgnoredFields || other.ShowIgnoredFields,
		FailOn:            slices.Concat(p.FailOn, other.FailOn),
	}
}
