// Package diagcmd is the command line of kubectl drydock-diag.
package diagcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/findings"
	"github.com/kubectl-drydock/drydock/lib/internal/report/table"
)

const help = `Finds before the merge what Argo CD or the cluster would reject after it. By
default it only discovers Applications; --render renders and checks them all.
With a baseline it reports only what the change introduces.

Examples:
  kubectl drydock-diag
  kubectl drydock-diag --render --ref-orig main -o github   # annotate a pull request
  kubectl drydock-diag --settings -o yaml                   # the Argo CD settings that were found
  kubectl drydock-diag test -o junit > report.xml
  kubectl drydock-diag explain application.failed

Exits with 0, with 1 if there is an error finding, or with 2 if the result is incomplete.`

const testHelp = `Renders and checks every Application, and prints PASS, FAIL or SKIPPED for each.

Examples:
  kubectl drydock-diag test
  kubectl drydock-diag test --app web
  kubectl drydock-render --check all | kubectl drydock-diag test -o junit`

// flags contains the command's own flags.
type flags struct {
	format   string
	render   bool
	sections findings.Sections
}

// Main runs the plugin and exits.
func Main() {
	f := &flags{format: "text"}
	cli.Main(&cli.Command{
		Name: "diag", Summary: "find what is wrong with an Argo CD repository", Help: help, Arguments: "[STREAM]", MaxArguments: 1,
		Flags: []cli.Flag{
			cli.OutputFlag(&f.format, "text", document.JSON, document.YAML, "sarif", "github"),
			cli.BoolFlag("render", "render every Application, and run every check", &f.render),
			cli.BoolFlag("settings", "add the Argo CD settings, without secrets and with Lua as digests", &f.sections.Settings),
			cli.BoolFlag("cache-events", "render, and add what was fetched or found in the cache", &f.sections.CacheEvents),
			cli.BoolFlag("plugin-executions", "render, and add the plugins that were run", &f.sections.PluginExecutions),
		},
		Run: f.runDiagnose,
		Subcommands: []*cli.Command{{
			Name: "test", Summary: "print PASS, FAIL or SKIPPED for each Application", Help: testHelp, Arguments: "[STREAM]", MaxArguments: 1,
			Flags: []cli.Flag{cli.OutputFlag(&f.format, "text", document.JSON, document.YAML, "junit")},
			Run:   f.runTest,
		}, {
			Name: "explain", Summary: "describe a diagnostic code, or list all codes", Arguments: "[CODE]", MaxArguments: 1, RendererFlags: []string{},
			Run: explainCode, ListCandidates: listCodes,
		}},
	})
}

func (f *flags) runDiagnose(ctx context.Context, invocation *cli.Invocation) error {
	if f.sections != (findings.Sections{}) && (f.format == "sarif" || f.format == "github") {
		return errors.New("-o " + f.format + " contains only findings: use text, json or yaml for settings and events")
	}
	invocation.Request.CacheEvents, invocation.Request.PluginEvents = f.sections.CacheEvents, f.sections.PluginExecutions
	report, err := collectReport(ctx, invocation, f.render || f.sections.CacheEvents || f.sections.PluginExecutions)
	if err != nil {
		return err
	}
	switch f.format {
	case "text":
		if err = f.sections.WriteText(os.Stdout, report); err == nil {
			err = findings.WriteText(os.Stdout, report)
		}
	case "sarif":
		err = findings.WriteSARIF(os.Stdout, report)
	case "github":
		err = findings.WriteGitHub(os.Stdout, report)
	default:
		err = f.sections.WriteData(os.Stdout, f.format, report)
	}
	return getExitStatus(report, err)
}

func (f *flags) runTest(ctx context.Context, invocation *cli.Invocation) error {
	report, err := collectReport(ctx, invocation, true)
	if err != nil {
		return err
	}
	switch f.format {
	case "text":
		err = findings.WriteResults(os.Stdout, report)
	case "junit":
		err = findings.WriteJUnit(os.Stdout, report)
	default:
		err = findings.WriteResultData(os.Stdout, f.format, report)
	}
	return getExitStatus(report, err)
}

// collectReport reads the input stream into a report. If it starts the renderer, it requests every check that is
// possible with the given value of render.
func collectReport(ctx context.Context, invocation *cli.Invocation, render bool) (*diag.Report, error) {
	request := &invocation.Request
	request.List = !render && len(request.Checks) == 0
	diag.PrepareRequest(request)
	stream, err := invocation.OpenStream(ctx)
	if err != nil {
		return nil, err
	}
	collector := &diag.Collector{Strict: request.Strict}
	if err := fleet.Copy(collector, stream); err != nil {
		return nil, err
	}
	if missing := slices.DeleteFunc(slices.Clone(request.Checks), func(c fleet.Check) bool { return slices.Contains(stream.Header.Checks, c) }); len(missing) > 0 {
		cli.Notef("The stream was rendered without the checks %v: `kubectl drydock-render --check all` runs them.", missing)
	}
	if request.CacheEvents && stream.Name != "" {
		cli.Notef("A saved or piped stream contains no cache events: use --path instead of a stream to show them.")
	}
	return collector.ReportIntroduced(), nil
}

func getExitStatus(report *diag.Report, err error) error {
	if err == nil && report.Count(fleet.Error) > 0 {
		return cli.ExitFound
	}
	return err
}

func listCodes() (all []string) {
	for _, info := range fleet.ListCodes() {
		all = append(all, string(info.Code))
	}
	return all
}

func explainCode(_ context.Context, invocation *cli.Invocation) error {
	if len(invocation.Arguments) == 0 {
		var rows [][]string
		for _, info := range fleet.ListCodes() {
			rows = append(rows, []string{string(info.Code), string(info.Severity), info.Meaning})
		}
		return table.Write(os.Stdout, []string{"CODE", "SEVERITY", "MEANING"}, rows)
	}
	info, known := fleet.Code(invocation.Arguments[0]).Info()
	if !known {
		return fmt.Errorf("there is no code %q: `kubectl drydock-diag explain` lists them", invocation.Arguments[0])
	}
	return findings.WriteCodeInfo(os.Stdout, info)
}
