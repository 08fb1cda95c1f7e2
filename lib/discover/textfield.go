package discover

import (
	"bytes"
	"iter"
	"regexp"
	"sync"
)

func findOccurrences(text []byte, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(word) {
			i := bytes.Index(text[from:], []byte(word))
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// literalFieldPattern matches a line that is one key and one literal word, in YAML or
// indented JSON: its indentation, any list dash, the key and the word.
var literalFieldPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^( *)(- +)?"?(\w+)"?: +["']?([\w./-]+)["']?,?\s*$`)
})

type field struct {
	column     int
	startsItem bool
	key, value string
}

// findLineBounds returns the bounds of the line that holds an offset, without its line feed.
func findLineBounds(text []byte, at int) (start, end int) {
	length := bytes.IndexByte(text[at:], '\n')
	if length < 0 {
		length = len(text) - at
	}
	return bytes.LastIndexByte(text[:at], '\n') + 1, at + length
}

// parseFieldAt reads the line that holds an offset. It is the zero field if the line is anything else.
func parseFieldAt(text []byte, at int) field {
	if at < 0 || at > len(text) {
		return field{}
	}
	start, end := findLineBounds(text, at)
	match := literalFieldPattern().FindSubmatch(text[start:end])
	if match == nil {
		return field{}
	}
	return field{len(match[1]) + len(match[2]), len(match[2]) > 0, string(match[3]), string(match[4])}
}

// findAdjacentKind returns the literal kind on the line before or after the apiVersion at offset at, or "". It is used only to
// locate findings.
func findAdjacentKind(text []byte, at int) string {
	version := parseFieldAt(text, at)
	if version.key != "apiVersion" {
		return ""
	}
	start, end := findLineBounds(text, at)
	if next := parseFieldAt(text, end+1); next.key == "kind" && next.column == version.column && !next.startsItem {
		return next.value
	}
	if previous := parseFieldAt(text, start-1); previous.key == "kind" && previous.column == version.column && !version.startsItem {
		return previous.value
	}
	return ""
}
