//go:build cluster

package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// admissionCase is one manifest, which is the only resource of its Application.
type admissionCase struct {
	name     string
	manifest object
	// oldManifest is the stored object of an update.
	oldManifest object
}

func getManifest(c admissionCase) object    { return c.manifest }
func getOldManifest(c admissionCase) object { return c.oldManifest }

// admissionSuite is a server and a repository that both contain the objects of platform.yaml.
type admissionSuite struct {
	server     *apiServer
	repository *repository
	templates  templates
	platform   []object
	cases      []admissionCase
}

func newAdmissionSuite(t *testing.T) *admissionSuite {
	t.Helper()
	s := &admissionSuite{
		server: startAPIServer(t), repository: newRepository(t),
		templates: readFixture[templates](t, "templates.yaml"), platform: readFixture[[]object](t, "platform.yaml"),
	}
	s.server.applyObjects(t, s.platform)
	s.server.waitForCRDs(t)
	// The server loads admission policies asynchronously.
	probe := s.expandVariables(t, s.templates.buildManifest(t, "ConfigMap", edits{"metadata/namespace": "policed"}))
	s.server.waitUntil(t, func() error {
		if s.dryRunCreate(t, probe) == nil {
			return errors.New("the admission policy of platform.yaml is not enforced")
		}
		return nil
	})
	return s
}

// expandVariables returns manifest with the variables of the next case substituted.
func (s *admissionSuite) expandVariables(t *testing.T, manifest object) object {
	t.Helper()
	id := strconv.Itoa(len(s.cases) + 1)
	return manifest.substituteVariables(t, "$NAME", "case-"+id, "$ID", id, "$REPOSITORY", s.repository.url,
		"$64_BYTES", strings.Repeat("x", 64), "$300_KB", strings.Repeat("x", 300_000))
}

func (s *admissionSuite) addCase(t *testing.T, name string, oldManifest, manifest object) {
	t.Helper()
	s.cases = append(s.cases, admissionCase{name: name, oldManifest: s.expandVariables(t, oldManifest), manifest: s.expandVariables(t, manifest)})
}

func formatApplicationName(caseIndex int) string { return "app-" + strconv.Itoa(caseIndex+1) }

// commitCases commits an Application for the platform and one for each case, and returns the commit ID.
func (s *admissionSuite) commitCases(t *testing.T, selectManifest func(admissionCase) object) string {
	t.Helper()
	content := directories{"empty": nil}
	addApplication := func(name string, manifests ...object) {
		application := s.templates.buildManifest(t, "Application", edits{"metadata/name": name, "spec/source/path": name})
		content["bootstrap"] = append(content["bootstrap"], s.expandVariables(t, application))
		content[name] = manifests
	}
	addApplication("platform", s.platform...)
	for index, c := range s.cases {
		addApplication(formatApplicationName(index), selectManifest(c))
	}
	return s.repository.commitDirectories(t, content)
}

func usesServerSideApply(manifest object) bool {
	metadata, _ := manifest["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	return annotations["argocd.argoproj.io/sync-options"] == "ServerSideApply=true"
}

// dryRunCreate sends the request with which Argo CD creates manifest, and returns the server's rejection or nil.
func (s *admissionSuite) dryRunCreate(t *testing.T, manifest object) error {
	t.Helper()
	var err error
	if usesServerSideApply(manifest) {
		_, err = s.server.sendRequest(http.MethodPatch, s.server.getObjectPath(t, manifest)+"?dryRun=All&fieldManager=suite",
			"application/apply-patch+yaml", manifest.encodeJSON(t))
	} else {
		annotated := manifest.applyEdits(edits{"metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration": string(manifest.encodeJSON(t))})
		_, err = s.server.sendRequest(http.MethodPost, s.server.getCollectionPath(t, manifest)+"?dryRun=All", "application/json", annotated.encodeJSON(t))
	}
	if _, isResponse := errors.AsType[*statusError](err); !isResponse {
		requireNoError(t, err)
	}
	return err
}

// compareVerdicts requires that a case has predictions, which are keyed by Application, exactly if dryRun rejects it.
func (s *admissionSuite) compareVerdicts(t *testing.T, predictions map[string][]string, dryRun func(*testing.T, object) error) {
	t.Helper()
	rejectedCount := 0
	for index, c := range s.cases {
		t.Run(c.name, func(t *testing.T) {
			rejection, predicted := dryRun(t, c.manifest), predictions["argocd/"+formatApplicationName(index)]
			if c.manifest.getString("kind") == "Application" {
				// A child Application's findings carry its own name.
				predicted = append(predicted, predictions["argocd/"+c.manifest.getString("metadata/name")]...)
			}
			manifests := fmt.Sprintf("manifest: %.1500s", c.manifest.encodeJSON(t))
			if c.oldManifest != nil {
				manifests += fmt.Sprintf("\nold manifest: %.1500s", c.oldManifest.encodeJSON(t))
			}
			if rejection != nil {
				rejectedCount++
			}
			switch {
			case rejection != nil && len(predicted) == 0:
				t.Errorf("missed rejection\nserver: %.600s\ndrydock: accepted\n%s", rejection, manifests)
			case rejection == nil && len(predicted) > 0:
				t.Errorf("false rejection\nserver: accepted\ndrydock: %.600s\n%s", strings.Join(predicted, "; "), manifests)
			}
		})
	}
	for _, owner := range []string{"", "argocd/platform"} {
		if len(predictions[owner]) > 0 {
			t.Errorf("errors that belong to no case: %q", predictions[owner])
		}
	}
	t.Logf("%d cases, of which Kubernetes %s rejected %d", len(s.cases), s.server.version, rejectedCount)
}
