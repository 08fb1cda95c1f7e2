package fleet

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoder decodes records regardless of whitespace and field order. It scans the manifests, which are most of a stream, only once.
type decoder struct {
	tokens *jsontext.Decoder
	// recordNumber is the number of the record being read, from 1: its line, unless it is pretty-printed.
	recordNumber int
	// fields contains the current record without its manifests.
	fields []byte
}

func newDecoder(r io.Reader) *decoder {
	text := transform.NewReader(bufio.NewReaderSize(r, bufferSize), unicode.BOMOverride(transform.Nop))
	// Checking for duplicate names would double the cost of reading manifests.
	return &decoder{tokens: jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true))}
}

// readRecord returns the next record of a known kind, or io.EOF between records.
func (d *decoder) readRecord() (Record, error) {
	for {
		d.recordNumber++
		record, err := d.decode()
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, fmt.Errorf("%w in record %d", errTruncated, d.recordNumber)
		case errors.Is(err, io.EOF):
			return nil, io.EOF
		case err != nil:
			return nil, d.wrapError(err)
		case record != nil:
			return record, nil
		}
	}
}

func (d *decoder) wrapError(err error) error {
	return fmt.Errorf("record %d: %w", d.recordNumber, err)
}

// decode reads one record, which is nil if its kind is unknown.
func (d *decoder) decode() (Record, error) {
	first, err := d.tokens.ReadToken()
	if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax || err == nil && first.Kind() != '{' {
		return nil, errNotAStream
	}
	if err != nil {
		return nil, err
	}

	var kind string
	var manifests []jsontext.Value
	d.fields = append(d.fields[:0], '{')
	for d.tokens.PeekKind() != '}' {
		name, err := d.tokens.ReadToken()
		if err != nil {
			return nil, err
		}
		switch field := name.String(); {
		case field == "kind":
			err = json.UnmarshalDecode(d.tokens, &kind)
		case field == "manifests" && d.tokens.PeekKind() == '[':
			manifests, err = d.readManifests()
		default:
			err = d.appendField(field)
		}
		if err != nil {
			return nil, err
		}
	}
	if _, err := d.tokens.ReadToken(); err != nil {
		return nil, err
	}
	if kind == "" {
		return nil, errNotAStream
	}

	record := newRecord(kind)
	if record == nil {
		return nil, nil
	}
	if err := json.Unmarshal(append(d.fields, '}'), record); err != nil {
		if semanticErr, ok := errors.AsType[*json.SemanticError](err); ok {
			// The library varies the wording of this error from run to run.
			return nil, fmt.Errorf("%s has a value of the wrong type at %s", kind, semanticErr.JSONPointer)
		}
		return nil, err
	}
	if app := asApplication(record); app != nil {
		app.Manifests = manifests
		if len(app.Object) > 0 {
			err = app.Object.Compact()
		}
	}
	return record, err
}

// appendField reads the next value and appends it to d.fields under name.
func (d *decoder) appendField(name string) error {
	value, err := d.tokens.ReadValue()
	if err != nil {
		return err
	}
	if len(d.fields) > 1 {
		d.fields = append(d.fields, ',')
	}
	d.fields, err = jsontext.AppendQuote(d.fields, name)
	d.fields = append(append(d.fields, ':'), value...)
	return err
}

// readManifests reads the next array and returns its objects as compact JSON.
func (d *decoder) readManifests() ([]jsontext.Value, error) {
	start := d.tokens.InputOffset()
	if _, err := d.tokens.ReadToken(); err != nil {
		return nil, err
	}
	// A pretty-printer always adds whitespace after a colon.
	isIndented := d.tokens.InputOffset()-start > int64(len(":["))

	var manifests []jsontext.Value
	for d.tokens.PeekKind() != ']' {
		value, err := d.tokens.ReadValue()
		if err != nil {
			return nil, err
		}
		if value.Kind() != '{' {
			return nil, fmt.Errorf("manifest %d is not an object", len(manifests)+1)
		}
		value = value.Clone()
		if isIndented {
			if err := value.Compact(); err != nil {
				return nil, err
			}
		}
		manifests = append(manifests, value)
	}
	_, err := d.tokens.ReadToken()
	return manifests, err
}

// asApplication returns record as an Application if its kind has manifests, and otherwise nil.
func asApplication(record Record) *Application {
	switch record := record.(type) {
	case *Application:
		return record
	case *Entry:
		return (*Application)(record)
	}
	return nil
}

func newRecord(kind string) Record {
	switch kind {
	case "Fleet":
		return new(Header)
	case "Resolution":
		return new(Resolution)
	case "Settings":
		return new(Settings)
	case "Application":
		return new(Application)
	case "Entry":
		return new(Entry)
	case "ApplicationSet":
		return new(ApplicationSet)
	case "Root":
		return new(Root)
	case "Diagnostic":
		return new(Diagnostic)
	case "Unreached":
		return new(Unreached)
	case "Coverage":
		return new(Coverage)
	case "ControlPlane":
		return new(ControlPlane)
	case "BaselineComparison":
		return new(BaselineComparison)
	case "Event":
		return new(Event)
	case "End":
		return new(End)
	}
	return nil
}
