// Command kubectl-drydock_render discovers and renders every Argo CD Application of a repository.
package main

import (
	_ "github.com/kubectl-drydock/drydock/internal/gctuning"
	_ "github.com/kubectl-drydock/drydock/internal/i18ndisable"
	"github.com/kubectl-drydock/drydock/lib/cli/rendercmd"
)

func main() { rendercmd.Main() }
