package gitdir

import (
	"fmt"
	"strings"
)

// Setting is one configuration variable. Section and Key are in lower case.
type Setting struct{ Section, Subsection, Key, Value string }

// ParseConfig parses a file in Git's configuration syntax, whose values may be in any encoding. A key without
// a value has the value "true". On a syntax error it also returns the settings that precede it.
func ParseConfig(content []byte) ([]Setting, error) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n") + "\n"
	p := configParser{rest: text}
	var settings []Setting
	var current Setting
	for p.skip(" \t\r\n"); p.rest != ""; p.skip(" \t\r\n") {
		start, isValid := len(text)-len(p.rest), true
		switch c := p.rest[0]; {
		case c == '#' || c == ';':
			p.skipLine()
		case p.consume('['):
			current.Section, current.Subsection, isValid = p.readHeader()
		default:
			current.Key = p.readName("-")
			if current.Value, isValid = p.readValue(); isValid && isLetter(c) {
				settings = append(settings, current)
			} else {
				isValid = false
			}
		}
		if !isValid {
			return settings, fmt.Errorf("syntax error on line %d", 1+strings.Count(text[:start], "\n"))
		}
	}
	return settings, nil
}

// configParser holds the unread part of a configuration file.
type configParser struct{ rest string }

func (p *configParser) skip(characters string) { p.rest = strings.TrimLeft(p.rest, characters) }

func (p *configParser) skipLine() { _, p.rest, _ = strings.Cut(p.rest, "\n") }

// readByte returns the next byte, or a newline at the end of the input.
func (p *configParser) readByte() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

// consume skips the next byte if it is c, and reports whether it was.
func (p *configParser) consume(c byte) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, string(c))
	return found
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// readName reads letters, digits and the bytes of punctuation, and returns them in lower case.
func (p *configParser) readName(punctuation string) string {
	n := 0
	for n < len(p.rest) && (isLetter(p.rest[n]) || strings.IndexByte("0123456789"+punctuation, p.rest[n]) >= 0) {
		n++
	}
	name := p.rest[:n]
	p.rest = p.rest[n:]
	return strings.ToLower(name)
}

// readHeader reads what follows the "[" of [section], [section.subsection] or [section "subsection"].
func (p *configParser) readHeader() (section, subsection string, isValid bool) {
	section, subsection, hasSubsection := strings.Cut(p.readName("-."), ".")
	if p.consume(']') {
		return section, subsection, section != ""
	}
	if p.skip(" \t"); !p.consume('"') {
		return "", "", false
	}
	var quoted []byte
	if hasSubsection {
		quoted = []byte(subsection + ".")
	}
	for c := p.readByte(); c != '"'; c = p.readByte() {
		if c == '\\' {
			c = p.readByte()
		}
		if c == '\n' {
			return "", "", false
		}
		quoted = append(quoted, c)
	}
	return section, string(quoted), p.consume(']')
}

// readValue reads from the end of a key to the end of its logical line.
func (p *configParser) readValue() (value string, isValid bool) {
	if p.skip(" \t"); !p.consume('=') {
		return "true", p.readByte() == '\n'
	}
	var text []byte
	length, isQuoted := 0, false // length excludes unquoted trailing whitespace.
	for {
		switch c := p.readByte(); {
		case c == '\n':
			return string(text[:length]), !isQuoted
		case !isQuoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(text[:length]), true
		case !isQuoted && (c == ' ' || c == '\t' || c == '\r'):
			if length > 0 {
				text = append(text, c)
			}
			continue
		case c == '"':
			isQuoted = !isQuoted
		case c != '\\':
			text = append(text, c)
		case !p.consume('\n'):
			i := strings.IndexByte(`ntb\"`, p.readByte())
			if i < 0 {
				return "", false
			}
			text = append(text, "\n\t\b\\\""[i])
		}
		length = len(text)
	}
}
