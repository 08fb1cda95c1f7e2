package fleet

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
)

// bufferSize is large enough that system calls do not show in a profile.
const bufferSize = 256 << 10

// Writer is a [Sink] that encodes records as JSON Lines.
type Writer struct {
	out    *bufio.Writer
	fields bytes.Buffer
}

// NewWriter returns a Writer that buffers what it writes to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{out: bufio.NewWriterSize(w, bufferSize)}
}

// Write writes one line, with "kind" first. It flushes after a Header and Settings,
// so that a consumer can start on its own work, and after an End. Manifests must be
// compact JSON: they are copied unchecked.
func (w *Writer) Write(record Record) error {
	var manifests []jsontext.Value
	fields := record
	if app := asApplication(record); app != nil {
		rest := *app
		manifests, rest.Manifests = rest.Manifests, nil
		fields = &rest
	}
	w.fields.Reset()
	// An error message may quote any bytes of a file.
	if err := json.MarshalWrite(&w.fields, fields, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("encoding a %s record: %w", record.Kind(), err)
	}

	// A bufio.Writer keeps its first error, so only the last write is checked.
	w.out.WriteString(`{"kind":"` + record.Kind() + `",`)
	w.out.Write(w.fields.Bytes()[1 : w.fields.Len()-1])
	if len(manifests) > 0 {
		w.out.WriteString(`,"manifests":[`)
		for i, manifest := range manifests {
			if i > 0 {
				w.out.WriteByte(',')
			}
			w.out.Write(manifest)
		}
		w.out.WriteByte(']')
	}
	if _, err := w.out.WriteString("}\n"); err != nil {
		return err
	}
	switch record.(type) {
	case *Header, *Settings, *End:
		return w.Flush()
	}
	return nil
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error {
	return w.out.Flush()
}
