package coverage

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// isProse reports whether a file is documentation.
func isProse(name string) bool {
	base := strings.ToLower(path.Base(name))
	extension := path.Ext(base)
	isNotice := slices.Contains([]string{"", ".txt"}, extension) &&
		slices.Contains([]string{"readme", "license", "licence", "copying", "notice", "authors", "changelog", "codeowners", "owners", "maintainers"}, strings.TrimSuffix(base, extension))
	return isNotice || slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".adoc"}, extension)
}

func isImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf", ".drawio"}, strings.ToLower(path.Ext(name)))
}

// isToolConfiguration reports whether a file is at a path from which a CI service or a development tool reads its configuration.
func isToolConfiguration(name string) bool {
	first, _, isNested := strings.Cut(name, "/")
	if isNested {
		return slices.Contains([]string{
			".github", ".gitlab", ".gitea", ".forgejo", ".circleci", ".buildkite", ".woodpecker", ".ci", ".devcontainer", ".vscode", ".idea",
		}, first) || slices.Contains([]string{".gitignore", ".gitkeep", ".editorconfig"}, path.Base(name))
	}
	return strings.HasPrefix(name, ".") && !strings.HasPrefix(name, ".argocd-source") && !slices.Contains([]string{".env", ".gitmodules", ".gitattributes"}, name) ||
		slices.Contains([]string{
			"Jenkinsfile", "azure-pipelines.yml", "azure-pipelines.yaml", "bitbucket-pipelines.yml", "buildspec.yml", "cloudbuild.yaml",
			"codecov.yml", "renovate.json", "renovate.json5",
		}, name)
}

// hasManifest reports whether a file contains a Kubernetes object, whatever its name, or is invalid JSON that is meant as one.
func hasManifest(t tree.Tree, name string) bool {
	content, _ := t.ReadFile(name) // A side without the file has no objects.
	text := manifest.DecodeText(content)
	if !bytes.Contains(text, []byte("apiVersion")) {
		return false
	}
	for object, fault := range new(manifest.Parser).Objects(text) {
		// These tools have Kubernetes' syntax, and no controller.
		isTool := strings.HasPrefix(object.APIVersion, "skaffold/") || strings.HasPrefix(object.APIVersion, "backstage.io/")
		if fault == nil && object.APIVersion != "" && object.Kind != "" && !isTool {
			return true
		}
		if fault != nil && path.Ext(name) == ".json" {
			return true
		}
	}
	return false
}

// isDeploymentInput reports whether a file's content looks like a manifest, values or a template.
func isDeploymentInput(t tree.Tree, name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".jsonnet", ".libsonnet", ".tpl":
		return true
	case ".yaml", ".yml":
		return hasManifest(t, name) || !hasToolSchema(t, name)
	case ".json":
		if strings.Contains(name, "values") {
			return true
		}
	case ".sh":
		return false
	}
	return !isImage(name) && (isInSourceDirectory(t, name) || hasManifest(t, name))
}

// toolSchemas lists, for other tools' YAML formats, top-level keys that identify the format when all are present.
var toolSchemas = [][]string{
	{"site_name"}, {"lockfileVersion"}, {"openapi", "paths"}, {"swagger", "paths"}, {"runs", "name"}, {"version", "tasks"},
	{"chart-dirs"}, {"pre-commit"}, {"apiVersion", "kind"},
}

// hasToolSchema reports whether a YAML file is in the format of a tool other than Helm, Kustomize or Kubernetes.
func hasToolSchema(t tree.Tree, name string) bool {
	content, _ := t.ReadFile(name) // An unreadable file is in no known format.
	for _, document := range manifest.Documents(manifest.DecodeText(content)) {
		value, _ := manifest.ParseValue(document) // Nor is one that does not parse.
		if fields, isMap := value.(map[string]any); isMap {
			return isComposeFile(name, fields) || slices.ContainsFunc(toolSchemas, func(keys []string) bool {
				return !slices.ContainsFunc(keys, func(key string) bool { return fields[key] == nil })
			})
		}
	}
	return false
}

// isComposeFile needs the name too, since "services" is a common Helm value.
func isComposeFile(name string, fields map[string]any) bool {
	return fields["services"] != nil && strings.Contains(path.Base(name), "compose")
}

// isInSourceDirectory reports whether a file is inside a chart or a kustomization, other than one at the root.
func isInSourceDirectory(t tree.Tree, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		entries, _ := t.ReadDir(dir)
		if slices.ContainsFunc(entries, func(e tree.Entry) bool { return e.Name == "Chart.yaml" || kustomize.IsKustomization(e.Name) }) {
			return true
		}
	}
	return false
}

func isLFSPointer(t tree.Tree, name string) bool {
	content, _ := t.ReadFile(name) // The render reports an unreadable file.
	return input.IsLFSPointer(content)
}
