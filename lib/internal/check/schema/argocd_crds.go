package schema

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// argoCDCRDs contains the CRDs of the linked Argo CD without descriptions. TestEmbeddedCRDsMatchArgoCD generates them.
//
//go:embed argocd_crds
var argoCDCRDs embed.FS

func getCRDPath(kind string) string { return "argocd_crds/" + strings.ToLower(kind) + ".json.gz" }

func readArgoCDCRD(kind string) ([]byte, error) {
	compressed, err := argoCDCRDs.ReadFile(getCRDPath(kind))
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// validateArgoCDObject validates an Application, ApplicationSet or AppProject against its CRD. It omits unknown
// fields and wrong types, which the Go types report with their lines.
func (v *Validator) validateArgoCDObject(object []byte) []apiserver.Violation {
	var parser manifest.Parser
	objects, err := parser.Split(object)
	if err != nil || len(objects) != 1 {
		return nil // Discovery reports it.
	}
	m := objects[0]
	kind, err := v.argoCDKinds.Do(m.Kind, func() (*apiserver.Kind, error) {
		content, err := readArgoCDCRD(m.Kind)
		if err != nil {
			return nil, err
		}
		return apiserver.ParseCRD(content)[v1alpha1.SchemeGroupVersion.Version](), nil
	})
	if err != nil {
		return apiserver.ValidateMetadata(m.Metadata(), true)
	}
	return slices.DeleteFunc(kind.ValidateCreate(m), func(violation apiserver.Violation) bool {
		return violation.Class == apiserver.UnknownField || violation.Class == apiserver.PrunedField || violation.Class == apiserver.WrongType
	})
}
