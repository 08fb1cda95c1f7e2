package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
)

// validateMaskedSecret reports the defects that masking recorded in the values of a Secret.
func validateMaskedSecret(m manifest.Manifest, method Method) (violations []Violation) {
	if m.GroupKind() != (schema.GroupKind{Kind: "Secret"}) {
		return nil
	}
	data := manifest.ParseFields(manifest.ParseFields(m.JSON).Get("data"))
	for _, entry := range data {
		key := string(entry.Name)
		switch defect := mask.GetDefect(data.GetString(key)); {
		case defect == mask.InvalidForType:
			violations = append(violations, Violation{"data[" + key + "]: Invalid value: it is empty or malformed for the Secret's type", InvalidValue})
		case defect == mask.ExceedsSecretLimit:
			violations = append(violations, Violation{"data: Too long: a Secret is limited to 1 MiB", InvalidValue})
		case defect == mask.ExceedsAnnotationLimit && method == ClientSideApply:
			violations = append(violations, Violation{annotationLimitMessage, InvalidValue})
		}
	}
	return violations
}
