package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"
)

// A conversion is the result of converting one document.
type conversion struct {
	manifests []Manifest
	// kindErr is the result of [Manifest.CheckKind] for the document itself. If it is not nil, a list is not flattened.
	kindErr error
	err     *Error
}

// requireKind returns the manifests, or an error if the document is invalid or has no kind. firstLine is the document's line in the
// stream.
func (c conversion) requireKind(firstLine int) ([]Manifest, error) {
	switch {
	case c.err != nil:
		return nil, c.err.withLineOffset(firstLine)
	case c.kindErr != nil:
		return nil, &Error{Line: firstLine, Reason: c.kindErr.Error()}
	}
	return c.manifests, nil
}

func convertDocument(document []byte) conversion {
	content, parseErr := decodeDocument(document)
	if parseErr != nil || content == nil {
		return conversion{err: parseErr}
	}
	if !isObject(content) {
		return conversion{err: &Error{Line: 1, Reason: "the document is a list or a single value, not an object"}}
	}
	header := Manifest{APIVersion: getNested[string](content, "apiVersion"), Kind: getNested[string](content, "kind")}
	c := conversion{kindErr: header.CheckKind()}
	var err error
	if c.kindErr != nil {
		c.manifests = make([]Manifest, 1)
		c.manifests[0], err = buildManifest(content)
	} else {
		c.manifests, err = flattenList(content)
	}
	if err != nil {
		return conversion{err: &Error{Line: 1, Reason: err.Error()}}
	}
	return c
}

// ParseValue decodes one YAML or JSON document of any type into the Go types that [Manifest.Object] uses.
func ParseValue(document []byte) (any, error) {
	content, parseErr := decodeDocument(document)
	if parseErr != nil {
		return nil, parseErr
	}
	text, _, err := encodeCanonical(content)
	if err != nil {
		return nil, err
	}
	return decodeJSON(text)
}

func decodeDocument(document []byte) (any, *Error) {
	if startsAsJSON(document) && json.Valid(document) {
		if content, err := decodeJSON(document); err == nil {
			return content, nil
		}
	}
	if length, plain := parseSeparator(document); length > 0 && !plain {
		return nil, &Error{Line: 1, Reason: "only a comment may follow --- on its line", Syntax: true}
	}
	// Argo CD ends every line with a line feed, which a final block scalar keeps.
	if !bytes.HasSuffix(document, []byte("\n")) {
		document = append(slices.Clip(document), '\n')
	}
	if err := CheckAliases(document); err != nil {
		return nil, &Error{Line: 1, Reason: err.Error(), Syntax: true}
	}
	var content any
	if err := yaml.Unmarshal(document, &content); err != nil {
		return nil, translateYAMLError(err, document)
	}
	if hasOverflowingNumber(content) {
		var reparsed losslessValue
		if yaml.Unmarshal(document, &reparsed) == nil {
			return reparsed.value, nil
		}
	}
	return content, nil
}

// translateYAMLError converts an error of the YAML library to an Error with a line number and without quoted content.
func translateYAMLError(err error, document []byte) *Error {
	reason, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if rest, ok := strings.CutPrefix(reason, "line "); ok {
		var number string
		number, reason, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		// The library's parser counts lines from 0, and its scanner from 1.
		expected, _ := strings.CutPrefix(reason, "did not find expected ")
		if slices.Contains([]string{"key", "node content", "'-' indicator", "',' or ']'", "',' or '}'", "<document start>"}, expected) {
			line++
		}
	}
	var mismatch *yaml.TypeError
	switch {
	case strings.HasPrefix(reason, "invalid map key"):
		reason = "a key is a mapping or a list: quote any {{ }}"
	case strings.HasPrefix(reason, "cannot decode"), errors.As(err, &mismatch):
		reason = "a value does not match its !! tag"
	case strings.HasPrefix(reason, "unknown anchor '"):
		anchor := strings.TrimSuffix(strings.TrimPrefix(reason, "unknown anchor '"), "' referenced")
		before, _, _ := bytes.Cut(document, []byte("*"+anchor))
		reason, line = "an alias refers to an undefined anchor: quote a value that starts with *", 1+bytes.Count(before, []byte("\n"))
	}
	return &Error{max(1, min(line, bytes.Count(document, []byte("\n")))), "invalid YAML: " + reason, true}
}

// hasOverflowingNumber reports whether the YAML library may have rounded an integer that overflows 64 bits.
func hasOverflowingNumber(value any) bool {
	switch value := value.(type) {
	case float64:
		return math.Abs(value) >= 1<<63
	case []any:
		return slices.ContainsFunc(value, hasOverflowingNumber)
	case map[any]any:
		for _, v := range value {
			if hasOverflowingNumber(v) {
				return true
			}
		}
	}
	return false
}

// losslessValue decodes YAML without rounding integers that overflow 64 bits. It is slower than the default decoding.
type losslessValue struct{ value any }

func (e *losslessValue) UnmarshalYAML(unmarshal func(any) error) error {
	var text string
	if unmarshal(&text) == nil {
		err := unmarshal(&e.value)
		if _, rounded := e.value.(float64); rounded {
			if n, ok := new(big.Int).SetString(text, 10); ok && n.BitLen() >= 64 {
				e.value = json.Number(n.String())
			}
		}
		return err
	}
	var items []losslessValue
	if unmarshal(&items) == nil {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = item.value
		}
		e.value = list
		return nil
	}
	var members map[any]losslessValue
	err := unmarshal(&members)
	object := make(map[any]any, len(members))
	for key, member := range members {
		object[key] = member.value
	}
	e.value = object
	return err
}
