package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"sync"
)

// Fields is one level of a JSON object from a manifest, sorted by name, with
// its values unparsed. It lets a few fields be read or changed cheaply.
type Fields []Field

// Field is one member of an object.
type Field struct {
	Name  []byte
	Value jsontext.Value
}

type fieldReader struct {
	text    bytes.Buffer
	decoder jsontext.Decoder
}

var fieldReaders = sync.Pool{New: func() any { return new(fieldReader) }}

// ParseFields returns the members of object, which must be part of a manifest's JSON. It returns nil for other value types.
func ParseFields(object jsontext.Value) Fields {
	if object.Kind() != '{' {
		return nil
	}
	r := fieldReaders.Get().(*fieldReader)
	defer fieldReaders.Put(r)
	r.text = *bytes.NewBuffer(object)
	r.decoder.Reset(&r.text, jsontext.AllowDuplicateNames(true))
	next := func() jsontext.Value {
		value, _ := r.decoder.ReadValue()
		end := int(r.decoder.InputOffset())
		return object[end-len(value) : end : end]
	}
	_, _ = r.decoder.ReadToken()
	fields := make(Fields, 0, 6)
	for r.decoder.PeekKind() == '"' {
		quoted := next()
		name := []byte(quoted[1 : len(quoted)-1])
		if bytes.IndexByte(name, '\\') >= 0 {
			name, _ = jsontext.AppendUnquote(nil, quoted)
		}
		fields = append(fields, Field{name, next()})
	}
	return fields
}

func (f Fields) findIndex(name string) (int, bool) {
	for i, field := range f {
		if string(field.Name) >= name {
			return i, string(field.Name) == name
		}
	}
	return len(f), false
}

// Get returns a field's value, or nil.
func (f Fields) Get(name string) jsontext.Value {
	if i, found := f.findIndex(name); found {
		return f[i].Value
	}
	return nil
}

// GetString returns the value of the field name, or "" if it is not a string.
func (f Fields) GetString(name string) string {
	return unquote(f.Get(name))
}

// Set adds or replaces a field. The value must be compact, with sorted keys.
func (f *Fields) Set(name string, value jsontext.Value) {
	if i, found := f.findIndex(name); found {
		(*f)[i].Value = value
	} else {
		*f = slices.Insert(*f, i, Field{[]byte(name), value})
	}
}

// SetString is Set for a string.
func (f *Fields) SetString(name, text string) {
	f.Set(name, appendString(make([]byte, 0, len(text)+2), text))
}

// Delete removes a field, if it is there.
func (f *Fields) Delete(name string) {
	if i, found := f.findIndex(name); found {
		*f = slices.Delete(*f, i, i+1)
	}
}

// JSON returns f as a compact JSON object.
func (f Fields) JSON() jsontext.Value {
	return f.appendTo(make([]byte, 0, f.size()))
}

func (f Fields) size() int {
	size := len("{}")
	for _, field := range f {
		size += len(field.Name) + len(`"":,`) + len(field.Value)
	}
	return size
}

func (f Fields) appendTo(out []byte) []byte {
	out = append(out, '{')
	for i, field := range f {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(appendString(out, field.Name), ':'), field.Value...)
	}
	return append(out, '}')
}

func unquote(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	var buffer [128]byte
	text, _ := jsontext.AppendUnquote(buffer[:0], value)
	return string(text)
}

// Metadata returns the JSON of the metadata field without parsing, or an empty value if the field is absent.
func (m Manifest) Metadata() jsontext.Value {
	return m.JSON[m.metadata.start:m.metadata.end:m.metadata.end]
}

// Labels returns the labels whose values are strings.
func (m Manifest) Labels() map[string]string { return m.getMetadataMap("labels") }

// Annotations returns the annotations whose values are strings.
func (m Manifest) Annotations() map[string]string { return m.getMetadataMap("annotations") }

func (m Manifest) getMetadataMap(name string) map[string]string {
	fields := ParseFields(ParseFields(m.Metadata()).Get(name))
	if len(fields) == 0 {
		return nil
	}
	texts := make(map[string]string, len(fields))
	for _, field := range fields {
		if field.Value.Kind() == '"' {
			texts[string(field.Name)] = unquote(field.Value)
		}
	}
	return texts
}

// WithMetadata returns a copy of m with its metadata replaced, without parsing the other fields. m must have a metadata field.
func (m Manifest) WithMetadata(metadata Fields) Manifest {
	before, after := m.JSON[:m.metadata.start], m.JSON[m.metadata.end:]
	out := make([]byte, 0, len(before)+metadata.size()+len(after))
	out = metadata.appendTo(append(out, before...))
	m.metadata.end = len(out)
	m.JSON = slices.Clip(append(out, after...))
	m.Namespace, m.Name, m.GenerateName = metadata.GetString("namespace"), metadata.GetString("name"), metadata.GetString("generateName")
	return m
}

// WithFields returns a copy of m with its top-level fields replaced. apiVersion, kind and metadata must be unchanged.
func (m Manifest) WithFields(fields Fields) Manifest {
	m.JSON = slices.Clip(fields.JSON())
	if i, found := fields.findIndex("metadata"); found {
		end := len(fields[:i+1].JSON()) - len("}")
		m.metadata = span{end - len(fields[i].Value), end}
	}
	return m
}
