package findings

import (
	"io"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
)

// Sections selects what a report contains besides its findings.
type Sections struct {
	Settings, CacheEvents, PluginExecutions bool
}

// optionalSections has a nil list for a section that was not requested.
type optionalSections struct {
	Settings         []*fleet.Settings `json:"settings,omitzero"`
	CacheEvents      []*fleet.Event    `json:"cacheEvents,omitzero"`
	PluginExecutions []*fleet.Event    `json:"pluginExecutions,omitzero"`
}

func (s Sections) collect(r *diag.Report) (e optionalSections) {
	events := func(isPlugin bool) []*fleet.Event {
		return slices.DeleteFunc(append([]*fleet.Event{}, r.Events...), func(e *fleet.Event) bool { return (e.Type == "plugin") != isPlugin })
	}
	if s.Settings {
		e.Settings = append([]*fleet.Settings{}, r.Settings...)
	}
	if s.CacheEvents {
		e.CacheEvents = events(false)
	}
	if s.PluginExecutions {
		e.PluginExecutions = events(true)
	}
	return e
}

// WriteText writes the selected sections as YAML, followed by a blank line.
func (s Sections) WriteText(w io.Writer, r *diag.Report) error {
	if s == (Sections{}) {
		return nil
	}
	if err := document.Write(w, document.YAML, s.collect(r)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// WriteData writes the findings and the sections as JSON or YAML.
func (s Sections) WriteData(w io.Writer, format string, r *diag.Report) error {
	return document.Write(w, format, struct {
		Diagnostics  []diag.Finding `json:"diagnostics"`
		Applications int            `json:"applications"`
		Rendered     bool           `json:"rendered"`
		Checks       []fleet.Check  `json:"checks"`
		Preexisting  int            `json:"preexisting,omitzero"`
		Filtered     bool           `json:"filtered,omitzero"`
		optionalSections
	}{r.Findings, r.CountApplications(), !r.Header.Listed, r.Header.Checks, r.Preexisting, r.Filtered, s.collect(r)})
}

// WriteResultData writes the results and the findings as JSON or YAML.
func WriteResultData(w io.Writer, format string, r *diag.Report) error {
	return document.Write(w, format, struct {
		Results     []diag.Result     `json:"results"`
		Summary     diag.ResultCounts `json:"summary"`
		Checks      []fleet.Check     `json:"checks"`
		Diagnostics []diag.Finding    `json:"diagnostics"`
	}{r.Results, r.CountResults(), r.Header.Checks, r.Findings})
}
