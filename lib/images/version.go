package images

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

func compareTags(from, to string) (major, downgrade bool) {
	a, b := parseVersion(from), parseVersion(to)
	if a == nil || b == nil {
		return false, false
	}
	// The tag 1.25 can refer to any 1.25.x, so only the components present in both tags are compared.
	order := cmp.Compare(a.Major(), b.Major())
	partCount := min(countVersionParts(from), countVersionParts(to))
	if partCount > 1 {
		order = cmp.Or(order, cmp.Compare(a.Minor(), b.Minor()))
	}
	if partCount > 2 {
		order = cmp.Or(order, cmp.Compare(a.Patch(), b.Patch()))
	}
	// A suffix is mostly a variant, such as -alpine, and not an earlier release.
	if order == 0 && partCount > 2 && isPrerelease(b) && (a.Prerelease() == "" || isPrerelease(a)) {
		order = a.Compare(b)
	}
	return a.Major() != b.Major(), order > 0
}

// parseVersion returns nil if tag is not a version. A single number of 100 or more is treated as a build number, date or commit.
func parseVersion(tag string) *semver.Version {
	v, err := semver.NewVersion(tag)
	if err != nil || countVersionParts(tag) == 1 && v.Major() >= 100 {
		return nil
	}
	return v
}

func countVersionParts(tag string) int {
	numbers, _, _ := strings.Cut(tag, "-")
	return strings.Count(numbers, ".") + 1
}

func isPrerelease(v *semver.Version) bool {
	return slices.ContainsFunc([]string{"alpha", "beta", "rc"}, func(stage string) bool { return strings.HasPrefix(v.Prerelease(), stage) })
}
