// Package listing implements the renderer's human-readable output formats. Each is a [fleet.Sink] that shows the new side of a stream.
package listing

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/table"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// applicationSink calls onApplication for every Application of the new side, and onEnd after an End without an error.
type applicationSink struct {
	onApplication func(app *fleet.Application, listed bool) error
	onEnd         func() error
	listed        bool
}

func (s *applicationSink) Write(record fleet.Record) error {
	switch record := record.(type) {
	case *fleet.Header:
		s.listed = record.Listed
	case *fleet.Application:
		if record.Side == fleet.Head {
			return s.onApplication(record, s.listed)
		}
	case *fleet.End:
		if record.Error == "" {
			return s.onEnd()
		}
	}
	return nil
}

// NewTableSink writes a row for each Application.
func NewTableSink(w io.Writer) fleet.Sink {
	var rows [][]string
	return &applicationSink{
		onApplication: func(app *fleet.Application, listed bool) error {
			var status, resources string
			if !listed || app.Status == fleet.Fail {
				status = string(app.Status)
			}
			if app.Status == fleet.Pass {
				resources = strconv.Itoa(len(app.Manifests))
			}
			rows = append(rows, []string{app.Environment, app.Namespace, app.Name, status, resources,
				strings.Join(app.SourceTypes, ","), formatDestination(app.Destination), formatOrigin(app.Origin)})
			return nil
		},
		onEnd: func() error {
			return table.Write(w, []string{"ENVIRONMENT", "NAMESPACE", "NAME", "STATUS", "RESOURCES", "SOURCE", "DESTINATION", "ORIGIN"}, rows)
		},
	}
}

func formatDestination(d fleet.Destination) string {
	cluster := cmp.Or(d.Name, strings.TrimPrefix(d.Server, "https://"))
	if cluster == "kubernetes.default.svc" {
		cluster = "in-cluster"
	}
	return strings.TrimSuffix(cluster+"/"+d.Namespace, "/")
}

func formatOrigin(o fleet.Origin) string {
	switch {
	case o.Set.Name != "":
		return "set " + o.Set.Name
	case o.Parent.Name != "":
		return "parent " + o.Parent.Name
	}
	return cmp.Or(o.File, o.Entry)
}

// NewNameSink writes each "namespace/name" once, as --app takes it.
func NewNameSink(w io.Writer) fleet.Sink {
	out, seen := bufio.NewWriter(w), map[fleet.Name]bool{}
	return &applicationSink{
		onApplication: func(app *fleet.Application, _ bool) (err error) {
			if name := app.ID(); !seen[name] {
				seen[name] = true
				_, err = fmt.Fprintln(out, terminal.EscapeLine(name.String()))
			}
			return err
		},
		onEnd: out.Flush,
	}
}

// NewYAMLSink writes every manifest as a document or, for a stream that only lists, every Application.
func NewYAMLSink(w io.Writer) fleet.Sink {
	out, converter := bufio.NewWriterSize(w, 64<<10), document.NewConverter()
	return &applicationSink{
		onApplication: func(app *fleet.Application, listed bool) error {
			objects := app.Manifests
			if listed && len(app.Object) > 0 {
				objects = []jsontext.Value{app.Object}
			}
			texts, err := converter.ConvertAll(objects)
			if err != nil {
				return fmt.Errorf("%s: %w", app.ID(), err)
			}
			for i, text := range texts {
				if _, err := fmt.Fprintf(out, "---\n# Application: %s\n%s%s", terminal.EscapeLine(app.ID().FormatWithEnvironment(app.Environment)), document.FormatNotice(objects[i], app.FakeValues), text); err != nil {
					return err
				}
			}
			return nil
		},
		onEnd: out.Flush,
	}
}

// NewTerminalJSONSink returns a sink that writes the stream with terminal control characters escaped.
func NewTerminalJSONSink(w io.Writer) fleet.Sink {
	s := &terminalJSON{out: w}
	s.stream = fleet.NewWriter(&s.line)
	return s
}

type terminalJSON struct {
	out    io.Writer
	line   bytes.Buffer
	stream *fleet.Writer
}

func (s *terminalJSON) Write(record fleet.Record) error {
	s.line.Reset()
	if err := cmp.Or(s.stream.Write(record), s.stream.Flush()); err != nil {
		return err
	}
	_, err := s.out.Write(terminal.EscapeJSON(s.line.Bytes()))
	return err
}
