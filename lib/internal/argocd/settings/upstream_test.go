package settings

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// readArgoCDFiles returns the concatenated files of the linked Argo CD module that match the patterns.
func readArgoCDFiles(t *testing.T, patterns ...string) string {
	t.Helper()
	root, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3").Output()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, pattern := range patterns {
		names, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), pattern))
		if len(names) == 0 {
			t.Fatalf("no file matches %s: %v", pattern, err)
		}
		for _, name := range names {
			text.WriteString(readFile(t, name))
		}
	}
	return text.String()
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// findKeys returns the first group of each match of pattern.
func findKeys(t *testing.T, pattern, text string) (keys []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		keys = append(keys, match[1])
	}
	if len(keys) < 50 {
		t.Fatalf("%s matches only %d keys", pattern, len(keys))
	}
	return keys
}

func TestEveryComponentParamIsClassified(t *testing.T) {
	manual := readFile(t, "../../../../docs/configuration.md")
	manifests := readArgoCDFiles(t, "manifests/base/repo-server/*.yaml", "manifests/base/application-controller/*.yaml", "manifests/base/applicationset-controller/*.yaml")
	for _, key := range findKeys(t, `(?m)^\s+key: (\w+\.[\w.]+)$`, manifests) {
		if (IsSupportedParam(key) || IsLiveOnlyParam(key)) && !strings.Contains(manual, "`"+key+"`") {
			t.Errorf("list %s in docs/configuration.md as applied or live only, or add it to operationalParams", key)
		}
	}
}

func TestEveryConfigKeyIsClassified(t *testing.T) {
	// These configure login, access, the UI, webhooks, the hydrator's commits, or who may sync.
	unrelated := strings.Fields(`additionalUrls application.allowedNodeLabels application.links application.sync. commit.author. dex. exec.
		extension. ga. help. oidc. password project.links server. sourceHydrator.commitMessageTemplate sourceHydrator.readmeMessageTemplate
		statusbadge. tls. ui. url users. webhook.`)
	for _, key := range findKeys(t, `(?m)^\t\w+(?:Key|Prefix) += "([\w.]+)"$`, readArgoCDFiles(t, "util/settings/settings.go")) {
		if !isRelevantConfigKey(key) && !slices.ContainsFunc(unrelated, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			t.Errorf("%s of argocd-cm is neither read nor known to be unrelated", key)
		}
	}
}

func TestComponentOptionsMatchArgoCD(t *testing.T) {
	commands := strings.Split(readArgoCDFiles(t, "cmd/argocd-repo-server/commands/*.go", "cmd/argocd-applicationset-controller/commands/*.go"), "\n")
	for _, o := range componentOptions {
		if !slices.ContainsFunc(commands, func(line string) bool {
			return strings.Contains(line, `"`+strings.TrimPrefix(o.flag, "--")+`"`) && strings.Contains(line, `"`+o.variable+`"`) && strings.Contains(line, "BoolVar") == o.isBool
		}) {
			t.Errorf("Argo CD declares no flag like %+v", o)
		}
	}
}
