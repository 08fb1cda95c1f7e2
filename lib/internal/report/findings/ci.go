package findings

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// WriteGitHub writes a workflow command for each finding, which WriteGitHub Actions shows as an annotation.
func WriteGitHub(w io.Writer, r *diag.Report) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		fmt.Fprintf(out, "::%s ", formatLevel(f.Severity, "notice"))
		if f.File != "" {
			fmt.Fprintf(out, "file=%s,", property.Replace(terminal.EscapeText(f.File)))
			if f.Line > 0 {
				fmt.Fprintf(out, "line=%d,", f.Line)
			}
		}
		text := strings.TrimSpace(formatMessage(f) + "\n" + f.Remedy)
		fmt.Fprintf(out, "title=%s::%s\n", property.Replace(terminal.EscapeText(string(f.Code))), data.Replace(terminal.EscapeText(text)))
	}
	fmt.Fprintln(out, formatSummary(r))
	return out.Flush()
}

// formatLevel returns the name of s, or lowest for a note.
func formatLevel(s fleet.Severity, lowest string) string {
	if s == fleet.Error || s == fleet.Warning {
		return string(s)
	}
	return lowest
}

func formatMessage(f diag.Finding) string {
	if subject := formatSubject(f); subject != "" {
		return subject + ": " + f.Message
	}
	return f.Message
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          fleet.Code `json:"id"`
	Description sarifText  `json:"shortDescription"`
	Help        sarifText  `json:"help,omitzero"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

type sarifResult struct {
	RuleID    fleet.Code      `json:"ruleId"`
	RuleIndex int             `json:"ruleIndex"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

// WriteSARIF writes the findings as a WriteSARIF 2.1.0 log.
func WriteSARIF(w io.Writer, r *diag.Report) error {
	var run sarifRun
	driver := &run.Tool.Driver
	driver.Name = "drydock"
	// SARIF interprets unescaped brackets in a message as a link.
	bracketEscaper := strings.NewReplacer("[", `\[`, "]", `\]`)
	rules := map[fleet.Code]int{}
	for _, f := range r.Findings {
		if _, listed := rules[f.Code]; !listed {
			rules[f.Code] = len(driver.Rules)
			info, _ := f.Code.Info()
			driver.Rules = append(driver.Rules, sarifRule{f.Code, sarifText{cmp.Or(info.Meaning, string(f.Code))}, sarifText{info.Remedy}})
		}
		result := sarifResult{RuleID: f.Code, RuleIndex: rules[f.Code], Level: formatLevel(f.Severity, "note"), Message: sarifText{bracketEscaper.Replace(formatMessage(f))}}
		// Code scanning requires a location, so a finding without a file is located at the repository root.
		var location sarifLocation
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = (&url.URL{Path: cmp.Or(f.File, ".")}).String(), max(f.Line, 0)
		result.Locations = []sarifLocation{location}
		run.Results = append(run.Results, result)
	}
	return document.Write(w, document.JSON, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
