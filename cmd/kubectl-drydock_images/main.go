// Command kubectl-drydock_images lists the container images that an Argo CD repository deploys.
package main

import (
	"github.com/kubectl-drydock/drydock/lib/cli/imagescmd"
)

func main() { imagescmd.Main() }
