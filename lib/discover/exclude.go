package discover

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Exclusions are globs from the root of the tree. One that matches a directory matches everything below it.
type Exclusions []string

// NewExclusions validates patterns, which are relative to dir.
func NewExclusions(dir string, patterns []string) (Exclusions, error) {
	escapedDir := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(dir)
	var all Exclusions
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%q is not a valid glob", pattern)
		}
		all = append(all, path.Join(escapedDir, pattern))
	}
	return all, nil
}

// Match reports whether name or one of its directories is excluded.
func (e Exclusions) Match(name string) bool {
	for ; len(e) > 0 && name != "."; name = path.Dir(name) {
		if slices.ContainsFunc(e, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			return true
		}
	}
	return false
}
