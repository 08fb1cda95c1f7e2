// Command kubectl-drydock_diag reports what is wrong with an Argo CD repository.
package main

import (
	"github.com/kubectl-drydock/drydock/lib/cli/diagcmd"
)

func main() { diagcmd.Main() }
