// Package syncoptions parses sync options, hooks and waves as Argo CD does, and
// reports those that Argo CD would silently ignore.
package syncoptions

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/sync/common"
	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/sync/resource"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
)

// CheckApplication validates the sync options of an Application and the sync annotations of its manifests.
func CheckApplication(_ context.Context, s check.Subject) (findings []fleet.Diagnostic) {
	for _, option := range GetOptions(s.Resource) {
		if reason := describeInvalidOption(option, applicationScope); reason != "" {
			findings = append(findings, fleet.CodeSyncOption.Newf("spec.syncPolicy.syncOptions: %s", reason))
		}
	}
	for _, m := range s.Manifests {
		if !metadataContainsAny(m, "argocd.argoproj.io/sync-", common.AnnotationKeyHook) {
			continue
		}
		id, object := diffrules.Identify(m), newAnnotatedObject(m)
		for _, option := range resource.GetAnnotationCSVs(object, common.AnnotationSyncOptions) {
			if reason := describeInvalidOption(option, resourceScope); reason != "" {
				findings = append(findings, fleet.CodeSyncOption.Newf("%s: %s", id, reason))
			}
		}
		if wave, isSet := object.GetAnnotations()[common.AnnotationSyncWave]; isSet {
			if _, err := strconv.Atoi(wave); err != nil {
				findings = append(findings, fleet.CodeSyncWave.Newf("%s: the sync wave %q is not an integer, and has no effect", id, wave))
			}
		}
		findings = append(findings, checkHook(id, object)...)
	}
	return findings
}

// GetOptions returns spec.syncPolicy.syncOptions of app, or nil.
func GetOptions(app *v1alpha1.Application) v1alpha1.SyncOptions {
	if app.Spec.SyncPolicy == nil {
		return nil
	}
	return app.Spec.SyncPolicy.SyncOptions
}

// UsesServerSideApply reports whether a sync uses server-side apply for a manifest.
func UsesServerSideApply(app *v1alpha1.Application, m manifest.Manifest) bool {
	resourceOptions := resource.GetAnnotationCSVs(newAnnotatedObject(m), common.AnnotationSyncOptions)
	allOptions := slices.Concat(resourceOptions, GetOptions(app))
	return slices.Contains(allOptions, common.SyncOptionServerSideApply) &&
		!slices.Contains(allOptions, common.SyncOptionReplace) && !slices.Contains(resourceOptions, common.SyncOptionDisableServerSideApply)
}

// UsesReplace reports whether a sync creates or replaces m instead of applying it.
func UsesReplace(app *v1alpha1.Application, m manifest.Manifest) bool {
	return GetOptions(app).HasOption(common.SyncOptionReplace) ||
		resource.HasAnnotationOption(newAnnotatedObject(m), common.AnnotationSyncOptions, common.SyncOptionReplace)
}

// MayBePartial reports whether m may be a patch of an existing object, which requires ServerSideApply=true and Validate=false.
func MayBePartial(app *v1alpha1.Application, m manifest.Manifest) bool {
	return UsesServerSideApply(app, m) && (GetOptions(app).HasOption(common.SyncOptionsDisableValidation) ||
		resource.HasAnnotationOption(newAnnotatedObject(m), common.AnnotationSyncOptions, common.SyncOptionsDisableValidation))
}

// metadataContainsAny reports whether the raw metadata of m contains one of substrings. It avoids decoding most annotations.
func metadataContainsAny(m manifest.Manifest, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return bytes.Contains(m.Metadata(), []byte(substring)) })
}

// newAnnotatedObject returns an object with only the annotations of m, for gitops-engine's annotation functions.
// It omits masked annotations, whose values are unknown.
func newAnnotatedObject(m manifest.Manifest) *unstructured.Unstructured {
	annotations := m.Annotations()
	maps.DeleteFunc(annotations, func(_, value string) bool { return strings.Contains(value, mask.Prefix) })
	var object unstructured.Unstructured
	object.SetAnnotations(annotations)
	return &object
}
