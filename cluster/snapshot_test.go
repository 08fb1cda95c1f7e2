//go:build cluster

package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"
)

// liveObject is the zero value if the object does not exist.
type liveObject struct {
	uid string
	// content omits what controllers and the suite write.
	content string
}

type snapshot struct {
	objects map[resourceID]liveObject
	// failures maps each resource that Argo CD failed to apply to the message of that sync.
	failures map[resourceID]string
	// isBlocked contains the resources that a failed sync left out of sync.
	isBlocked map[resourceID]bool
}

var volatileFields = edits{
	"status": nil, "operation": nil, "metadata/resourceVersion": nil, "metadata/generation": nil, "metadata/managedFields": nil,
	"metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration": nil,
	"metadata/annotations/argocd.argoproj.io~1deletion-approved":             nil,
}

// takeSnapshot reads the live object of every resource of set, once none is terminating.
func (a *argoCD) takeSnapshot(t *testing.T, set *scenarioSet) snapshot {
	t.Helper()
	result := snapshot{map[resourceID]liveObject{}, map[resourceID]string{}, map[resourceID]bool{}}
	manifests := maps.Clone(set.old.resources)
	maps.Copy(manifests, set.new.resources)
	a.waitUntil(t, func() error {
		clear(result.objects)
		for id, manifest := range manifests {
			content, err := a.sendRequest(http.MethodGet, a.getObjectPath(t, manifest), "", nil)
			if isNotFound(err) {
				continue
			}
			requireNoError(t, err)
			var live object
			requireNoError(t, json.Unmarshal(content, &live))
			if live.getString("metadata/deletionTimestamp") != "" {
				return fmt.Errorf("%s is terminating", id)
			}
			result.objects[id] = liveObject{live.getString("metadata/uid"), string(live.applyEdits(volatileFields).encodeJSON(t))}
		}
		return nil
	})
	for _, app := range a.listApplications(t) {
		state := app.Status.OperationState
		for _, resource := range state.SyncResult.Resources {
			if manifests[resource.resourceID] == nil {
				resource.Namespace = "" // A sync result gives a cluster-scoped object the destination's namespace.
			}
			if resource.Status == "SyncFailed" {
				result.failures[resource.resourceID] = state.Message
			}
		}
		for _, resource := range app.Status.Resources {
			if state.Phase == "Failed" && resource.Status == "OutOfSync" {
				result.isBlocked[resource.resourceID] = true
			}
		}
	}
	return result
}

// observeOutcome names what happened to a resource, from the snapshots before the merge, after it, and after an operator
// has completed the pending work. isDesired reports whether the new commit deploys the resource.
func observeOutcome(id resourceID, isDesired bool, before, merged, completed snapshot) string {
	oldObject, newObject := before.objects[id], merged.objects[id]
	switch {
	case merged.failures[id] != "":
		return "failed"
	case oldObject == newObject && (completed.objects[id] != newObject || merged.isBlocked[id]):
		return "pending"
	case oldObject == newObject && oldObject.uid != "" && !isDesired:
		return "orphaned"
	case oldObject == newObject:
		return "unchanged"
	case oldObject.uid == "":
		return "created"
	case newObject.uid == "":
		return "pruned"
	case oldObject.uid != newObject.uid:
		return "recreated"
	}
	return "updated"
}
