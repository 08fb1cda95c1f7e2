// Package schema predicts, without a cluster, which manifests of an Application the API server would reject and which
// fields it would drop. It selects the rules for each manifest, and maps the results of package apiserver to diagnostics.
package schema

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/apiserver"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// Validator checks the resources of one run. It compiles each distinct CRD once, and is safe for concurrent use.
type Validator struct {
	installedCRDs []manifest.Manifest
	seed          maphash.Seed
	goSchemas     goSchemaCache
	apiFindings   memo.Map[apiKey, *fleet.Diagnostic]
	clusters      memo.Map[clusterKey, *clusterState]
	argoCDKinds   memo.Map[string, *apiserver.Kind]
	crdsByKind    memo.Map[crdKey, []*definition]
	crdsByHash    memo.Map[uint64, *definition]
	// builtinViolations is keyed by the hash of a manifest. A CRD is slow to validate, and often equal in many Applications.
	builtinViolations memo.Map[uint64, []apiserver.Violation]
}

// NewValidator returns a Validator for clusters that have installedCRDs in addition to the fleet's.
func NewValidator(installedCRDs []manifest.Manifest) *Validator {
	return &Validator{installedCRDs: installedCRDs, seed: maphash.MakeSeed()}
}

// CheckApplication validates the Application resource of s and each manifest that a sync would apply.
func (v *Validator) CheckApplication(ctx context.Context, s check.Subject) []fleet.Diagnostic {
	t := v.NewTarget(ctx, s)
	return slices.Concat(v.checkApplicationFields(s), v.checkPointers(s), v.checkManifests(ctx, t, t.manifests))
}

func (v *Validator) checkManifests(ctx context.Context, t *Target, manifests []manifest.Manifest) (findings []fleet.Diagnostic) {
	for _, m := range manifests {
		for _, finding := range append(v.checkResource(t, m), checkAdmission(ctx, t, m)...) {
			finding.Message = diffrules.Identify(m).String() + ": " + finding.Message
			findings = append(findings, finding)
		}
	}
	return findings
}

func (v *Validator) checkResource(t *Target, m manifest.Manifest) []fleet.Diagnostic {
	if finding := v.checkAPI(apiKey{m.APIVersion, m.Kind, t.kubeVersion}); finding != nil {
		return []fleet.Diagnostic{*finding}
	}
	kind := schema.FromAPIVersionAndKind(m.APIVersion, m.Kind)
	var findings []fleet.Diagnostic
	isNamespaced, _ := kube.IsNamespaced(kind.GroupKind())
	if lookupGoType(kind) != nil {
		findings = convertViolations(t, m, slices.Concat(v.validateBuiltin(m, kind), apiserver.ValidateRelaxedRules(m, t.kubeVersion)))
	} else {
		crds, isOtherCluster := t.findCRDs(kind.GroupKind())
		findings = v.checkCustomResource(t, m, crds, isOtherCluster)
		isNamespaced = len(crds) > 0 && !isOtherCluster && !slices.ContainsFunc(crds, func(crd *definition) bool { return !crd.isNamespaced })
	}
	if t.isWardn {
		return findings // The remaining rules are those of Argo CD's sync.
	}
	if isNamespaced && m.Namespace == "" {
		findings = append(findings, fleet.CodeSyncNoNamespace.Newf("it is namespaced, and neither metadata.namespace nor spec.destination.namespace is set"))
	}
	return append(findings, convertViolations(t, m, apiserver.ValidateApply(m, t.getMethod(m)))...)
}

func (v *Validator) validateBuiltin(m manifest.Manifest, kind schema.GroupVersionKind) []apiserver.Violation {
	violations, _ := v.builtinViolations.Do(maphash.Bytes(v.seed, m.JSON), func() ([]apiserver.Violation, error) {
		violations, isDecodable := validateDecoding(m.JSON, "", v.goSchemas.getSchema(lookupGoType(kind)))
		if !isDecodable {
			return violations, nil
		}
		if builtin := apiserver.LookupBuiltin(kind); builtin != nil {
			return append(builtin.ValidateCreate(m), violations...), nil
		}
		return append(apiserver.ValidateMetadata(m.Metadata(), false), violations...), nil
	})
	return violations
}

// validateDecoding is validateJSON without paths. isDecodable is set if the only violations are unknown fields.
func validateDecoding(content []byte, field string, s *valueSchema) (violations []apiserver.Violation, isDecodable bool) {
	isDecodable = true
	for _, found := range validateJSON(content, field, s) {
		violations, isDecodable = append(violations, found.Violation), isDecodable && found.isDropped()
	}
	return violations, isDecodable
}

// checkCustomResource reports the violations for the element of crds that has the fewest, since any of them may be installed.
func (v *Validator) checkCustomResource(t *Target, m manifest.Manifest, crds []*definition, isOtherCluster bool) []fleet.Diagnostic {
	violations, isDecodable := validateDecoding(m.Metadata(), "metadata", v.goSchemas.getMetadataSchema())
	if !isDecodable {
		return convertViolations(t, m, violations)
	}
	apiVersion := schema.FromAPIVersionAndKind(m.APIVersion, m.Kind).Version
	var outcomes [][]apiserver.Violation
	for _, kind := range compileKinds(crds, apiVersion) {
		outcomes = append(outcomes, kind.ValidateCreate(m))
	}
	var served []string
	for _, crd := range crds {
		served = slices.AppendSeq(served, maps.Keys(crd.versions))
	}
	var findings []fleet.Diagnostic
	switch slices.Sort(served); {
	case len(outcomes) > 0:
		findings = convertViolations(t, m, slices.MinFunc(outcomes, func(a, b []apiserver.Violation) int { return len(a) - len(b) }))
	case len(served) > 0 && !slices.Contains(served, apiVersion):
		findings = append(findings, fleet.CodeAPINotServed.Newf("its CRD does not serve %s, only %s", m.APIVersion, strings.Join(slices.Compact(served), ", ")))
	default:
		violations = append(violations, apiserver.ValidateMetadata(m.Metadata(), len(crds) > 0)...)
	}
	if isOtherCluster {
		// The destination cluster may have a different version of the CRD.
		for i := range findings {
			findings[i].Severity = fleet.Warning
			findings[i].Message += ", according to the CRD of another cluster"
		}
	}
	return append(convertViolations(t, m, violations), findings...)
}

// convertViolations converts violations to diagnostics, which depend on the sync options of m and on the Kubernetes version.
func convertViolations(t *Target, m manifest.Manifest, violations []apiserver.Violation) (findings []fleet.Diagnostic) {
	for _, violation := range violations {
		isNewer := isNewerVersion(t.kubeVersion, kube.DefaultVersion)
		finding := fleet.CodeSchemaInvalid.Newf("%s", violation.Message)
		switch class := violation.Class; {
		case class == apiserver.InvalidObject && syncoptions.MayBePartial(t.resource, m):
			continue
		case class == apiserver.UnknownField && t.getMethod(m) == apiserver.ServerSideApply && !isNewer:
			finding.Message += ", which a server-side apply rejects"
		case class == apiserver.UnknownField || class == apiserver.PrunedField:
			finding = fleet.CodeSchemaUnknownField.Newf("%s", violation.Message)
		case class == apiserver.RecentRule && isNewerVersion(kube.DefaultVersion, t.kubeVersion):
			finding.Severity = fleet.Warning
			finding.Message += ", according to Kubernetes " + kube.DefaultVersion
		}
		findings = append(findings, finding)
	}
	return findings
}

// isNewerVersion reports whether the major and minor version of a is greater than that of b.
func isNewerVersion(a, b string) bool {
	first, firstErr := version.ParseMajorMinor(a)
	second, secondErr := version.ParseMajorMinor(b)
	return firstErr == nil && secondErr == nil && first.GreaterThan(second)
}

// stripMetadata returns the JSON of m without metadata.
func stripMetadata(m manifest.Manifest) []byte {
	if len(m.Metadata()) > 0 {
		m = m.WithMetadata(nil)
	}
	return m.JSON
}
