package syncoptions

import (
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/sync/common"
	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/sync/hook"
	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/sync/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

const helmHookAnnotation = "helm.sh/hook"

// Role classifies how a sync handles a manifest.
type Role uint8

// The values of Role.
const (
	// Managed is applied, compared and pruned.
	Managed Role = iota
	// Hook is created in its phase, and never compared.
	Hook
	// Unapplied is a Skip hook, or a hook with no phase that Argo CD runs, such as a Helm test.
	Unapplied
)

// GetRole returns the Role of m, based on its hook annotations.
func GetRole(m manifest.Manifest) Role {
	if !metadataContainsAny(m, common.AnnotationKeyHook, helmHookAnnotation) {
		return Managed
	}
	return classifyHook(newAnnotatedObject(m))
}

func classifyHook(object *unstructured.Unstructured) Role {
	// The application controller runs deletion hooks, so gitops-engine's hook package does not recognise them.
	hasPhase := func(annotation string, phases ...string) bool {
		return slices.ContainsFunc(phases, func(phase string) bool { return resource.HasAnnotationOption(object, annotation, phase) })
	}
	switch {
	case hasPhase(common.AnnotationKeyHook, "PreDelete", "PostDelete") || hasPhase(helmHookAnnotation, "pre-delete", "post-delete"):
		return Hook
	case hook.Skip(object) || hook.IsHook(object) && len(hook.Types(object)) == 0:
		return Unapplied
	case hook.IsHook(object):
		return Hook
	}
	return Managed
}

func checkHook(id fleet.Resource, object *unstructured.Unstructured) (findings []fleet.Diagnostic) {
	checkAnnotation := func(annotation, valueKind string, validValues ...string) {
		for _, name := range resource.GetAnnotationCSVs(object, annotation) {
			if slices.Contains(validValues, name) {
				continue
			}
			effect, severity := "it has no effect", fleet.Warning
			if annotation == common.AnnotationKeyHook && classifyHook(object) == Unapplied && !hook.Skip(object) {
				effect, severity = "the resource is never applied", fleet.Error
			}
			finding := fleet.CodeSyncHook.Newf("%s: %q is not a %s (%s), so %s", id, name, valueKind, strings.Join(validValues, ", "), effect)
			finding.Severity = severity
			findings = append(findings, finding)
		}
	}
	checkAnnotation(common.AnnotationKeyHook, "hook phase", "PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete", "Skip")
	checkAnnotation(common.AnnotationKeyHookDeletePolicy, "hook delete policy", "HookSucceeded", "HookFailed", "BeforeHookCreation")
	return findings
}
