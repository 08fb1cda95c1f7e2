//go:build cluster

package cluster

import (
	"slices"
	"strings"
	"testing"
)

func TestCreatesMatchAPIServer(t *testing.T) {
	s := newAdmissionSuite(t)
	s.checkTemplates(t)
	creates := readFixture[map[string]map[string]edits](t, "creates.yaml")
	for _, template := range listSortedKeys(creates) {
		for _, name := range listSortedKeys(creates[template]) {
			s.addCase(t, template+"/"+name, nil, s.templates.buildManifest(t, template, creates[template][name]))
		}
	}
	for _, template := range listSortedKeys(s.templates) {
		s.addCase(t, template+"/valid", nil, s.templates[template])
		for _, mutation := range selectMutations(t, template, s.templates[template]) {
			s.addCase(t, template+"/mutation/"+mutation.name, nil, s.templates.buildManifest(t, template, mutation.changes))
		}
	}
	s.commitCases(t, getManifest)

	report := runPlugin[struct {
		Diagnostics []struct{ Application, Severity, Code, Message string }
	}](t, s.repository, s.server, "diag", "--render")
	predictions := map[string][]string{}
	for _, finding := range report.Diagnostics {
		if finding.Severity == "error" {
			predictions[finding.Application] = append(predictions[finding.Application], finding.Code+": "+finding.Message)
		}
	}
	s.compareVerdicts(t, predictions, s.dryRunCreate)
}

// excludedKinds are the kinds that Argo CD never applies, whatever its settings.
var excludedKinds = []string{"Event", "Lease"}

// checkTemplates requires that the server accepts every template, and that each kind that it stores has one.
func (s *admissionSuite) checkTemplates(t *testing.T) {
	t.Helper()
	covered := map[[2]string]bool{}
	for name, manifest := range s.templates {
		covered[[2]string{manifest.getString("apiVersion"), manifest.getString("kind")}] = true
		if err := s.dryRunCreate(t, s.expandVariables(t, manifest)); err != nil {
			t.Errorf("template %s is invalid: %v", name, err)
		}
	}
	apiVersions := []string{"v1"}
	for _, group := range getJSON[struct {
		Groups []struct {
			Versions []struct{ GroupVersion string }
		}
	}](t, s.server, "/apis").Groups {
		for _, version := range group.Versions {
			apiVersions = append(apiVersions, version.GroupVersion)
		}
	}
	for _, apiVersion := range apiVersions {
		for _, resource := range s.server.listResources(t, apiVersion) {
			isApplied := slices.Contains(resource.Verbs, "patch") && !strings.Contains(resource.Name, "/") && !slices.Contains(excludedKinds, resource.Kind)
			if isApplied && !covered[[2]string{apiVersion, resource.Kind}] {
				t.Errorf("templates.yaml has no %s of %s", resource.Kind, apiVersion)
			}
		}
	}
}
