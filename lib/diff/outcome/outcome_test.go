package outcome_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

const (
	pruning   = `{"spec":{"syncPolicy":{"automated":{"prune":true}}}}`
	finalizer = `{"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io/background"]}}`
)

func parseManifest(t *testing.T, text string) *object.Node {
	t.Helper()
	n, err := object.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// newVersion returns a version with annotations, each given as "name: value" without Argo CD's prefix.
func newVersion(t *testing.T, annotations ...string) *outcome.Version {
	t.Helper()
	var fields []string
	for _, annotation := range annotations {
		key, value, _ := strings.Cut(annotation, ": ")
		if !strings.Contains(key, "/") {
			key = "argocd.argoproj.io/" + key
		}
		fields = append(fields, fmt.Sprintf("%q:%q", key, value))
	}
	return outcome.NewVersion(parseManifest(t, `{"metadata":{"name":"a","annotations":{`+strings.Join(fields, ",")+`}}}`))
}

func TestOutcomeOfRemovedResource(t *testing.T) {
	for _, c := range []struct {
		annotation, application string
		isApplicationRemoved    bool
		expected                outcome.Outcome
	}{
		{"", pruning, false, outcome.Pruned},
		{"", `{}`, false, outcome.Pending},
		{"", `{"spec":{"syncPolicy":{"automated":{"enabled":false,"prune":true}}}}`, false, outcome.Pending},
		{"", `{"spec":{"syncPolicy":{"automated":{"prune":true},"syncOptions":["Prune=confirm"]}}}`, false, outcome.Pending},
		{"sync-options: Prune=false", pruning, false, outcome.Orphaned},
		{"compare-options: IgnoreExtraneous", pruning, false, outcome.Pending},
		{"helm.sh/hook: test", pruning, false, outcome.Unchanged},
		{"sync-options: Prune=false", finalizer, true, outcome.Pruned},
		{"sync-options: Prune=confirm", finalizer, true, outcome.Pending},
		{"sync-options: Delete=confirm", finalizer, true, outcome.Pending},
		{"sync-options: Delete=false", finalizer, true, outcome.Orphaned},
		{"helm.sh/resource-policy: keep", finalizer, true, outcome.Orphaned},
		{"hook: PreSync", finalizer, true, outcome.Pruned},
		{"", pruning, true, outcome.Orphaned},
	} {
		r := &outcome.Resource{Old: newVersion(t, c.annotation)}
		s := outcome.Sync{Application: parseManifest(t, c.application), Resources: []*outcome.Resource{r}, HasOtherTargets: true}
		if c.isApplicationRemoved {
			s.Removal = &outcome.Prediction{Outcome: outcome.Pruned}
		}
		if s.Predict(); r.Outcome != c.expected {
			t.Errorf("%+v: actual %+v", c, r.Prediction)
		}
	}
}

func TestFailureBlocksOnlyLaterWaves(t *testing.T) {
	s := outcome.Sync{Application: parseManifest(t, pruning), Resources: []*outcome.Resource{
		{New: newVersion(t), IsInvalid: true},
		{New: newVersion(t)},
		{Old: newVersion(t)},
		{New: newVersion(t, "sync-wave: 1")},
		{New: newVersion(t, "hook: PostSync")},
		{Old: newVersion(t, "sync-options: PruneLast=true")},
	}}
	s.Predict()
	for i, expected := range []outcome.Outcome{outcome.Failed, outcome.Created, outcome.Pruned, outcome.Pending, outcome.Pending, outcome.Pending} {
		if actual := s.Resources[i].Outcome; actual != expected {
			t.Errorf("resource %d: actual %s, expected %s", i, actual, expected)
		}
	}
}

func TestPodEffect(t *testing.T) {
	newWorkload := func(cpu, extra string) *object.Node {
		return parseManifest(t, fmt.Sprintf(`{"spec":{%s"template":{"limits":{"cpu":%q}}}}`, extra, cpu))
	}
	for _, c := range []struct {
		before, after, extra string
		expected             outcome.PodEffect
	}{
		{"1", "2", "", outcome.RestartsIfApplied},
		{"1G", "1Gi", "", outcome.RestartsIfApplied},
		{"1", "1x", "", outcome.RestartsIfApplied},
		{"1000m", "1", "", outcome.RestartsIfRecreated},
		{"1.5Gi", "1536Mi", "", outcome.RestartsIfRecreated},
		{"1e3", "1k", "", outcome.RestartsIfRecreated},
		{"1", "2", `"updateStrategy":{"type":"OnDelete"},`, outcome.RestartsIfRecreated},
		{"1", "2", `"replicas":0,`, outcome.NoPods},
	} {
		if actual := outcome.ComputePodEffect(fleet.Resource{Group: "apps", Kind: "StatefulSet"}, newWorkload(c.before, ""), newWorkload(c.after, c.extra)); actual != c.expected {
			t.Errorf("%+v: actual %d", c, actual)
		}
	}
}
