package outcome

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
)

const (
	hookAnnotation     = "argocd.argoproj.io/hook"
	helmHookAnnotation = "helm.sh/hook"
	// TrackingAnnotation identifies the Application that owns a resource.
	TrackingAnnotation = "argocd.argoproj.io/tracking-id"
)

// phase orders the tasks of a sync.
type phase int

const (
	preSync phase = iota - 1
	mainSync
	postSync
)

// Version contains the metadata of one side of a resource that affects a sync.
type Version struct {
	options syncOptions
	wave    int
	// isHook mirrors hook.IsHook, and isSkipped hook.Skip.
	isHook, isSkipped bool
	// phases lists the phases of a successful sync in which the resource is applied, in order.
	phases []phase
	// isConditional is set for a hook that runs when a sync fails or the Application is deleted.
	isConditional                               bool
	deletesBeforeCreation, deletesOnSuccess     bool
	hasGeneratedName, isKept, ignoresExtraneous bool
	// Cascades is set for an Application whose deletion deletes its resources.
	Cascades bool
	// IsTracked is set if the resource has tracking metadata. It matters only for a CRD.
	IsTracked bool
	// IsExcluded is set if resource.exclusions, resource.inclusions or resource.selectors exclude the resource.
	IsExcluded bool
}

// NewVersion reads the metadata of root. It returns nil if root is nil.
func NewVersion(root *object.Node) *Version {
	if root == nil {
		return nil
	}
	v := &Version{
		options:           splitAnnotation(root, "argocd.argoproj.io/sync-options"),
		hasGeneratedName:  root.GetString("metadata", "name") == "",
		isKept:            slices.Contains(splitAnnotation(root, "helm.sh/resource-policy"), "keep"),
		ignoresExtraneous: slices.Contains(splitAnnotation(root, "argocd.argoproj.io/compare-options"), "IgnoreExtraneous"),
		Cascades:          hasResourcesFinalizer(root),
		IsTracked:         root.GetAnnotation(TrackingAnnotation) != "",
	}
	// As in syncwaves.Wave, an invalid wave falls back to Helm's weight, and then to 0.
	for _, key := range []string{"helm.sh/hook-weight", "argocd.argoproj.io/sync-wave"} {
		if wave, err := strconv.Atoi(root.GetAnnotation(key)); err == nil {
			v.wave = wave
		}
	}
	v.readHook(root)
	return v
}

// readHook mirrors hook.Types, hook.DeletePolicies and syncPhases of gitops-engine.
func (v *Version) readHook(root *object.Node) {
	types := slices.DeleteFunc(splitAnnotation(root, hookAnnotation), func(name string) bool {
		return !slices.Contains([]string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip"}, name)
	})
	helmTypes := splitAnnotation(root, helmHookAnnotation)
	v.isSkipped = slices.Equal(slices.Compact(slices.Clone(types)), []string{"Skip"})
	v.isHook = !v.isSkipped && (root.Get("metadata", "annotations", hookAnnotation) != nil || GetHookPhases(root) != "")
	if !v.isHook {
		v.phases = []phase{mainSync}
		return
	}
	v.isConditional = containsAny(slices.Concat(splitAnnotation(root, hookAnnotation), helmTypes), "SyncFail", "PreDelete", "PostDelete", "pre-delete", "post-delete")
	if len(types) == 0 {
		types = helmTypes
	}
	for i, names := range [][]string{{"PreSync", "pre-install", "pre-upgrade"}, {"Sync"}, {"PostSync", "post-install", "post-upgrade"}} {
		if containsAny(types, names...) {
			v.phases = append(v.phases, preSync+phase(i))
		}
	}
	policies := slices.Concat(splitAnnotation(root, hookAnnotation+"-delete-policy"), splitAnnotation(root, helmHookAnnotation+"-delete-policy"))
	v.deletesOnSuccess = containsAny(policies, "HookSucceeded", "hook-succeeded")
	v.deletesBeforeCreation = containsAny(policies, "BeforeHookCreation", "before-hook-creation") ||
		!v.deletesOnSuccess && !containsAny(policies, "HookFailed", "hook-failed")
}

// isTarget reports whether Argo CD compares v with the live object.
func (v *Version) isTarget() bool { return v != nil && !v.isHook && !v.IsExcluded }

// isLive reports whether Argo CD sees an object in the cluster after it has synced v. A skipped resource counts,
// because an earlier revision may have applied it.
func (v *Version) isLive() bool {
	return v != nil && !v.IsExcluded && len(v.phases) > 0 && !v.deletesOnSuccess
}

// GetHookPhases returns the phases in which a resource runs as an Argo CD or Helm hook, or "".
func GetHookPhases(root *object.Node) string {
	if phases := root.GetAnnotation(hookAnnotation); phases != "" {
		return phases
	}
	if phases := root.GetAnnotation(helmHookAnnotation); phases != "crd-install" {
		return phases
	}
	return ""
}

// MayRecreate reports whether a sync may recreate the manifest text although it has not changed. It is true for
// every hook, and lets callers skip parsing the other manifests.
func MayRecreate(text []byte) bool {
	return bytes.Contains(text, []byte("Force=true")) || bytes.Contains(text, []byte(`/hook"`))
}

// syncOptions are the "Name=value" entries of an annotation or of spec.syncPolicy.syncOptions.
type syncOptions []string

func (o syncOptions) has(option string) bool { return slices.Contains(o, option) }

// getValue returns the first value of the option called name.
func (o syncOptions) getValue(name string) string {
	for _, option := range o {
		if value, ok := strings.CutPrefix(option, name+"="); ok {
			return value
		}
	}
	return ""
}

// splitAnnotation mirrors resource.GetAnnotationCSVs.
func splitAnnotation(root *object.Node, key string) (values []string) {
	for value := range strings.SplitSeq(root.GetAnnotation(key), ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func containsAny(list []string, values ...string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return slices.Contains(list, value) })
}
