package rendercmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/listing"
	"github.com/kubectl-drydock/drydock/lib/internal/report/outputdir"
	"github.com/kubectl-drydock/drydock/lib/internal/report/progress"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// renderFlags contains the command's own flags.
type renderFlags struct {
	format, outputDirectory             string
	list, forConsumer, servesValidation bool
}

func (r *renderFlags) run(ctx context.Context, invocation *cli.Invocation) error {
	go func() { cli.Exit(drydock.WatchMemory(invocation.Request)) }()
	if r.servesValidation {
		return serveValidation(ctx, invocation.Request)
	}
	if r.forConsumer {
		ctx, cancel := cli.WithParentLifetime(ctx)
		defer cancel()
		// The consumer reads any error from the stream and determines the exit code.
		if r.renderToSink(ctx, invocation.Request, fleet.NewWriter(os.Stdout)) != nil {
			return cli.ExitIncomplete
		}
		return nil
	}

	request := invocation.Request
	request.List = request.List || r.list
	format := chooseFormat(r.format, r.outputDirectory)
	if format == "yaml" || r.outputDirectory != "" {
		// YAML and --output-dir contain only the manifests of the new side, so no baseline is rendered.
		request.RefOrig, request.PathOrig, request.Paired = "", "", false
	}
	collector := &diag.Collector{Strict: request.Strict}
	sinks := fleet.Tee{collector}
	var files *outputdir.Writer
	if r.outputDirectory != "" {
		dir, err := filepath.Abs(r.outputDirectory)
		if request.List {
			err = errors.New("--list renders no manifests for --output-dir to write")
		}
		if err != nil {
			writeUsageError(err, map[string]string{"output": r.format, "output-dir": r.outputDirectory})
			return err
		}
		files = outputdir.New(r.outputDirectory, request.ShowSecrets)
		defer files.Close()
		request.Exclude, sinks = append(request.Exclude, dir), append(sinks, files)
	}
	if format != "" {
		sinks = append(sinks, newOutputSink(format))
	}
	if err := r.renderToSink(ctx, request, sinks); err != nil {
		return err
	}

	report := collector.Report()
	if report.Header.Paired && format == "json" {
		// The diff decides whether a failure in a paired stream is an error.
		return nil
	}
	if files != nil {
		cli.Notef("Wrote %s to %s.", textutil.FormatCount(files.FileCount(), "file"), r.outputDirectory)
	}
	return cli.ReportExitStatus(report, request.Strict)
}

func (r *renderFlags) renderToSink(ctx context.Context, request fleet.Request, sink fleet.Sink) error {
	client := drydock.Client{Isolate: true}
	// The progress bar is disabled if standard output writes to the terminal during the render, or if this is a
	// baseline render and the new side's renderer already shows one.
	isTerminalInUse := r.format != "" && r.format != "table" && terminal.IsTerminal(os.Stdout) || request.BaselineOnly
	if !isTerminalInUse && terminal.IsTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
		bar := progress.Start(os.Stderr)
		defer bar.Stop()
		client.Progress, client.Fetching, sink = bar.SetProgress, bar.SetFetching, fleet.Tee{bar, sink}
	}
	return client.Render(ctx, request, sink)
}

// chooseFormat returns "" where nothing goes to standard output.
func chooseFormat(requestedFormat, dir string) string {
	switch {
	case requestedFormat != "" || dir != "":
		return requestedFormat
	case terminal.IsTerminal(os.Stdout):
		return "table"
	}
	return "json"
}

func newOutputSink(format string) fleet.Sink {
	switch {
	case format == "table":
		return listing.NewTableSink(os.Stdout)
	case format == "name":
		return listing.NewNameSink(os.Stdout)
	case format == "yaml":
		return listing.NewYAMLSink(os.Stdout)
	case terminal.IsTerminal(os.Stdout):
		return listing.NewTerminalJSONSink(os.Stdout)
	}
	return fleet.NewWriter(os.Stdout)
}

// writeUsageError writes reason as a stream with an error, because a consumer treats an empty pipe as no input
// and renders the current directory.
func writeUsageError(reason error, flags map[string]string) {
	switch chooseFormat(flags["output"], flags["output-dir"]) {
	case "", "table", "name", "yaml":
		return
	}
	stream := newOutputSink("json")
	// Write errors are ignored: the caller also prints reason to standard error.
	_ = stream.Write(&fleet.Header{APIVersion: fleet.APIVersion})
	_ = stream.Write(&fleet.End{Error: reason.Error()})
}
