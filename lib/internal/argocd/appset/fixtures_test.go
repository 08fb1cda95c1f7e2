package appset

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const fixtures = `
clusters:
  - {name: west, server: "https://west", labels: {env: prod}, annotations: {zone: b}}
  - {name: East_1, server: "https://east", project: shop, labels: {env: test}}
clusterDecisions:
  - {configMapRef: ocm, resourceName: one, labels: {a: b}, matchKey: clusterName, decisions: [{clusterName: west, reason: near}]}
  - {configMapRef: ocm, resourceName: two, matchKey: clusterName, decisions: [{clusterName: north}]}
scmRepositories:
  - {provider: github, organization: org, repository: api, url: u1, branch: main, sha: abcdef0123, paths: [deploy/a.yaml]}
  - {provider: github, organization: org, repository: api, url: u1, branch: Fix/1, paths: []}
  - {provider: github, organization: org, repository: web, url: u2, branch: main, labels: [ui]}
pullRequests:
  - {organization: org, repository: api, number: 7, branch: Fix/the_bug, headSHA: 0123456789ab, labels: [preview]}
  - {organization: org, repository: api, number: 8, branch: other}
  - {organization: org, repository: api, number: 9, branch: old, state: closed}
  - {organization: org, repository: quiet}
plugins:
  - {configMapRef: plug, outputs: [{a: {b: any}}]}
  - {configMapRef: plug, input: {size: 2}, outputs: [{a: {b: two}}]}
`

const mergeWithNorth = "{merge: {mergeKeys: [name], generators: [{clusters: {}}, {list: {elements: [{name: north}]}}]}}"

func TestGeneratorsReadFixtures(t *testing.T) {
	for _, c := range []struct{ generator, name, expected string }{
		{"{clusters: {}}", "{{.nameNormalized}}{{.project}}", "east-1shop in-cluster west"},
		{"{clusters: {selector: {matchLabels: {env: prod}}, values: {v: '{{server}}'}}}", "old:{{values.v}}/{{metadata.annotations.zone}}", "https://west/b"},
		{"{clusters: {flatList: true, values: {v: '{{.name}}'}}}", "{{range .clusters}}{{.values.v}},{{end}}", "East_1,west,in-cluster,"},
		{"{clusters: {selector: {matchLabels: {env: none}}}}", "x", "!appset.no-provider-match !appset.no-applications"},
		{mergeWithNorth, "{{.name}}", "East_1 in-cluster west !appset.no-provider-match"},
		{"{clusterDecisionResource: {configMapRef: ocm, labelSelector: {matchLabels: {a: b}}, values: {v: x}}}", "{{.server}}-{{.reason}}-{{.values.v}}", "https://west-near-x"},
		{"{clusterDecisionResource: {configMapRef: ocm, name: two}}", "x", "error: the server of cluster north"},
		{"{scmProvider: {github: {organization: org}}}", "{{.repository}}{{.short_sha}}", "apiabcdef01 web"},
		{"{scmProvider: {github: {organization: org, allBranches: true}, filters: [{repositoryMatch: ^api}]}}", "{{.branchNormalized}}", "fix-1 main"},
		{"{scmProvider: {github: {organization: org, allBranches: true}, filters: [{repositoryMatch: api}, {pathsExist: [deploy/]}]}}", "{{.branch}}", "main"},
		{"{scmProvider: {github: {organization: org}, filters: [{pathsExist: [deploy]}]}}", "x", "error: add paths to its fixture"},
		{"{scmProvider: {gitea: {owner: org}}}", "x", "error: provider: gitea"},
		{"{scmProvider: {awsCodeCommit: {tagFilters: [{key: a}]}}}", "x", "error: do not support"},
		{"{pullRequest: {github: {owner: org, repo: api}}}", "old:pr-{{number}}", "pr-7 pr-8"},
		{"{pullRequest: {github: {owner: org, repo: api, labels: [preview]}}}", "{{.branch_slug}}-{{.head_short_sha_7}}{{.labels}}", "fix-the-bug-0123456[preview]"},
		{"{pullRequest: {gitlab: {project: org/api}, filters: [{branchMatch: ^o}]}}", "{{.number}}", "8 9"},
		{"{pullRequest: {github: {owner: org, repo: quiet}}}", "x", "!appset.no-applications"},
		{"{pullRequest: {github: {owner: org, repo: web}}}", "x", "error: pull requests of org/web"},
		{"{plugin: {configMapRef: {name: plug}, values: {v: '{{a.b}}!'}}}", "old:{{values.v}}", "any!"},
		{"{plugin: {configMapRef: {name: plug}, input: {parameters: {size: 2}}}}", "{{.a.b}}{{.generator.input.parameters.size | toJson}}", "two2"},
	} {
		assertOutcome(t, describeExpansion(t, newSet(t, c.generator, c.name), newContext(t, nil, fixtures)), c.expected)
	}
}

func TestMissingFixtureErrorContainsValidExample(t *testing.T) {
	for generator, expected := range map[string]string{
		"{clusters: {selector: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: In, values: [d]}]}}}": "x",
		"{merge: {mergeKeys: [name], generators: [{list: {elements: [{name: north}]}}, {clusters: {}}]}}":        "x",
		"{scmProvider: {gitlab: {group: org}}}":                                 "x",
		"{pullRequest: {github: {owner: org, repo: api, labels: [preview]}}}":   "x",
		"{plugin: {configMapRef: {name: plug}, input: {parameters: {a: [1]}}}}": "x",
		"{clusterDecisionResource: {configMapRef: ocm, name: one}}":             "error: the server of cluster NAME",
	} {
		set := newSet(t, generator, "x")
		_, suggested, found := strings.Cut(describeExpansion(t, set, newContext(t, nil, "")), "--appset-provider-fixture:\n")
		if !found {
			t.Fatalf("%s offers no fixture", generator)
		}
		assertOutcome(t, describeExpansion(t, set, newContext(t, nil, suggested)), expected)
	}
	results := newSet(t, "{clusters: {}}", "{{.name}}")
	assertOutcome(t, describeExpansion(t, results, newContext(t, nil, "")), "in-cluster !appset.clusters-unknown")
	assertOutcome(t, describeExpansion(t, results, newContext(t, nil, "clusters: []")), "in-cluster")
}

func TestKubectlOutputIsAFixture(t *testing.T) {
	text := strings.ReplaceAll(`apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Secret
  metadata:
    name: local
    labels: {argocd.argoproj.io/secret-type: cluster}
    annotations: {kubectl.kubernetes.io/last-applied-configuration: token}
  data: {name: aHVi, server: aHR0cHM6Ly9rdWJlcm5ldGVzLmRlZmF1bHQuc3Zj, config: not base64}
`, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{text, "\ufeff" + text, utf16} {
		assertOutcome(t, describeExpansion(t, newSet(t, "{clusters: {}}", "{{.name}}{{.metadata.annotations | default 0}}"), newContext(t, nil, form)), "hub0")
	}
}

func TestFixturesAreStrict(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                 "it is empty",
		"- a":                              "not a map",
		"clusters: [":                      "line 1",
		"cluster: []":                      "unknown field cluster",
		"clusters: []\nclusters: []":       "already set",
		"clusters: [{name: a, Server: b}]": "unknown field clusters.0.Server",
		"clusters: [{name: a}]":            "clusters.0 needs name and server",
		"clusters: [{name: a, server: b, kubeVersion: 1.30}]":    "clusters.0.kubeVersion must be a string",
		"clusters: [{name: a, server: b}, {name: a, server: c}]": "clusters lists a twice",
		"plugins: [{configMapRef: a, outputs: [null]}]":          "plugins.0 needs",
		"{apiVersion: v1, kind: Secret, metadata: {name: s}}":    "Secret s is not a cluster",
	} {
		_, err := LoadFixtures(map[string][]byte{"f.yaml": []byte(text)})
		if err == nil || !strings.HasPrefix(err.Error(), "fixture f.yaml: ") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: actual %v, expected %s", text, err, expected)
		}
	}
}
