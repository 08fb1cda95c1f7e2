// Package rendercmd is the command line of kubectl drydock-render.
package rendercmd

import (
	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/internal/logfilter"
)

const help = `Finds the Applications, ApplicationSets and their children, and renders them as
Argo CD would, without a cluster. To a pipe it writes the stream that the other
plugins read, and to a terminal a table.

Examples:
  kubectl drydock-render                                 # every Application, and whether it renders
  kubectl drydock-render --app web -o yaml               # the manifests of one
  kubectl drydock-render --output-dir rendered           # one file for each resource
  kubectl drydock-render --ref-orig main | kubectl drydock-diff
  kubectl drydock-render | tee fleet.jsonl | kubectl drydock-images -o name

Exits with 0, or with 2 if an Application or an ApplicationSet fails or none is found.`

// Main runs the plugin and exits.
func Main() {
	logfilter.DisableGlobalLoggers()
	if served, err := drydock.ServeWorker(); served {
		cli.Exit(err)
	}

	var r renderFlags
	cli.Main(&cli.Command{
		Name:    "render",
		Summary: "render every Argo CD Application of a repository",
		Help:    help,
		Flags: []cli.Flag{
			cli.OutputFlag(&r.format, "json", "yaml", "table", "name"),
			cli.BoolFlag("list", "only discover Applications, rendering just the sources that discovery requires", &r.list),
			cli.DirectoryFlag("output-dir", "write one YAML file for each resource below this `DIR`", &r.outputDirectory),
			cli.BoolFlag(cli.ConsumerFlag, "", &r.forConsumer),
			cli.BoolFlag(cli.ValidatorFlag, "", &r.servesValidation),
		},
		Run:          r.run,
		OnUsageError: writeUsageError,
		Subcommands:  []*cli.Command{newInitCommand(), newCacheCommand()},
	})
}
