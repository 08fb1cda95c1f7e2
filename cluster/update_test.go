//go:build cluster

package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestUpdatesMatchAPIServer(t *testing.T) {
	s := newAdmissionSuite(t)
	updates := readFixture[map[string]map[string]struct{ Old, New edits }](t, "updates.yaml")
	for _, template := range listSortedKeys(updates) {
		for _, name := range listSortedKeys(updates[template]) {
			update := updates[template][name]
			oldManifest := s.templates.buildManifest(t, template, update.Old)
			s.addCase(t, template+"/"+name, oldManifest, oldManifest.applyEdits(update.New))
		}
	}
	_, err := s.applyCases(t, getOldManifest)
	requireNoError(t, err)
	s.server.bindClaims(t)
	s.server.waitForCRDs(t)
	baseline := s.commitCases(t, getOldManifest)
	s.commitCases(t, getManifest)

	report, predictions := runPlugin[diffReport](t, s.repository, s.server, "diff", "--ref-orig="+baseline), map[string][]string{}
	for _, r := range report.Risks {
		if r.Class == "immutable" {
			predictions[r.Application] = append(predictions[r.Application], "immutable: "+r.Message)
		}
	}
	for _, rejection := range report.Rejected {
		for _, name := range rejection.Applications {
			predictions[name] = append(predictions[name], "rejected: "+rejection.Message)
		}
	}

	// kubectl continues after a rejection, so its error contains all of them.
	accepted, rejections := s.applyCases(t, getManifest, "--dry-run=server")
	s.compareVerdicts(t, predictions, func(t *testing.T, manifest object) error {
		name := manifest.getString("metadata/name")
		if strings.Contains(accepted, "/"+name+"\n") {
			return nil
		}
		message := regexp.MustCompile(regexp.QuoteMeta(strconv.Quote(name)) + ` is (invalid|forbidden).*`).FindString(fmt.Sprint(rejections))
		if message == "" {
			t.Fatalf("the server neither accepted nor rejected %s: %.2000v", name, rejections)
		}
		return errors.New(message)
	})
}

// applyCases applies one manifest of each case with kubectl, which computes the same patch as Argo CD.
// It returns a line KIND/NAME for each accepted object.
func (s *admissionSuite) applyCases(t *testing.T, selectManifest func(admissionCase) object, arguments ...string) (accepted string, err error) {
	t.Helper()
	manifestsByMode := map[string][]object{}
	for _, c := range s.cases {
		mode := "--server-side=" + strconv.FormatBool(usesServerSideApply(selectManifest(c)))
		manifestsByMode[mode] = append(manifestsByMode[mode], selectManifest(c))
	}
	for mode, manifests := range manifestsByMode {
		output, applyError := runCommand(s.server.newKubectlCommand(t, manifests, append([]string{"apply", mode, "--validate=false", "--output=name", "-f", "-"}, arguments...)...))
		accepted, err = accepted+string(output), errors.Join(err, applyError)
	}
	return accepted, err
}
