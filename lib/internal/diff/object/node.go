// Package object contains a manifest as a tree that can be queried, edited and compared.
package object

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. A Literal is a number, true, false or null.
const (
	Literal Kind = iota
	String
	Map
	List
)

// Node is one JSON value. A nil Node represents a missing value, and the lookup methods accept it.
type Node struct {
	// Key is the node's key in the map that contains it.
	Key string
	// Text is a string's content, or a literal as written.
	Text string
	// Items are a list's elements, or a map's values in bytewise order of their keys.
	Items []*Node
	Kind  Kind
	// Marks are for the caller's use.
	Marks uint8
}

// Parse reads one JSON value.
func Parse(text []byte) (*Node, error) {
	p := parser{decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	p.batchSize = min(len(text)/16+1, 4096)
	return p.parseValue()
}

type parser struct {
	decoder *jsontext.Decoder
	// Nodes are allocated in batches, and the items of the open containers share one stack.
	batchSize int
	free      []Node
	stack     []*Node
}

func (p *parser) parseValue() (*Node, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if len(p.free) == 0 {
		p.free = make([]Node, p.batchSize)
	}
	n := &p.free[0]
	p.free = p.free[1:]
	switch token.Kind() {
	case '{':
		n.Kind, err = Map, p.parseItems(n, '}')
		slices.SortStableFunc(n.Items, func(a, b *Node) int { return cmp.Compare(a.Key, b.Key) })
	case '[':
		n.Kind, err = List, p.parseItems(n, ']')
	case '"':
		n.Kind, n.Text = String, token.String()
	default:
		n.Text = token.String()
	}
	return n, err
}

func (p *parser) parseItems(n *Node, end jsontext.Kind) error {
	start := len(p.stack)
	for p.decoder.PeekKind() != end {
		var key string
		if end == '}' {
			token, err := p.decoder.ReadToken()
			if err != nil {
				return err
			}
			key = token.String()
		}
		item, err := p.parseValue()
		if err != nil {
			return err
		}
		item.Key = key
		p.stack = append(p.stack, item)
	}
	n.Items, p.stack = slices.Clone(p.stack[start:]), p.stack[:start]
	_, err := p.decoder.ReadToken()
	return err
}

// Is reports whether the node is present and of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

func (n *Node) search(key string) (int, bool) {
	return slices.BinarySearchFunc(n.Items, key, func(item *Node, key string) int { return cmp.Compare(item.Key, key) })
}

// Get returns the node at the path keys through nested maps, or nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if !n.Is(Map) {
			return nil
		}
		i, ok := n.search(key)
		if !ok {
			return nil
		}
		n = n.Items[i]
	}
	return n
}

// GetString returns the text of the scalar at keys, or "" where it is missing or null.
func (n *Node) GetString(keys ...string) string {
	if n = n.Get(keys...); n == nil || n.Kind == Literal && n.Text == "null" {
		return ""
	}
	return n.Text
}

// GetItems returns the items of the container at keys.
func (n *Node) GetItems(keys ...string) []*Node {
	if n = n.Get(keys...); n == nil {
		return nil
	}
	return n.Items
}

// GetStrings returns the texts of the items at keys.
func (n *Node) GetStrings(keys ...string) []string {
	var texts []string
	for _, item := range n.GetItems(keys...) {
		texts = append(texts, item.Text)
	}
	return texts
}

// GetAnnotation returns one of the object's annotations.
func (n *Node) GetAnnotation(key string) string { return n.GetString("metadata", "annotations", key) }

// Put sets a key of a map, or removes it where value is nil.
func (n *Node) Put(key string, value *Node) {
	i, present := n.search(key)
	if present {
		n.Items = slices.Delete(n.Items, i, i+1)
	}
	if value != nil {
		value.Key = key
		n.Items = slices.Insert(n.Items, i, value)
	}
}

// Equal reports whether two values are the same.
func Equal(a, b *Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text &&
		slices.EqualFunc(a.Items, b.Items, func(x, y *Node) bool { return x.Key == y.Key && Equal(x, y) })
}

// VisitFields calls visit for each key of either map, in order, with nil for the side that is missing it.
func VisitFields(a, b *Node, visit func(key string, before, after *Node)) {
	oldItems, newItems := a.GetItems(), b.GetItems()
	for len(oldItems)+len(newItems) > 0 {
		switch {
		case len(newItems) == 0 || len(oldItems) > 0 && oldItems[0].Key < newItems[0].Key:
			visit(oldItems[0].Key, oldItems[0], nil)
			oldItems = oldItems[1:]
		case len(oldItems) == 0 || newItems[0].Key < oldItems[0].Key:
			visit(newItems[0].Key, nil, newItems[0])
			newItems = newItems[1:]
		default:
			visit(oldItems[0].Key, oldItems[0], newItems[0])
			oldItems, newItems = oldItems[1:], newItems[1:]
		}
	}
}

// ToGoValue converts the node to plain Go values, without the nodes that have a mark in omit.
func (n *Node) ToGoValue(omit uint8) any {
	switch n.Kind {
	case Map:
		fields := make(map[string]any, len(n.Items))
		for _, item := range n.ListUnmarked(omit) {
			fields[item.Key] = item.ToGoValue(omit)
		}
		return fields
	case List:
		items := make([]any, 0, len(n.Items))
		for _, item := range n.ListUnmarked(omit) {
			items = append(items, item.ToGoValue(omit))
		}
		return items
	case String:
		return n.Text
	}
	switch n.Text {
	case "null":
		return nil
	case "true", "false":
		return n.Text == "true"
	}
	return json.Number(n.Text)
}

// ListUnmarked returns the items that have none of the marks.
func (n *Node) ListUnmarked(marks uint8) []*Node {
	marked := func(item *Node) bool { return item.Marks&marks != 0 }
	if !slices.ContainsFunc(n.Items, marked) {
		return n.Items
	}
	return slices.DeleteFunc(slices.Clone(n.Items), marked)
}

// FormatPathSegment returns the field path segment for item of n: ".key", `["odd.key"]`, "[name]" or "[0]".
func (n *Node) FormatPathSegment(item *Node, index int) string {
	switch {
	case n.Kind == List && item.GetString("name") != "":
		return "[" + SanitizeLine(item.GetString("name")) + "]"
	case n.Kind == List:
		return "[" + strconv.Itoa(index) + "]"
	case item.Key == "" || strings.ContainsAny(item.Key, ". []") || SanitizeLine(item.Key) != item.Key:
		return "[" + strconv.Quote(SanitizeLine(item.Key)) + "]"
	}
	return "." + item.Key
}

// Clone returns a deep copy of n, which may be nil.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.Items = slices.Clone(n.Items)
	for i, item := range clone.Items {
		clone.Items[i] = item.Clone()
	}
	return &clone
}
