package tree

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/charmap"
)

// rule is one line of an ignore or attributes file.
type rule struct {
	// prefix is the directory of the file, with its slash. It is empty at the root.
	prefix string
	glob   string
	// anchored rules match the path below prefix, and the others a base name.
	anchored, dirOnly, ignoreCase bool

	// negated is set by the "!" of an ignore rule.
	negated bool
	// attributes are the words that follow the pattern of an attributes rule.
	attributes []string
	// macro is the name that an "[attr]" line defines. Such a rule matches no path.
	macro string
}

func newRule(prefix, pattern string, ignoreCase bool) rule {
	r := rule{prefix: prefix, ignoreCase: ignoreCase}
	pattern, r.dirOnly = strings.CutSuffix(pattern, "/")
	r.anchored = strings.Contains(pattern, "/")
	r.glob = r.normalize(toGlob(strings.TrimPrefix(pattern, "/")))
	return r
}

// normalize applies core.ignoreCase to text and maps each byte to one rune, since Git's "?" matches one byte.
func (r *rule) normalize(text string) string {
	if r.ignoreCase {
		text = strings.ToLower(text)
	}
	if utf8.RuneCountInString(text) != len(text) {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // Every byte is valid.
	}
	return text
}

// toGlob rewrites Git's pattern syntax as doublestar's.
func toGlob(pattern string) string {
	if strings.HasSuffix(pattern, "/**") { // In Git, "dir/**" matches the contents of dir but not dir itself.
		pattern += "/*"
	}
	if !strings.ContainsAny(pattern, "{}[") {
		return pattern
	}
	return strings.NewReplacer(
		`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
		"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F",
		"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t\r\n", "[:blank:]", " \t",
	).Replace(pattern)
}

// matches reports whether r matches name, which must be below r.prefix. Parent directories are not tested.
func (r *rule) matches(name string, isDir bool) bool {
	if r.dirOnly && !isDir {
		return false
	}
	if r.anchored {
		name = name[len(r.prefix):]
	} else {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	return doublestar.MatchUnvalidated(r.glob, r.normalize(name))
}

// splitRuleLines returns the lines of a rules file that are neither blank nor comments.
func splitRuleLines(content []byte) []string {
	lines := strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" || line[0] == '#' })
}

// appendIgnoreRules returns rules followed by those of an ignore file.
func appendIgnoreRules(rules []rule, prefix string, content []byte, ignoreCase bool) []rule {
	rules = slices.Clip(rules)
	for _, line := range splitRuleLines(content) {
		pattern := strings.TrimRight(line, " ")
		if strings.HasSuffix(pattern, `\`) && pattern != line {
			pattern += " "
		}
		pattern, negated := strings.CutPrefix(pattern, "!")
		r := newRule(prefix, pattern, ignoreCase)
		r.negated = negated
		rules = append(rules, r)
	}
	return rules
}

// isIgnored reports whether rules ignore name. The last matching rule wins.
func isIgnored(rules []rule, name string, isDir bool) bool {
	for i := range slices.Backward(rules) {
		if rules[i].matches(name, isDir) {
			return !rules[i].negated
		}
	}
	return false
}

// getPathPrefix returns what the paths below dir start with.
func getPathPrefix(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}
