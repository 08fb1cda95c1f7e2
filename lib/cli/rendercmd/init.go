package rendercmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
)

const initHelp = `Writes the environments and entries that drydock infers, or that the flags name,
so that you can correct and commit them. It never replaces a file.

Examples:
  kubectl drydock-render init
  kubectl drydock-render init --entry bootstrap --dry-run`

func newInitCommand() *cli.Command {
	var dryRun bool
	return &cli.Command{
		Name: "init", Summary: "write a " + config.FileName + " from what is inferred", Help: initHelp,
		Flags: []cli.Flag{cli.BoolFlag("dry-run", "print the file, and write nothing", &dryRun)},
		Run: func(ctx context.Context, invocation *cli.Invocation) error {
			client := drydock.Client{Isolate: true}
			content, err := client.Configuration(ctx, invocation.Request)
			if err != nil {
				return err
			}
			if dryRun {
				_, err = os.Stdout.Write(content)
				return err
			}
			name := filepath.Join(invocation.Request.Path, config.FileName)
			file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists: remove it to generate a new one", name)
			}
			if err != nil {
				return err
			}
			_, err = file.Write(content)
			if err = errors.Join(err, file.Close()); err == nil {
				cli.Notef("Wrote %s.", name)
			}
			return err
		},
	}
}
