package appset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// listPathspec returns what `git ls-files -- pathspec` prints: a submodule is one entry, and its files are not listed.
func listPathspec(view input.View, pathspec string) ([]string, error) {
	pattern, isGlob := strings.CutPrefix(pathspec, ":(glob)")
	if strings.HasPrefix(pattern, ":") {
		return nil, fmt.Errorf("path %q: of Git's pathspec magic, only :(glob) is supported", pathspec)
	}
	dirOnly := strings.HasSuffix(pattern, "/") || strings.HasSuffix(pattern, "/.")
	pattern = path.Clean(pattern)
	if path.IsAbs(pattern) || pattern == ".." || strings.HasPrefix(pattern, "../") {
		return nil, fmt.Errorf("path %q %w", pathspec, tree.ErrOutside)
	}
	matchWildcard := compileWildcard(pattern)
	if isGlob {
		literalBraces := strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern)
		matchWildcard = func(name string) bool { return doublestar.MatchUnvalidated(literalBraces, name) }
	}
	dirPrefix, base := pattern+"/", findLiteralDir(pattern)
	if tree.IsInSubmodule(view.Snapshot, pattern) {
		return nil, nil
	}
	if !strings.ContainsAny(pattern, wildcards) {
		// A plain name needs no search of its siblings.
		if resolved, err := tree.Lstat(view.Snapshot, pattern); err != nil || resolved == tree.Absent || resolved != tree.Dir && dirOnly {
			return nil, view.RecordError(base, err)
		} else if resolved != tree.Dir || pattern != "." && tree.IsSubmodule(view.Snapshot, pattern) {
			return []string{pattern}, nil
		}
		base = pattern
	}
	var names []string
	err := walkDirectory(view, base, func(name string, kind tree.Kind) error {
		isSubmodule := kind == tree.Dir && tree.IsSubmodule(view.Snapshot, name)
		if (kind != tree.Dir || isSubmodule) && (pattern == "." || strings.HasPrefix(name, dirPrefix) || !dirOnly && (name == pattern || matchWildcard(name))) {
			names = append(names, name)
		}
		if isSubmodule {
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

const wildcards = `*?[\{`

// findLiteralDir returns the deepest directory that contains every match of a pattern.
func findLiteralDir(pattern string) string {
	if i := strings.IndexAny(pattern, wildcards); i >= 0 {
		pattern = pattern[:i]
	}
	return path.Dir(pattern)
}

// walkDirectory walks dir. It does nothing if dir is not a directory or its path contains a symlink.
func walkDirectory(view input.View, dir string, visit func(string, tree.Kind) error) error {
	resolved, kind, err := view.Stat(dir)
	if isOutside(err) || err == nil && (kind != tree.Dir || resolved != dir) {
		return nil
	}
	if err != nil {
		return err
	}
	return view.Walk(dir, visit)
}

func isOutside(err error) bool { return errors.Is(err, tree.ErrOutside) }

// compileWildcard returns a matcher with Git's default pathspec semantics:
// wildcards match slashes, and a malformed pattern matches nothing.
func compileWildcard(pattern string) func(name string) bool {
	var expression strings.Builder
	matchNothing := func(string) bool { return false }
	for rest := []rune(pattern); len(rest) > 0; rest = rest[1:] {
		switch rest[0] {
		case '*':
			expression.WriteString(".*")
		case '?':
			expression.WriteString(".")
		case '[':
			class, length := translateCharacterClass(rest)
			if length == 0 {
				return matchNothing
			}
			expression.WriteString(class)
			rest = rest[length-1:]
		case '\\':
			if rest = rest[1:]; len(rest) == 0 {
				return matchNothing
			}
			fallthrough
		default:
			expression.WriteString(regexp.QuoteMeta(string(rest[0])))
		}
	}
	compiled, err := regexp.Compile("(?s)^" + expression.String() + "$")
	if err != nil {
		return matchNothing
	}
	return compiled.MatchString
}

// translateCharacterClass translates the class that pattern starts with. The length is 0 if it is not closed.
func translateCharacterClass(pattern []rune) (expression string, length int) {
	expression, first := "[", 1
	if len(pattern) > 1 && (pattern[1] == '!' || pattern[1] == '^') {
		expression, first = "[^", 2
	}
	for i := first; i < len(pattern); i++ {
		rest := pattern[i:]
		switch {
		case rest[0] == ']' && i > first:
			return expression + "]", i + 1
		case rest[0] == '-':
			expression += "-"
		case strings.HasPrefix(string(rest), "[:") && strings.Contains(string(rest), ":]"):
			end := slices.Index(rest, ']')
			expression += string(rest[:end+1])
			i += end
		case rest[0] == '\\' && len(rest) > 1:
			expression += fmt.Sprintf(`\x{%x}`, rest[1])
			i++
		default:
			expression += fmt.Sprintf(`\x{%x}`, rest[0])
		}
	}
	return "", 0
}
