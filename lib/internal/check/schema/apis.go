package schema

import (
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/suggest"
)

type apiKey struct{ apiVersion, kind, kubeVersion string }

// checkAPI returns a finding if api is in a built-in group and its Kubernetes version does not serve it, and otherwise nil.
func (v *Validator) checkAPI(api apiKey) *fleet.Diagnostic {
	finding, _ := v.apiFindings.Do(api, func() (*fleet.Diagnostic, error) { return api.checkServed(), nil })
	return finding
}

func (a apiKey) checkServed() *fleet.Diagnostic {
	if removal, removed := kube.FindRemoval(a.apiVersion, a.kind, a.kubeVersion); removed {
		advice := "it has no replacement"
		if removal.Replacement != "" {
			advice = "use " + removal.Replacement
		}
		return new(fleet.CodeAPIRemoved.Newf("Kubernetes %s removed it from %s, and the target is %s; %s", removal.Version, a.apiVersion, a.kubeVersion, advice))
	}
	if addedIn, isIntroducedLater := kube.FindIntroduction(a.apiVersion, a.kind, a.kubeVersion); isIntroducedLater {
		return new(fleet.CodeAPINotServed.Newf("Kubernetes %s added it to %s, and the target is %s", addedIn, a.apiVersion, a.kubeVersion))
	}
	// A nested List is expanded into its items when it is applied.
	if a.apiVersion == "" || strings.HasSuffix(a.kind, "List") || !kube.IsNeverServed(a.apiVersion, a.kind, a.kubeVersion) {
		return nil
	}
	served := kube.ListBuiltinAPIs(a.kubeVersion)
	hint := suggest.FormatHint(a.apiVersion+"/"+a.kind, slices.Values(served))
	if i := slices.IndexFunc(served, func(api string) bool { return strings.HasSuffix(api, "/"+a.kind) }); i >= 0 && hint == "" {
		hint = "; use " + strings.TrimSuffix(served[i], "/"+a.kind)
	}
	return new(fleet.CodeAPINotServed.Newf("Kubernetes has no such kind in %s%s", a.apiVersion, hint))
}
