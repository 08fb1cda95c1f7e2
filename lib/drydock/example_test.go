package drydock_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// example asks for one half of the example, which stands for a checkout of the repository that its Applications name.
func example(side string) fleet.Request {
	dir := "../../testdata/example/" + side
	return fleet.Request{Path: dir, RepoMap: []string{"https://git.example.com/org/fleet.git=" + dir}, Offline: true, NoCache: true}
}

func ExampleClient_List() {
	var client drydock.Client
	found, err := client.List(context.Background(), example("after"))
	if err != nil {
		log.Fatal(err)
	}
	for _, app := range found.Applications {
		fmt.Println(app.ID(), "from", app.Origin.File)
	}
	// Output:
	// argocd/storefront-production from argocd/storefront.yaml
	// argocd/storefront-staging from argocd/storefront.yaml
	// argocd/worker from argocd/worker.yaml
}

// One Application's chart cannot be fetched offline. The other is rendered all the same.
func ExampleClient_Build() {
	var client drydock.Client
	built, err := client.Build(context.Background(), remoteSources())
	if err != nil {
		log.Fatal(err)
	}
	for _, app := range built.Applications {
		fmt.Println(app.Name, app.Status, len(app.Manifests))
	}
	fmt.Println("incomplete:", built.Report.Incomplete(false))
	// Output:
	// cache FAIL 0
	// local PASS 1
	// incomplete: true
}

func ExampleClient_Diff() {
	request := example("after")
	request.PathOrig = example("before").Path

	var client drydock.Client
	result, err := client.Diff(context.Background(), request, diff.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if causes := result.Incomplete(false); len(causes) > 0 {
		log.Fatal(causes)
	}
	for _, app := range result.Applications {
		for _, resource := range app.Resources {
			fmt.Println(app.Name, resource.Kind, resource.Change)
		}
	}
	// Output:
	// storefront-production Deployment modified
	// worker ConfigMap modified
	// worker Deployment modified
}

func ExampleClient_Images() {
	var client drydock.Client
	list, _, err := client.Images(context.Background(), example("after"))
	if err != nil {
		log.Fatal(err)
	}
	for _, image := range list {
		fmt.Println(image.Image, image.Applications)
	}
	// Output:
	// registry.example.com/shop/storefront:2.5.0 [argocd/storefront-production argocd/storefront-staging]
	// registry.example.com/shop/worker:1.8.0 [argocd/worker]
}

func ExampleClient_DiffImages() {
	request := example("after")
	request.PathOrig = example("before").Path

	var client drydock.Client
	difference, err := client.DiffImages(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range difference.Changes {
		fmt.Println(change.Old.Tag, "to", change.New.Tag, change.Applications)
	}
	// Output:
	// 2.4.1 to 2.5.0 [argocd/storefront-production]
}

func ExampleClient_Diagnose() {
	var client drydock.Client
	report, err := client.Diagnose(context.Background(), remoteSources())
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		if finding.Severity == fleet.Error {
			fmt.Println(finding.Code, finding.Application, finding.File)
		}
	}
	// Output:
	// application.failed argocd/cache apps.yaml
}

// Any two requests can be compared: here, one tree under two versions of Argo CD.
func ExampleClient_Open() {
	old, current := example("after"), example("after")
	old.ArgoCDVersion, current.ArgoCDVersion = "3.4", "3.6"

	var client drydock.Client
	before, after := client.Open(context.Background(), old), client.Open(context.Background(), current)
	result, err := diff.Compare(before, after, diff.Options{})
	before.Close()
	after.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Compared, "compared,", len(result.Applications), "changed")
	// Output:
	// 3 compared, 0 changed
}

func ExampleSources() {
	client := drydock.Client{Sources: drydock.Sources{
		Chart: func(_ context.Context, url, name, version string) (drydock.Content, error) {
			if url != "https://charts.example.com" {
				return drydock.Content{}, drydock.ErrNotSupplied
			}
			return drydock.Content{Revision: version, Files: fstest.MapFS{
				"Chart.yaml":        {Data: []byte("{apiVersion: v2, name: " + name + ", version: " + version + "}")},
				"templates/cm.yaml": {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ .Chart.Name }}'}")},
			}}, nil
		},
	}}
	built, err := client.Build(context.Background(), remoteSources())
	if err != nil {
		log.Fatal(err)
	}
	for _, app := range built.Applications {
		fmt.Println(app.Name, app.Status, len(app.Manifests))
	}
	// Output:
	// cache PASS 1
	// local PASS 1
}

// remoteSources asks for a repository in which one Application takes a chart from elsewhere.
func remoteSources() fleet.Request {
	const dir = "testdata/remote-chart"
	return fleet.Request{Path: dir, RepoMap: []string{"https://git.example.com/org/fleet.git=" + dir}, Offline: true, NoCache: true}
}
