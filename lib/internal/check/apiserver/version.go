package apiserver

import (
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/features"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// ValidateRelaxedRules returns the violations of rules that kubeVersion enforces and the linked release does not.
// The feature gates are process-wide and clusters differ in version, so the gates cannot be set instead.
func ValidateRelaxedRules(m manifest.Manifest, kubeVersion string) []Violation {
	if m.GroupKind() != (schema.GroupKind{Kind: "Service"}) || len(validation.NameIsDNSLabel(m.Name, false)) > 0 {
		return nil
	}
	var errs field.ErrorList
	for _, detail := range validation.NameIsDNS1035Label(m.Name, false) {
		if !isEnabledByDefault(features.RelaxedServiceNameValidation, kubeVersion) {
			errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), m.Name, detail))
		}
	}
	return convertErrors(errs)
}

// isEnabledByDefault returns true if kubeVersion is invalid.
func isEnabledByDefault(gate featuregate.Feature, kubeVersion string) (isEnabled bool) {
	target, err := version.ParseMajorMinor(kubeVersion)
	if err != nil {
		return true
	}
	for _, spec := range feature.DefaultMutableFeatureGate.GetAllVersioned()[gate] {
		if target.AtLeast(spec.Version) {
			isEnabled = spec.Default
		}
	}
	return isEnabled
}
