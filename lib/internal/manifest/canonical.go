package manifest

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A canonicalWriter turns decoded YAML or JSON into compact JSON with sorted keys.
type canonicalWriter struct {
	out []byte
	// members is a stack of the members of all open objects, innermost last.
	members  []member
	metadata span
	depth    int
}

// maxDepth is below the nesting limit of the JSON decoders, so that the output can be decoded.
const maxDepth = 9000

type member struct {
	name  string
	value any
}

var writerPool = sync.Pool{New: func() any { return new(canonicalWriter) }}

// encodeCanonical returns the JSON of object, and the byte range of its metadata value.
func encodeCanonical(object any) ([]byte, span, error) {
	w := writerPool.Get().(*canonicalWriter)
	defer writerPool.Put(w)
	w.out, w.members, w.metadata = w.out[:0], w.members[:0], span{}
	if err := w.writeValue(object); err != nil {
		return nil, span{}, err
	}
	return slices.Clip(bytes.Clone(w.out)), w.metadata, nil
}

func (w *canonicalWriter) writeValue(value any) error {
	if w.depth == maxDepth {
		return fmt.Errorf("nested more than the limit of %d levels deep", maxDepth)
	}
	w.depth++
	err := w.writeByType(value)
	w.depth--
	return err
}

func (w *canonicalWriter) writeByType(value any) error {
	base := len(w.members)
	switch v := value.(type) {
	case string:
		w.out = appendString(w.out, v)
	case map[any]any:
		for key, value := range v {
			name, err := formatKey(key)
			if err != nil {
				return err
			}
			w.members = append(w.members, member{name, value})
		}
		return w.writeObject(base)
	case map[string]any:
		for name, value := range v {
			w.members = append(w.members, member{name, value})
		}
		return w.writeObject(base)
	case []any:
		return w.writeArray(v)
	case nil:
		w.out = append(w.out, "null"...)
	case bool:
		w.out = strconv.AppendBool(w.out, v)
	case int:
		w.out = strconv.AppendInt(w.out, int64(v), 10)
	case int64:
		w.out = strconv.AppendInt(w.out, v, 10)
	case float64:
		return w.writeFloat(v)
	case json.Number:
		return w.writeNumber(v)
	default:
		text, err := json.Marshal(v)
		if err != nil {
			return err
		}
		plain, err := decodeJSON(text)
		if err != nil {
			return err
		}
		return w.writeValue(plain)
	}
	return nil
}

func (w *canonicalWriter) writeObject(base int) error {
	root, end := len(w.out) == 0, len(w.members)
	slices.SortFunc(w.members[base:], func(a, b member) int { return strings.Compare(a.name, b.name) })
	w.out = append(w.out, '{')
	for i := base; i < end; i++ {
		m := w.members[i]
		if i > base {
			// Argo CD would keep one of the two values nondeterministically.
			if w.members[i-1].name == m.name {
				return fmt.Errorf("the key %q occurs twice with different YAML types: quote both or remove one", m.name)
			}
			w.out = append(w.out, ',')
		}
		w.out = append(appendString(w.out, m.name), ':')
		start := len(w.out)
		if err := w.writeValue(m.value); err != nil {
			return err
		}
		if root && m.name == "metadata" {
			w.metadata = span{start, len(w.out)}
		}
	}
	clear(w.members[base:])
	w.out, w.members = append(w.out, '}'), w.members[:base]
	return nil
}

func (w *canonicalWriter) writeArray(items []any) error {
	w.out = append(w.out, '[')
	for i, item := range items {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		if err := w.writeValue(item); err != nil {
			return err
		}
	}
	w.out = append(w.out, ']')
	return nil
}

func (w *canonicalWriter) writeNumber(n json.Number) error {
	if n != "-0" && !strings.ContainsAny(string(n), ".eE") {
		w.out = append(w.out, n...)
		return nil
	}
	f, _ := n.Float64()
	return w.writeFloat(f)
}

func (w *canonicalWriter) writeFloat(f float64) error {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return errors.New("JSON has no infinite or undefined number: quote the value")
	}
	if f == 0 {
		f = 0 // Drops the sign.
	}
	text, err := json.Marshal(f)
	w.out = append(w.out, text...)
	return err
}

// appendString writes invalid UTF-8 as U+FFFD, as Argo CD does.
func appendString[Text string | []byte](out []byte, text Text) []byte {
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

// formatKey converts a YAML key to a string as YAMLToJSON of sigs.k8s.io/yaml does.
func formatKey(key any) (string, error) {
	switch key := key.(type) {
	case string:
		return key, nil
	case bool, int, int64:
		return fmt.Sprint(key), nil
	case float64:
		return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf", "NaN", ".nan").Replace(strconv.FormatFloat(key, 'g', -1, 32)), nil
	}
	return "", errors.New("a key is null or too large a number: quote it")
}

// decodeJSON decodes the first value of text, with numbers as json.Number to preserve their precision.
func decodeJSON(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	return value, err
}
