// Command kubectl-drydock_diff shows what a change does to the Applications of an Argo CD repository.
package main

import (
	"github.com/kubectl-drydock/drydock/lib/cli/diffcmd"
)

func main() { diffcmd.Main() }
