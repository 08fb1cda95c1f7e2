package mask

import (
	"iter"
	"strings"
)

// An assignment is a name and the position of its value in text of any configuration format.
type assignment struct {
	// name is key or, if key is "value", the value of the preceding "name" or "path" key.
	name string
	key  span
	// operator is '=', ':', '>' for an XML element, or ' ' for a flag or directive.
	operator   byte
	valueStart int
	line       span
	// startsLine is set if only indentation, a list marker or "export" precedes the key.
	startsLine bool
	// inBraces and inBrackets are set if the line has an unclosed { or [ before the key.
	inBraces, inBrackets bool
}

// scanAssignments yields the assignments in text, in one pass. text need not be a valid document.
func scanAssignments(text string) iter.Seq[assignment] {
	return func(yield func(assignment) bool) {
		var label assignment
		lineStart := 0
		for line := range strings.Lines(text) {
			bounds := span{lineStart, lineStart + len(strings.TrimRight(line, "\r\n"))}
			lineStart += len(line)
			firstKey := bounds.end - len(strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(bounds.slice(text), " \t"), "- "), "export "))
			braces, brackets := 0, 0
			for offset := bounds.start; offset < bounds.end; {
				switch text[offset] {
				case '{':
					braces++
				case '}':
					braces--
				case '[':
					brackets++
				case ']':
					brackets--
				}
				if !isNameCharacter(rune(text[offset])) {
					offset++
					continue
				}
				a := assignment{key: span{offset, skipClass(text, offset, isNameCharacter)}, line: bounds, startsLine: offset == firstKey, inBraces: braces > 0, inBrackets: brackets > 0}
				a.name, offset = a.key.slice(text), a.key.end
				if !a.parseOperator(text[:bounds.end]) {
					continue
				}
				if a.name == "value" && label.name != "" {
					a.name = label.findValue(text).slice(text)
				}
				if label = (assignment{}); isOneOf(a.key.slice(text), "name path") {
					label = a
				}
				if offset = a.valueStart; !yield(a) {
					return
				}
			}
		}
	}
}

// parseOperator sets operator and valueStart, and reports whether the key has a value. text ends with the key's line.
func (a *assignment) parseOperator(text string) bool {
	isBlank := func(r rune) bool { return r == ' ' || r == '\t' }
	offset := a.key.end
	quoted := offset < len(text) && (text[offset] == '"' || text[offset] == '\'')
	if quoted {
		offset++
	}
	if offset = skipClass(text, offset, isBlank); offset == len(text) {
		return false
	}
	a.operator, a.valueStart = text[offset], skipClass(text, offset+1, isBlank)
	switch a.operator {
	case '=':
		if strings.HasPrefix(text[offset:], "=> ") {
			a.valueStart = skipClass(text, offset+2, isBlank)
		} else if offset == a.key.end && a.valueStart > offset+1 && !a.startsLine {
			return false // The value is empty, and the next word is not it.
		}
		return !strings.HasPrefix(text[offset:], "==") && !strings.HasPrefix(text[offset:], "=~")
	case ':':
		return quoted || a.valueStart > offset+1 || a.startsLine && isOpaqueWord(text[a.valueStart:])
	case ',': // define('NAME', 'value')
		a.operator = '='
		return quoted && a.key.start > 1 && text[a.key.start-2] == '(' && isQuote(text[a.valueStart:])
	case '>':
		return a.key.start > 0 && text[a.key.start-1] == '<'
	}
	a.operator, a.valueStart = ' ', offset
	return !quoted && offset > a.key.end && text[offset] != '-' &&
		(strings.HasPrefix(a.name, "--") && !strings.HasSuffix(a.name, "-stdin") || a.startsLine && isOneOf(a.name, "requirepass masterauth") ||
			classifyName(a.name) == alwaysSecret && (a.startsLine && isOpaqueWord(text[offset:]) || strings.EqualFold(a.name, "password") && text[offset] == '\''))
}

func isQuote(text string) bool { return text != "" && (text[0] == '"' || text[0] == '\'') }

// isOpaqueWord reports whether the rest of a line is one word that is neither prose nor part of a URL.
func isOpaqueWord(rest string) bool {
	rest = strings.Trim(rest, " \t\"';")
	return len(rest) >= minPatternLength && !strings.ContainsAny(rest, " \t(") && !strings.HasPrefix(rest, "//") && !isName(strings.TrimRight(rest, ",.?!"))
}

// findValue returns the span of the value. It is empty for collections, anchors and tags, which require a parser.
func (a assignment) findValue(text string) span {
	start, rest := a.valueStart, text[a.valueStart:a.line.end]
	truncateAt := func(terminators string) span {
		if end := strings.IndexAny(rest, terminators); end >= 0 {
			rest = rest[:end]
		}
		return span{start, start + len(strings.TrimRight(rest, " \t"))}
	}
	// maxLookahead keeps the scan linear on a long line of unquoted values.
	const maxLookahead = 4096
	lookahead := rest[:min(len(rest), maxLookahead)]
	switch {
	case rest == "", strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, `\"`):
	case a.operator == '>':
		if value := truncateAt("<"); strings.HasPrefix(text[value.end:], "</") {
			return value
		}
	case strings.HasPrefix(rest, `"""`), a.operator == '=' && strings.HasPrefix(rest, "'''"):
		if length := strings.Index(text[start+3:], rest[:3]); length >= 0 {
			return span{start + 3, start + 3 + length}
		}
	case rest[0] == '"' || rest[0] == '\'':
		for i := 1; i < len(rest); i++ {
			if rest[i] == '\\' && rest[0] == '"' || strings.HasPrefix(rest[i:], "''") && rest[0] == '\'' {
				i++
			} else if rest[i] == rest[0] {
				return span{start + 1, start + i}
			}
		}
	case a.operator == ' ':
		if !strings.ContainsRune(`|&;<>\`, rune(rest[0])) {
			return truncateAt(" \t;\"'")
		}
	case a.operator == '=' && (rest[0] == '{' || strings.HasPrefix(rest, `["`) || strings.HasPrefix(rest, "['")):
		// An ODBC value in braces, or a TOML array.
		if length := strings.IndexAny(lookahead, "}]"); length > 0 && (rest[0] == '[' || !strings.Contains(rest[:length], " ")) {
			return span{start + 1, start + length}
		}
	case a.operator == '=' && a.inBrackets:
		return truncateAt(" \t&;\"',]")
	case a.operator == '=':
		inConnectionString := a.key.start > 0 && text[a.key.start-1] == ';'
		if len(rest) <= maxLookahead && (inConnectionString || a.startsLine && a.name[0] != '-') {
			rest = rest[:findPropertyEnd(rest)]
			if inConnectionString {
				return truncateAt(";\"'")
			}
			return truncateAt("")
		}
		return truncateAt(" \t&;\"'")
	case rest[0] == '|' || rest[0] == '>':
		return findBlock(text, a.line.end, a.key.start-a.line.start)
	case strings.IndexByte("{[&*!#", rest[0]) >= 0:
	case a.inBraces && !strings.HasPrefix(rest, "${"):
		return truncateAt(",}")
	case len(rest) > maxLookahead && !a.startsLine:
		return truncateAt(" \t")
	default:
		rest, _, _ = strings.Cut(rest, " #")
		return truncateAt("")
	}
	return span{start, start}
}

// findPropertyEnd returns the length of an unquoted value, which ends at a comment, a shell operator or the next name=.
func findPropertyEnd(rest string) int {
	for i := range len(rest) {
		if c := rest[i]; c == ' ' || c == ';' || c == '&' {
			next := skipClass(rest, i+1, func(r rune) bool { return isNameCharacter(r) || c == ';' && r == ' ' })
			if i+1 == len(rest) || next > i+1 && strings.HasPrefix(rest[next:], "=") || c == ' ' && strings.IndexByte(`#;&|\-`, rest[i+1]) >= 0 {
				return i
			}
		}
	}
	return len(rest)
}

// findBlock returns the lines after from that are indented by more than indent.
func findBlock(text string, from, indent int) span {
	end, offset := from, from
	for line := range strings.Lines(text[from:]) {
		if content := strings.TrimSpace(line); content != "" {
			indentWidth := strings.Index(line, content)
			if indentWidth <= indent {
				break
			}
			end = offset + indentWidth + len(content)
		}
		offset += len(line)
	}
	return span{end - len(strings.TrimSpace(text[from:end])), end}
}

// maskAssignments masks the values of sensitive names in YAML, JSON, INI, TOML,
// XML, properties, connection strings, command lines and templates of those.
func (m *masker) maskAssignments(text string) string {
	if !strings.ContainsAny(text, ":= >") || !containsSensitiveName(text, secretIfRandom, false) {
		return text
	}
	var spans []span
	for a := range scanAssignments(text) {
		if classifyName(a.name) == notSecret || len(spans) > 0 && a.key.start < spans[len(spans)-1].end {
			continue
		}
		position := a.findValue(text)
		value := position.slice(text)
		quoted := position.start > a.valueStart
		if a.operator == ':' && !quoted && !a.startsLine && !a.inBraces && !looksRandom(value) {
			continue // A sentence, such as "cannot read token: timeout".
		}
		if classifyName(a.name) == secretIfRandom && strings.Contains(value, Prefix) {
			continue // The random part is a mask.
		}
		if (quoted || a.operator == ':' || !isFunctionCall(value) && !isFieldAccess(a.name, value)) && isSecretValue(a.name, value) {
			spans, m.foundSecrets = append(spans, position), append(m.foundSecrets, value)
		}
	}
	return m.replaceSpans(text, spans)
}

// isFunctionCall reports whether an unquoted value is source code that calls or indexes something.
func isFunctionCall(value string) bool {
	open := strings.IndexAny(value, "([")
	return open > 0 && isName(value[:open]) && strings.ContainsAny(value[len(value)-1:], ")](,[")
}

// isFieldAccess reports whether an unquoted value is source code that copies a field called name.
func isFieldAccess(name, value string) bool {
	return strings.HasSuffix(value, "."+name) && isName(value)
}
