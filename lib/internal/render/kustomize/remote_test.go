package kustomize_test

import "testing"

func TestRemoteFilesInEveryField(t *testing.T) {
	kustomization, referenced := buildReferencedFiles("https://files.test/v1/")
	s := scenario{files: files{"app/kustomization.yaml": kustomization}, downloads: map[string]string{}}
	for name, content := range referenced {
		s.downloads["https://files.test/v1/"+name] = content
	}
	s.assertOutput(t, allExpectedObjects...)

	kustomization, referenced = buildReferencedFiles("git@git.test:org/repo.git/")
	scenario{
		files:   files{"app/kustomization.yaml": kustomization},
		remotes: map[string]files{"git@git.test:org/repo.git@": referenced},
	}.assertOutput(t, allExpectedObjects...)
}

func newRemoteBasesScenario(kustomization string) scenario {
	return scenario{
		files: files{"app/kustomization.yaml": kustomization},
		remotes: map[string]files{"https://git.test/org/repo@v1": {
			"kustomization.yaml":         "resources: [base]\nnamePrefix: root-",
			"base/kustomization.yaml":    "resources: [a.yaml]",
			"base/a.yaml":                formatConfigMap("a", ""),
			"part/kustomization.yaml":    componentHeader + "nameSuffix: -part",
			"loop/kustomization.yaml":    "resources: ['https://git.test/org/repo//loop?ref=v1']",
			"broken/kustomization.yaml":  "resources: [gone.yaml]",
			"reaches/kustomization.yaml": "resources: [../base/a.yaml]",
		}},
		downloads: map[string]string{"https://files.test/api/objects?ref=v1": formatConfigMap("b", ""), "https://git.test/private/repo": "<html>"},
	}
}

func TestRemoteBases(t *testing.T) {
	s := newRemoteBasesScenario("resources: ['https://git.test/org/repo?ref=v1', 'git::https://git.test/org/repo/base?version=v1', 'https://files.test/api/objects?ref=v1']")
	s.options = "components: ['https://git.test/org/repo//part?ref=v1']"
	s.assertOutput(t, formatConfigMap("a-part", ""), formatConfigMap("b-part", ""), formatConfigMap("root-a-part", ""))
}

func TestRemoteOrigins(t *testing.T) {
	newRemoteBasesScenario("buildMetadata: [originAnnotations]\nresources: ['https://git.test/org/repo//base?ref=v1']").assertOutput(t,
		formatConfigMap(`a, annotations: {config.kubernetes.io/origin: "path: base/a.yaml\nrepo: https://git.test/org/repo\nref: v1\n"}`, ""))
}

func TestRemoteFailures(t *testing.T) {
	for ref, expected := range map[string]string{
		"https://git.test/org/repo//loop?ref=v1":    "cycle detected",
		"https://git.test/org/repo//broken?ref=v1":  "open https://git.test/org/repo//broken/gone.yaml",
		"https://git.test/org/repo//gone?ref=v1":    "the repository has no gone at that revision",
		"https://git.test/org/repo//reaches?ref=v1": "is not in or below 'reaches'",
		"https://git.test/private/repo":             "https://git.test/private/repo: not served",
	} {
		s := newRemoteBasesScenario("resources: ['" + ref + "']")
		s.flags = "--load-restrictor LoadRestrictionsNone"
		s.assertError(t, expected)
	}
}

func TestKustomizationReadAsDataIsNotRewritten(t *testing.T) {
	const kustomization = "{resources: ['https://git.test/org/repo//base?ref=v1'], configMapGenerator: [{name: b, files: [k=kustomization.yaml], options: {disableNameSuffixHash: true}}]}"
	newRemoteBasesScenario(kustomization).assertOutput(t, formatConfigMap("a", ""), formatConfigMap("b", `k: "`+kustomization+`"`))
}

func TestLocalFileThatLooksRemoteIsNeverCloned(t *testing.T) {
	s := scenario{files: files{"app/kustomization.yaml": "resources: [git@localhost/org/a.yaml]", "app/git@localhost/org/a.yaml": formatConfigMap("a", "")}}
	s.assertOutput(t, formatConfigMap("a", ""))
	s.files["app/git@localhost/org/a.yaml"] = "kind: Nameless"
	s.assertError(t, "file is not directory")
}
