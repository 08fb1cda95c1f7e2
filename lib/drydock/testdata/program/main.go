// Command program uses the API from a module of its own.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

func main() {
	if served, err := drydock.ServeWorker(); err != nil {
		log.Fatal(err)
	} else if served {
		return
	}
	request := fleet.Request{PathOrig: os.Args[1], Path: os.Args[2], Offline: true, NoCache: true}
	for _, client := range []drydock.Client{{}, {Isolate: true}} {
		result, err := client.Diff(context.Background(), request, diff.Options{})
		if err != nil {
			log.Fatal(err)
		}
		report, err := client.Diagnose(context.Background(), request)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(result.Applications), "of", result.Compared, "change;", report.CountResults().Passed, "pass")
	}
}
