package tree

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const attributesFile = ".gitattributes"

// appendAttributeRules returns rules followed by those of an attributes file.
func appendAttributeRules(rules []rule, prefix string, content []byte, ignoreCase bool) []rule {
	rules = slices.Clip(rules)
	for _, line := range splitRuleLines(content) {
		line = strings.TrimSpace(line)
		pattern := strings.Fields(line)[0]
		rest := line[len(pattern):]
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has validated it.
			rest = line[len(quoted):]
		}
		r := newRule(prefix, pattern, ignoreCase)
		r.attributes = strings.Fields(rest)
		if macro, isMacro := strings.CutPrefix(pattern, "[attr]"); isMacro {
			r.macro = macro
		}
		// Git ignores negative patterns, and macros below the root.
		if !strings.HasPrefix(pattern, "!") && (r.macro == "" || prefix == "") {
			rules = append(rules, r)
		}
	}
	return rules
}

// attributes maps the attributes of one file to their values. An unspecified attribute is "".
type attributes map[string]string

// The values of "name" and "-name". They contain a space, which no other value can.
const (
	attributeSet   = " set"
	attributeUnset = " unset"
)

// resolveAttributes returns the attributes of the file name. The last matching rule wins.
func resolveAttributes(rules []rule, name string) attributes {
	resolved := attributes{}
	for i := range slices.Backward(rules) {
		if rules[i].macro == "" && rules[i].matches(name, false) {
			resolved.addMissing(rules[i].attributes, rules)
		}
	}
	return resolved
}

// addMissing adds the attributes in words that a does not have yet, and expands the macros that rules define.
func (a attributes) addMissing(words []string, rules []rule) {
	for _, word := range slices.Backward(words) {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case word[0] == '-':
			name, value = name[1:], attributeUnset
		case word[0] == '!':
			name, value = name[1:], ""
		case !hasValue:
			value = attributeSet
		}
		if _, exists := a[name]; exists {
			continue
		}
		if a[name] = value; value == attributeSet {
			a.addMissing(findMacro(rules, name), rules)
		}
	}
}

func findMacro(rules []rule, name string) []string {
	for i := range slices.Backward(rules) {
		if rules[i].macro == name {
			return rules[i].attributes
		}
	}
	if name == "binary" {
		return []string{"-text"}
	}
	return nil
}

// textMode specifies whether Git converts the line endings of a file.
type textMode uint8

const (
	neverText textMode = iota
	// autoText converts what looks like text, unless it was committed with CRLF.
	autoText
	alwaysText
)

func (a attributes) resolveTextMode(autoCRLF bool) textMode {
	switch text := cmp.Or(a["text"], a["crlf"]); {
	case text == attributeUnset:
		return neverText
	case text == "auto":
		return autoText
	case text == attributeSet, text == "input", a["eol"] == "lf", a["eol"] == "crlf":
		return alwaysText
	case autoCRLF:
		return autoText
	}
	return neverText
}
