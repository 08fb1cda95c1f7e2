// Command argocd runs the Argo CD server that its first argument names. `go install` cannot build Argo CD's own
// main package, because that module has replace directives. It is below testdata so that `./...` does not compile it.
package main

import (
	"log"

	appcontroller "github.com/argoproj/argo-cd/v3/cmd/argocd-application-controller/commands"
	setcontroller "github.com/argoproj/argo-cd/v3/cmd/argocd-applicationset-controller/commands"
	reposerver "github.com/argoproj/argo-cd/v3/cmd/argocd-repo-server/commands"
	"github.com/spf13/cobra"
)

func main() {
	servers := cobra.Command{SilenceUsage: true}
	servers.AddCommand(reposerver.NewCommand(), appcontroller.NewCommand(), setcontroller.NewCommand())
	if err := servers.Execute(); err != nil {
		log.Fatal(err)
	}
}
