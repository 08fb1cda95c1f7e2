package kustomize_test

import (
	"fmt"
	"strings"
	"testing"
)

func benchmarkBuild(b *testing.B, s scenario) {
	j, builder := s.plan(b), newBuilder()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := builder.Render(j); err != nil {
			b.Fatal(err)
		}
	}
}

func formatService(name string) string {
	return formatDeployment("name: "+name, "", "{name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}") +
		"\n---\n{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {ports: [{port: 80}]}}\n---\n"
}

func BenchmarkSmallOverlay(b *testing.B) {
	benchmarkBuild(b, scenario{files: files{
		"app/kustomization.yaml":  "{resources: [../base], namePrefix: a-, namespace: a, images: [{name: web, newTag: v2}], patches: [{path: patch.yaml}]}",
		"app/patch.yaml":          formatDeployment("name: web", "replicas: 2,", "{name: web, tty: true}"),
		"base/kustomization.yaml": "resources: [web.yaml]",
		"base/web.yaml":           formatService("web"),
	}})
}

func BenchmarkThousandResources(b *testing.B) {
	var all strings.Builder
	for i := range 500 {
		all.WriteString(formatService(fmt.Sprint("web", i)))
	}
	benchmarkBuild(b, scenario{files: files{
		"app/kustomization.yaml": "{resources: [all.yaml], namespace: a, configMapGenerator: [{name: settings, literals: [a=b]}]}",
		"app/all.yaml":           all.String(),
	}})
}
