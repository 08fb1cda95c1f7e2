// Package diffcmd is the command line of kubectl drydock-diff.
package diffcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/report"
)

const help = `Exits with 0 if nothing changes, 1 if something does or a --fail-on gate is
tripped, and 2 if the result is incomplete.

Examples:
  kubectl drydock-diff                          # the working tree against its merge base
  kubectl drydock-diff --ref-orig v1.4.0 --app web
  kubectl drydock-diff -o markdown --exit-code=false --fail-on deletion,immutable
  kubectl drydock-render --ref-orig main | kubectl drydock-diff -o html > diff.html
  kubectl drydock-render | kubectl drydock-diff last-release.jsonl -`

type flags struct {
	diff.Options
	format, color string
	maxBytes      int
	exitCode      bool
}

// Main runs the plugin and exits.
func Main() {
	f := &flags{format: "unified", color: "auto", maxBytes: report.DefaultMaxBytes, exitCode: true, Context: 3}
	cli.Main(&cli.Command{
		Name: "diff", Summary: "show what a change does to an Argo CD repository's Applications", Help: help,
		Arguments: "[OLD [NEW]]", MaxArguments: 2, Run: f.run,
		Flags: []cli.Flag{
			cli.OutputFlag(&f.format, "unified", "summary", "markdown", "html", "json", "yaml"),
			cli.ChoiceFlag("color", "`WHEN` to colour text", &f.color, "auto", "always", "never"),
			cli.IntFlag("unified U", "show `N` lines around each change", &f.Context),
			cli.IntFlag("max-bytes", "fit Markdown into `N` bytes", &f.maxBytes),
			cli.BoolFlag("exit-code", "exit with 1 if there are differences", &f.exitCode),
			cli.ListFlag("fail-on", "exit with 1 on this `CLASS` of risk: "+strings.Join(diff.ListGates(), ", "), &f.Policy.FailOn, diff.ListGates()...),
			cli.BoolFlag("show-ignored-fields", "also show chart and version labels, and pods' checksum annotations", &f.Policy.ShowIgnoredFields),
			cli.ListFlag("strip-attr", "leave out the labels and annotations with this `KEY`", &f.Policy.StripAttrs),
			cli.ListFlag("skip-kind", "leave out the resources of this `KIND`", &f.Policy.SkipKinds),
			cli.BoolFlag("skip-crds", "leave out CustomResourceDefinitions", &f.Policy.SkipCRDs),
			cli.BoolFlag("skip-secrets", "leave out Secrets", &f.Policy.SkipSecrets),
		},
	})
}

func (f *flags) run(ctx context.Context, invocation *cli.Invocation) error {
	if f.Context < 0 {
		return errors.New("-U needs a number of lines, 0 or more")
	}
	if f.maxBytes < report.MinMaxBytes {
		return fmt.Errorf("--max-bytes must be at least %d", report.MinMaxBytes)
	}
	input, err := invocation.OpenComparison(ctx)
	if err != nil {
		return err
	}
	f.AllowEmpty = invocation.Request.AllowEmpty || invocation.Request.Shard.Count > 0
	validator := invocation.NewValidator(ctx, cmp.Or(input.Paired, input.New))
	defer validator.Close()
	f.Validate = validator.Validate
	before, after := input.Sources()
	result, err := diff.Compare(before, after, f.Options)
	if err != nil {
		return err
	}
	if result.Compared+len(result.NotChecked)+len(result.Failures) == 0 && !f.AllowEmpty {
		return errors.New("there is no Application to compare; if that is expected, give --allow-empty")
	}
	if err := f.printResult(result); err != nil {
		return err
	}

	causes := result.Incomplete(invocation.Request.Strict)
	for _, cause := range causes {
		cli.Notef("error: %s", cause)
	}
	if len(result.Gates) > 0 {
		cli.Notef("The change fails on: %s", strings.Join(result.Gates, ", "))
	}
	switch {
	case len(causes) > 0:
		return cli.ExitIncomplete
	case len(result.Gates) > 0 || f.exitCode && result.Differs():
		return cli.ExitFound
	}
	return nil
}

func (f *flags) printResult(result *diff.Result) error {
	switch f.format {
	case "unified":
		if report.IsEmpty(result) {
			return report.Unified(os.Stderr, result, f.shouldUseColor(os.Stderr))
		}
		return report.Unified(os.Stdout, result, f.shouldUseColor(os.Stdout))
	case "summary":
		return report.Summary(os.Stdout, result, f.shouldUseColor(os.Stdout))
	case "markdown":
		return report.Markdown(os.Stdout, result, f.maxBytes)
	case "html":
		return report.HTML(os.Stdout, result)
	}
	return document.Write(os.Stdout, f.format, result)
}

func (f *flags) shouldUseColor(out *os.File) bool {
	return f.color == "always" || f.color == "auto" && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && terminal.IsTerminal(out)
}
