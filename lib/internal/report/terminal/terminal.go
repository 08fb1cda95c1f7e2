// Package terminal prepares a repository's text for a terminal or a CI log.
package terminal

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// IsTerminal reports whether the file is a terminal.
func IsTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd()))
}

// EscapeText escapes control characters (as in `\x1b`), bidirectional controls, and the command prefixes that a
// CI runner recognises anywhere in a line. Tabs and line feeds are preserved.
func EscapeText(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if strings.Contains(s, "##") {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "##[", `##\x5b`), "##vso[", `##vso\x5b`)
	}
	if !strings.ContainsFunc(s, needsEscape) {
		return s
	}
	var escaped strings.Builder
	for _, r := range s {
		if needsEscape(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// EscapeLine is like [EscapeText], but also escapes line feeds and tabs.
func EscapeLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(EscapeText(s), "\n", `\n`), "\t", `\t`)
}

// EscapeBlock is like [EscapeText] for a multi-line message. It prefixes each line after the first with "|",
// because a CI runner executes a line that starts with "::" at any indentation.
func EscapeBlock(s string) string {
	return strings.ReplaceAll(EscapeText(strings.TrimSpace(s)), "\n", "\n    | ")
}

// EscapeJSON replaces the control characters in encoded JSON with equivalent \u escapes.
func EscapeJSON(data []byte) []byte {
	var escaped []byte
	for {
		index := bytes.IndexFunc(data, needsEscape)
		if index < 0 && escaped == nil {
			return data
		} else if index < 0 {
			return append(escaped, data...)
		}
		r, size := utf8.DecodeRune(data[index:])
		escaped, data = fmt.Appendf(escaped, `%s\u%04x`, data[:index], r), data[index+size:]
	}
}

func needsEscape(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.Is(unicode.Bidi_Control, r)
}
