package document

import (
	"bytes"
	"encoding/json/jsontext"
	"runtime"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// ToYAML converts one JSON value. It keeps the order of keys and every digit
// of a number, and means the same in YAML 1.1 and 1.2.
func ToYAML(value jsontext.Value) ([]byte, error) {
	root, err := readNode(jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true)))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err = encoder.Close()
	// Any remaining control character is in a double-quoted string, where YAML accepts JSON escapes.
	return terminal.EscapeJSON(out.Bytes()), err
}

func readNode(tokens *jsontext.Decoder) (*yaml.Node, error) {
	token, err := tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch token.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
	case '[':
		node.Kind = yaml.SequenceNode
	case '"':
		node.Tag, node.Value = "!!str", token.String()
		if needsQuotes(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node, nil
	default:
		node.Value = token.String()
		return node, nil
	}
	for kind := tokens.PeekKind(); kind != '}' && kind != ']'; kind = tokens.PeekKind() {
		child, err := readNode(tokens)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = tokens.ReadToken()
	return node, err
}

// needsQuotes finds the strings that the encoder would write ambiguously.
func needsQuotes(s string) bool {
	if len(s) <= len("off") {
		switch strings.ToLower(s) {
		case "", "y", "n", "yes", "no", "on", "off", "<<", "=":
			return true
		}
	}
	sexagesimal := strings.Contains(s, ":") && strings.Trim(s, "+-0123456789_:.") == ""
	return sexagesimal || strings.ContainsAny(s[:1], " \t\n") || strings.ContainsAny(s, "\u2028\u2029") || terminal.EscapeText(s) != s
}

// Converter is [ToYAML] with a cache for large manifests, which are usually CRDs repeated in every environment.
type Converter struct {
	cache memo.Budgeted[string, []byte]
}

// NewConverter returns a Converter with an empty cache.
func NewConverter() *Converter {
	return &Converter{memo.Budgeted[string, []byte]{Budget: 64 << 20}}
}

// ConvertAll converts values concurrently. Callers must not modify the results, which may be cached.
func (c *Converter) ConvertAll(values []jsontext.Value) ([][]byte, error) {
	texts := make([][]byte, len(values))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, value := range values {
		group.Go(func() (err error) {
			texts[i], err = c.convert(value)
			return err
		})
	}
	err := group.Wait()
	return texts, err
}

func (c *Converter) convert(value jsontext.Value) ([]byte, error) {
	const minCachedBytes = 8 << 10
	if len(value) < minCachedBytes {
		return ToYAML(value)
	}
	return c.cache.Do(string(value), func() ([]byte, int, error) {
		text, err := ToYAML(value)
		return text, len(value) + len(text), err
	})
}
