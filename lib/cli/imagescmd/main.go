// Package imagescmd is the command line of kubectl drydock-images.
package imagescmd

import (
	"context"
	"errors"
	"os"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/images"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
	"github.com/kubectl-drydock/drydock/lib/internal/report/imagelist"
)

const help = `Lists every image, with the Applications and workloads that use it.

Examples:
  kubectl drydock-images
  kubectl drydock-images --env production -o name
  kubectl drydock-render | tee fleet.jsonl | kubectl drydock-images -o json
  kubectl drydock-images diff --ref-orig main

Exits with 0, or with 2 if an Application or an ApplicationSet fails or none is found.`

const diffHelp = `Pairs old and new images by repository, and marks major changes and downgrades.

Examples:
  kubectl drydock-images diff                            # the working tree against its merge base
  kubectl drydock-images diff -o name --exit-code=false  # the new images, for a scanner
  kubectl drydock-images diff last-release.jsonl today.jsonl -o markdown

Exits with 0, with 1 if images change, or with 2 if the result is incomplete.`

// flags contains the command's own flags.
type flags struct {
	format   string
	exitCode bool
}

// Main runs the plugin and exits.
func Main() {
	f := &flags{format: "table", exitCode: true}
	cli.Main(&cli.Command{
		Name: "images", Summary: "list the container images that an Argo CD repository deploys", Help: help, Arguments: "[STREAM]", MaxArguments: 1,
		Flags: []cli.Flag{cli.OutputFlag(&f.format, "table", "name", document.JSON, document.YAML)},
		Run:   f.runList,
		Subcommands: []*cli.Command{{
			Name: "diff", Summary: "show the images that a change adds, removes or replaces", Help: diffHelp, Arguments: "[OLD [NEW]]", MaxArguments: 2,
			Flags: []cli.Flag{
				cli.OutputFlag(&f.format, "table", "name", document.JSON, document.YAML, "markdown"),
				cli.BoolFlag("exit-code", "exit with 1 if images change", &f.exitCode),
			},
			Run: f.runDiff,
		}},
	})
}

func (f *flags) runList(ctx context.Context, invocation *cli.Invocation) error {
	if invocation.Request.RefOrig != "" || invocation.Request.PathOrig != "" {
		cli.Notef("Listing every image of the new side: `kubectl drydock-images diff` compares it with the baseline.")
		invocation.Request.RefOrig, invocation.Request.PathOrig = "", ""
	}
	stream, err := invocation.OpenStream(ctx)
	if err != nil {
		return err
	}
	inventory, collector := images.NewInventory(), &diag.Collector{Strict: invocation.Request.Strict}
	if err := fleet.Copy(fleet.Tee{inventory, collector}, stream); err != nil {
		return err
	}
	list := inventory.Images()
	if err := imagelist.WriteList(os.Stdout, f.format, list); err != nil {
		return err
	}
	for _, image := range list {
		if image.Invalid {
			cli.Notef("warning: %s: %q is not a valid image reference", image.Applications[0], image.Image)
		} else if image.Masked && f.format == "name" {
			cli.Notef("warning: %s: %q is left out, as it is encrypted or comes from a vault", image.Applications[0], image.Image)
		}
	}
	if len(list) == 0 && f.format == "table" {
		cli.Notef("No images found.")
	}
	return cli.ReportExitStatus(collector.Report(), invocation.Request.Strict)
}

func (f *flags) runDiff(ctx context.Context, invocation *cli.Invocation) error {
	input, err := invocation.OpenComparison(ctx)
	if err != nil {
		return err
	}
	difference, err := images.Diff(input.Sources())
	if err != nil {
		return err
	}
	if difference.Compared+len(difference.Failed) == 0 && !invocation.Request.AllowEmpty && invocation.Request.Shard.Count == 0 {
		return errors.New("neither side has an Application to compare; --allow-empty accepts that")
	}
	if err := imagelist.WriteDiff(os.Stdout, os.Stderr, f.format, difference); err != nil {
		return err
	}
	switch {
	case len(difference.Failed) > 0 || invocation.Request.Strict && len(difference.NotChecked) > 0:
		return cli.ExitIncomplete
	case len(difference.Changes) > 0 && f.exitCode:
		return cli.ExitFound
	}
	return nil
}
