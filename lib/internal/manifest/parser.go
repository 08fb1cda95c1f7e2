package manifest

import (
	"iter"
	"strconv"
	"sync"
)

// maxCachedBytes limits the total size of the YAML that a Parser caches. The cached JSON uses about the same amount.
const maxCachedBytes = 128 << 20

// entryOverhead is added to each document's size, which limits the number of small cache entries.
const entryOverhead = 256

// Parser turns YAML into manifests, converting each distinct document once.
// The zero Parser is ready, and safe for concurrent use.
type Parser struct {
	mu        sync.Mutex
	documents map[string]func() conversion
	size      int
}

// Error is a parse error in a stream or document. It never includes a value, which might be a secret.
type Error struct {
	// Line is 1-based. If the error has no position, it is the first line of the document.
	Line   int
	Reason string
	// Syntax is true for a syntax error, and false for valid YAML with the wrong structure.
	Syntax bool
}

func (e *Error) Error() string { return "line " + strconv.Itoa(e.Line) + ": " + e.Reason }

// Split reads the objects of a YAML or JSON stream, with lists flattened. Its errors are of type [*Error].
func (p *Parser) Split(text []byte) ([]Manifest, error) {
	var all []Manifest
	for raw := range splitDocuments(text) {
		manifests, err := p.convertCached(raw).requireKind(raw.line)
		if err != nil {
			return nil, err
		}
		all = append(all, manifests...)
	}
	return all, nil
}

// Located is a manifest and the first line number of its document.
type Located struct {
	Manifest
	Line int
	// DocumentErr is the result of [Manifest.CheckKind] for the document, which differs from the manifest for an item of a list.
	DocumentErr error
}

// Objects is like Split, but also yields mappings without a kind. It stops after the first error.
func (p *Parser) Objects(text []byte) iter.Seq2[Located, *Error] {
	return func(yield func(Located, *Error) bool) {
		for raw := range splitDocuments(text) {
			c := p.convertCached(raw)
			if c.err != nil {
				yield(Located{}, c.err.withLineOffset(raw.line))
				return
			}
			for _, m := range c.manifests {
				if !yield(Located{m, raw.line, c.kindErr}, nil) {
					return
				}
			}
		}
	}
}

func (p *Parser) convertCached(raw rawDocument) conversion {
	if raw.invalidJSON {
		return conversion{err: &Error{1, "invalid JSON after the last JSON value", true}}
	}
	p.mu.Lock()
	result, ok := p.documents[string(raw.text)]
	if !ok {
		if p.documents == nil || p.size > maxCachedBytes {
			p.documents, p.size = map[string]func() conversion{}, 0
		}
		result = sync.OnceValue(func() conversion { return convertDocument(raw.text) })
		p.documents[string(raw.text)] = result
		p.size += len(raw.text) + entryOverhead
	}
	p.mu.Unlock()
	return result()
}

// withLineOffset returns a copy of e with Line relative to the stream, for a document that starts at firstLine.
func (e *Error) withLineOffset(firstLine int) *Error {
	return &Error{e.Line + firstLine - 1, e.Reason, e.Syntax}
}
