package findings

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// WriteResults writes a PASS, FAIL or SKIPPED line for each result, and then a summary.
func WriteResults(w io.Writer, r *diag.Report) error {
	out := bufio.NewWriter(w)
	for _, result := range r.Results {
		text := terminal.EscapeLine(string(result.Status) + " " + formatTitle(result))
		if len(result.Reasons) > 0 {
			text += ": " + terminal.EscapeBlock(strings.Join(result.Reasons, "\n"))
		}
		fmt.Fprintln(out, text)
	}
	t := r.CountResults()
	fmt.Fprintf(out, "\n%d passed, %d failed, %d skipped.%s\n", t.Passed, t.Failed, t.Skipped, formatOmissions(r))
	if n := r.Count(fleet.Warning); n > 0 {
		fmt.Fprintf(out, "`kubectl drydock-diag --render` lists %s.\n", textutil.FormatCount(n, "warning"))
	}
	return out.Flush()
}

func formatTitle(r diag.Result) string {
	name := fleet.Name{Namespace: r.Namespace, Name: r.Name}.FormatWithEnvironment(r.Environment)
	if r.Kind == "Application" {
		return name
	}
	return strings.TrimSpace(r.Kind + " " + name)
}

// WriteJUnit writes a test case for each result.
func WriteJUnit(w io.Writer, r *diag.Report) error {
	type outcome struct {
		Message string `xml:"message,attr"`
		Detail  string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure *outcome `xml:"failure"`
		Skipped *outcome `xml:"skipped"`
	}
	type counts struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Skipped  int    `xml:"skipped,attr"`
	}
	var report struct {
		XMLName xml.Name `xml:"testsuites"`
		counts
		Suite struct {
			counts
			Cases []testCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	tally := r.CountResults()
	report.counts = counts{Name: "drydock", Tests: len(r.Results), Failures: tally.Failed, Skipped: tally.Skipped}
	report.Suite.counts = report.counts
	for _, result := range r.Results {
		c := testCase{Name: terminal.EscapeLine(formatTitle(result)), Class: result.Kind}
		detail := terminal.EscapeText(strings.Join(result.Reasons, "\n"))
		message, _, _ := strings.Cut(detail, "\n")
		switch result.Status {
		case fleet.Fail:
			c.Failure = &outcome{message, detail}
		case fleet.Skipped:
			c.Skipped = &outcome{Message: message}
		}
		report.Suite.Cases = append(report.Suite.Cases, c)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
