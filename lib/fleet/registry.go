package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// Info returns the documentation of c. known is false for an unregistered code, which a stream from another version may contain.
func (c Code) Info() (info CodeInfo, known bool) {
	info, known = registry[c]
	return info, known
}

// IsConfigurable reports whether a repository may ignore the code or change its severity. It is false for the
// codes that consumers create to report an incomplete result.
func (c Code) IsConfigurable() bool {
	return !slices.Contains([]Code{
		CodeOutcomeFailed, CodeOutcomeSkipped, CodeOutcomeSetFailed, CodeOutcomeRootFailed,
		CodeDiffPartial, CodeDiffEnvironments, CodeDiffRootPassedOver, CodeDiffUpdatesNotValidated, CodeSyncEmptied,
	}, c)
}

// ListCodes returns the documentation of every code, sorted by code.
func ListCodes() []CodeInfo {
	return slices.SortedFunc(maps.Values(registry), func(a, b CodeInfo) int { return cmp.Compare(a.Code, b.Code) })
}
