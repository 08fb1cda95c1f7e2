package diffrules

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// ComputeSetPolicy returns the policy of the ApplicationSet m. ok is false if m is another kind, is malformed, or
// has the default policy.
func ComputeSetPolicy(m manifest.Manifest, s *settings.Settings) (policy fleet.ApplicationSetPolicy, ok bool) {
	if m.GroupKind() != v1alpha1.ApplicationSetSchemaGroupVersionKind.GroupKind() {
		return policy, false
	}
	var set struct {
		Metadata struct{ Finalizers []string }
		Spec     struct {
			SyncPolicy                   *v1alpha1.ApplicationSetSyncPolicy
			PreservedFields              v1alpha1.ApplicationPreservedFields
			IgnoreApplicationDifferences v1alpha1.ApplicationSetIgnoreDifferences
		}
	}
	if json.Unmarshal(m.JSON, &set) != nil {
		return policy, false
	}
	getParam := func(key string) string { return s.Params["applicationsetcontroller."+key].Text }
	getListParam := func(key string) []string { return strings.Fields(strings.ReplaceAll(getParam(key), ",", " ")) }
	allowsOverride, err := strconv.ParseBool(getParam("enable.policy.override"))
	if err != nil {
		allowsOverride = getParam("policy") == ""
	}
	policy = fleet.ApplicationSetPolicy{
		Set:                  fleet.Name{Namespace: cmp.Or(m.Namespace, s.Namespace), Name: m.Name},
		HasFinalizer:         len(set.Metadata.Finalizers) > 0,
		PreservedAnnotations: slices.Concat(set.Spec.PreservedFields.Annotations, getListParam("global.preserved.annotations")),
		PreservedLabels:      slices.Concat(set.Spec.PreservedFields.Labels, getListParam("global.preserved.labels")),
	}
	if sync := utils.DefaultPolicy(set.Spec.SyncPolicy, utils.Policies[getParam("policy")], allowsOverride); sync != v1alpha1.ApplicationsSyncPolicySync {
		policy.ApplicationsSync = string(sync)
	}
	for _, rule := range set.Spec.IgnoreApplicationDifferences.ToApplicationIgnoreDifferences() {
		policy.Ignore = append(policy.Ignore, fleet.IgnoreRule(rule))
	}
	return policy, policy.ApplicationsSync != "" || len(policy.Ignore)+len(policy.PreservedAnnotations)+len(policy.PreservedLabels) > 0
}
