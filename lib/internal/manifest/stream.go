package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText returns a file's content as UTF-8, without its byte order mark.
func DecodeText(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text
}

// Documents yields the first line number and the UTF-8 text of each document in a YAML or JSON stream. It splits as Argo CD's
// kube.SplitYAML does, without parsing YAML.
func Documents(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for raw := range splitDocuments(text) {
			if !yield(raw.line, raw.text) {
				return
			}
		}
	}
}

type rawDocument struct {
	line int
	text []byte
	// invalidJSON is true for trailing text that is not JSON, after two or more JSON values.
	invalidJSON bool
}

func splitDocuments(content []byte) iter.Seq[rawDocument] {
	return func(yield func(rawDocument) bool) {
		rest, line := DecodeText(content), 1
		consume := func(n int) rawDocument {
			p := rawDocument{line: line, text: rest[:n:n]}
			line += bytes.Count(p.text, []byte("\n"))
			rest = rest[n:]
			return p
		}
		// The Kubernetes decoder falls back from JSON to YAML only before the second JSON value.
		values, complete := measureJSONValues(rest)
		for _, length := range values {
			length -= len(consume(len(rest) - len(bytes.TrimLeft(rest, jsonWhitespace))).text)
			if !yield(consume(length)) {
				return
			}
		}
		if complete {
			return
		}
		if len(values) > 1 {
			consume(len(rest) - len(bytes.TrimLeft(rest, jsonWhitespace)))
			yield(rawDocument{line, rest, true})
			return
		}
		for len(rest) > 0 {
			if n, plain := parseSeparator(rest); n > 0 && plain {
				consume(n)
				continue
			}
			end := bytes.Index(rest, []byte("\n---")) + 1
			if end == 0 {
				end = len(rest)
			}
			if p := consume(end); len(bytes.Trim(p.text, " \r\n")) > 0 && !yield(p) {
				return
			}
		}
	}
}

const jsonWhitespace = " \t\r\n"

// measureJSONValues returns the length of each leading JSON value in text, including preceding whitespace, and whether the values
// cover all of text.
func measureJSONValues(text []byte) (lengths []int, complete bool) {
	if !startsAsJSON(text) {
		return nil, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		start := decoder.InputOffset()
		if _, err := decoder.ReadValue(); err != nil {
			return lengths, errors.Is(err, io.EOF)
		}
		lengths = append(lengths, int(decoder.InputOffset()-start))
	}
}

func startsAsJSON(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, jsonWhitespace), []byte("{"))
}

// parseSeparator returns the length of the "---" line at the start of text, or 0, and whether the rest of that line is empty or a
// comment.
func parseSeparator(text []byte) (length int, plain bool) {
	if !bytes.HasPrefix(text, []byte("---")) {
		return 0, false
	}
	line, _, _ := bytes.Cut(text, []byte("\n"))
	after := bytes.TrimSpace(line[len("---"):])
	return min(len(line)+1, len(text)), len(after) == 0 || after[0] == '#'
}
