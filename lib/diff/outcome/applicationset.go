package outcome

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

// PredictGeneratedRemoval returns the outcome for an Application that an ApplicationSet no longer generates. It
// mirrors ApplicationsSyncPolicy.AllowDelete.
func PredictGeneratedRemoval(policy fleet.ApplicationSetPolicy) Prediction {
	if policy.ApplicationsSync == "create-only" || policy.ApplicationsSync == "create-update" {
		return newPrediction(Orphaned, describeSyncPolicy(policy))
	}
	return newPrediction(Pruned, "")
}

// PredictGeneratedUpdate mirrors createOrUpdateInCluster of the ApplicationSet controller for the Application id.
// It returns the outcome and the resulting live resource, in which a field of spec has its old value if the policy
// excludes all changes to it. Reason is set if any change is excluded.
func PredictGeneratedUpdate(policy fleet.ApplicationSetPolicy, id fleet.Resource, before, after *object.Node, filter *ignore.Filter) (Prediction, *object.Node) {
	if policy.ApplicationsSync == "create-only" || policy.ApplicationsSync == "create-delete" {
		return newPrediction(Unchanged, describeSyncPolicy(policy)), before
	}
	oldRest, newRest := before.Clone(), after.Clone()
	var reasons []string
	excludeFields := func(setting string, rules []fleet.IgnoreRule) {
		if fields := filter.ApplyRules(id, oldRest, newRest, fleet.Compare{Ignore: rules}, fleet.Compare{}); len(fields) > 0 {
			reasons = append(reasons, setting+" of ApplicationSet "+policy.Set.String()+" keeps "+strings.Join(fields, ", "))
		}
	}
	excludeFields("ignoreApplicationDifferences", policy.Ignore)
	excludeFields("preservedFields", []fleet.IgnoreRule{{Group: id.Group, Kind: id.Kind, JSONPointers: slices.Concat(
		listPreservedPointers(before, "annotations", policy.PreservedAnnotations), listPreservedPointers(before, "labels", policy.PreservedLabels))}})
	switch {
	case len(reasons) == 0:
		return newPrediction(Updated, ""), after
	case object.Equal(oldRest, newRest):
		return newPrediction(Unchanged, strings.Join(reasons, "; ")), before
	}
	live := after.Clone()
	object.VisitFields(before.Get("spec"), after.Get("spec"), func(key string, oldValue, _ *object.Node) {
		if live.Get("spec").Is(object.Map) && object.Equal(oldRest.Get("spec", key), newRest.Get("spec", key)) {
			live.Get("spec").Put(key, oldValue)
		}
	})
	return newPrediction(Updated, strings.Join(reasons, "; ")), live
}

// listPreservedPointers returns the JSON pointers of the keys that live has. The controller adds a missing key.
func listPreservedPointers(live *object.Node, section string, keys []string) (pointers []string) {
	for _, key := range keys {
		if live.Get("metadata", section, key) != nil {
			pointers = append(pointers, string(jsontext.Pointer("/metadata/"+section).AppendToken(key)))
		}
	}
	return pointers
}

func describeSyncPolicy(policy fleet.ApplicationSetPolicy) string {
	return "ApplicationSet " + policy.Set.String() + " has applicationsSync: " + policy.ApplicationsSync
}
