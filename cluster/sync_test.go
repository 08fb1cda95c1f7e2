//go:build cluster

package cluster

import (
	"cmp"
	"slices"
	"testing"
)

// guardedKinds are the kinds whose deletion is a risk.
var guardedKinds = []string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume", "StatefulSet"}

func TestOutcomesMatchArgoCD(t *testing.T) {
	argo, repository := startArgoCD(t), newRepository(t)
	set := loadScenarios(t, repository.url)
	requireNoError(t, argo.runKubectl(t, nil, "create", "namespace", "cases"))

	baseline := repository.commitDirectories(t, set.old.directories)
	argo.applyObjects(t, set.old.directories["bootstrap"])
	argo.deployHead(t)
	for _, app := range argo.listApplications(t) {
		if state := app.Status.OperationState; state.Phase != "Succeeded" {
			t.Fatalf("the first sync of %s has the phase %q: %s", app.Metadata.Name, state.Phase, state.Message)
		}
	}
	argo.bindClaims(t)
	before := argo.takeSnapshot(t, set)

	// The roots change first, so that no Application syncs the new commit under its old policy.
	argo.applyObjects(t, set.new.directories["bootstrap"])
	requireNoError(t, argo.runKubectl(t, set.listRemovedRoots(), "delete", "--wait=false", "-f", "-"))
	argo.waitUntilIdle(t)
	repository.commitDirectories(t, set.new.directories)
	argo.deployHead(t)
	merged := argo.takeSnapshot(t, set)
	argo.completePendingWork(t)
	completed := argo.takeSnapshot(t, set)

	outcomes, fates := indexPredictions(t, runPlugin[diffReport](t, repository, argo.apiServer, "diff", "--ref-orig="+baseline))
	outcomeCounts := map[string]int{}
	for _, name := range listSortedKeys(set.resourceIDs) {
		t.Run(name, func(t *testing.T) {
			for _, id := range set.resourceIDs[name] {
				isDesired := set.new.resources[id] != nil
				observed := observeOutcome(id, isDesired, before, merged, completed)
				outcomeCounts[observed]++
				t.Logf("%s is %s", id, observed)
				// A resource whose manifest does not change is listed only as a risk.
				if predicted := cmp.Or(outcomes[id], fates[id], "unchanged"); predicted != observed {
					t.Errorf("%s: Argo CD: %s; drydock: %s. %.400s", id, observed, predicted, merged.failures[id])
				}
				expectedFate := ""
				if slices.Contains(guardedKinds, id.Kind) && (!isDesired || observed == "recreated" || observed == "pruned") {
					expectedFate = observed
				}
				if fates[id] != expectedFate {
					t.Errorf("%s: the deletion risk has the fate %q, expected %q", id, fates[id], expectedFate)
				}
			}
		})
	}
	t.Logf("%d scenarios, with the outcomes %v", len(set.resourceIDs), outcomeCounts)
}

// indexPredictions returns the outcome of each resource in report, and the fate of each deletion risk.
func indexPredictions(t *testing.T, report diffReport) (outcomes, fates map[resourceID]string) {
	t.Helper()
	outcomes, fates = map[resourceID]string{}, map[resourceID]string{}
	for _, app := range report.Applications {
		if app.Error != "" {
			t.Errorf("drydock could not compare %s: %s", app.Name, app.Error)
		}
		for _, resource := range app.Resources {
			outcomes[resource.resourceID] = cmp.Or(resource.Outcome, "no outcome")
		}
	}
	for _, r := range report.Risks {
		if r.Class == "deletion" {
			fates[r.Resource] = r.Fate
		}
	}
	return outcomes, fates
}
