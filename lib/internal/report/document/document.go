// Package document writes values as JSON or YAML that is safe to show on a terminal.
package document

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"

	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// The formats.
const (
	JSON = "json"
	YAML = "yaml"
)

// Write writes a value by its JSON field names: as YAML, or else as indented JSON.
func Write(w io.Writer, format string, value any) error {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if format != YAML {
		data = append(terminal.EscapeJSON(data), '\n')
	} else if data, err = ToYAML(data); err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}
