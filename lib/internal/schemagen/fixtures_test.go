package schemagen

import (
	"reflect"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/appset"
)

func deriveFixturesSchema() schema {
	d := &deriver{tag: "json", refinements: map[string]schema{
		"FixtureDocument": {"minProperties": 1},
		"Cluster":         requireFields("name", "server"),
		"ClusterDecision": requireFields("configMapRef", "matchKey", "decisions"),
		"ScmRepository":   requireFields("repository", "url", "branch"),
		"PluginResponse":  requireFields("configMapRef", "outputs"),
		"PullRequest":     {"required": []string{"repository"}, "dependentRequired": schema{"number": []string{"branch"}, "branch": []string{"number"}}},
	}}
	return d.deriveFile("One document of an ApplicationSet fixture file", func(d *deriver) schema {
		return schema{
			"if":   requireFields("kind"),
			"then": schema{"description": "Cluster Secrets, as kubectl prints them.", "properties": schema{"kind": schema{"enum": []string{"Secret", "SecretList", "List"}}}},
			"else": d.deriveType(reflect.TypeFor[appset.FixtureDocument]()),
		}
	})
}

func TestFixtures(t *testing.T) {
	expectSchemaMatchesParser(t, loadPublishedSchema(t, "fixtures", deriveFixturesSchema()), func(text string) error {
		_, err := appset.LoadFixtures(map[string][]byte{"fixture.yaml": []byte(text)})
		return err
	}, []string{
		readDocumentedExample(t, "discovery.md", "### Fixtures"),
		"pullRequests: []",
		"pullRequests: [{organization: shop, repository: web}]",
		`{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, stringData: {name: east, server: "https://east.example"},
		  metadata: {name: east, labels: {argocd.argoproj.io/secret-type: cluster}}}]}`,
	}, []string{
		"{}",
		"cluster: []",
		"clusters: [{name: east}]",
		"clusters: [{name: east, server: s, kubeVersion: 1.33}]",
		"clusterDecisions: [{configMapRef: a, matchKey: b}]",
		"scmRepositories: [{repository: web, url: u}]",
		"pullRequests: [{repository: web, number: 1}]",
		"plugins: [{configMapRef: a}]",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
	})
}
