package schema

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/check/syncoptions"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// ValidateRecords validates a change without its fleet, so only the CRDs and policies in each record, and the installed CRDs, apply.
func (v *Validator) ValidateRecords(ctx context.Context, change fleet.Change) (fleet.ChangeValidation, error) {
	var result fleet.ChangeValidation
	after, newErrors, err := v.parseRecord(ctx, change.New, change.KubeVersion)
	if err != nil {
		return result, err
	}
	var before *Target
	var oldErrors []fleet.Diagnostic
	if change.Old != nil {
		if before, oldErrors, err = v.parseRecord(ctx, change.Old, change.KubeVersion); err != nil {
			return result, err
		}
		result.Updates = ValidateUpdates(before, after)
	}
	if len(change.New.Object) == 0 {
		return result, nil // No sync applies the objects of an Entry.
	}
	result.OldErrors, result.NewErrors = v.ValidateChanges(ctx, before, after)
	result.OldErrors, result.NewErrors = append(result.OldErrors, oldErrors...), append(result.NewErrors, newErrors...)
	return result, nil
}

// parseRecord returns the Target for record, and the errors in its resource and its sync annotations.
func (v *Validator) parseRecord(ctx context.Context, record *fleet.Application, kubeVersion string) (*Target, []fleet.Diagnostic, error) {
	var parser manifest.Parser
	var manifests []manifest.Manifest
	for _, content := range record.Manifests {
		parsed, err := parser.Split(content)
		if err != nil {
			return nil, nil, fmt.Errorf("a manifest of the Application %s: %w", record.Name, err)
		}
		manifests = append(manifests, parsed...)
	}
	t := &Target{resource: &v1alpha1.Application{}, kubeVersion: kubeVersion, cluster: record.Destination.Server + record.Server}
	if t.cluster == "" {
		t.cluster = record.Destination.Name
	}
	declarations, err := parser.Split(record.Object)
	if err == nil && len(declarations) > 0 {
		if t.isWardn = wardn.IsApp(declarations[0]); !t.isWardn {
			err = declarations[0].Decode(t.resource)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the resource of the Application %s: %w", record.Name, err)
	}
	var findings []fleet.Diagnostic
	if !t.isWardn {
		findings = append(v.checkApplicationObject(record.Object, record.Origin), syncoptions.CheckApplication(ctx, check.Subject{Resource: t.resource, Manifests: manifests})...)
	}
	t.manifests = slices.DeleteFunc(filterApplied(manifests), func(m manifest.Manifest) bool { return slices.Contains(record.Compare.Excluded, diffrules.Identify(m)) })
	t.getState = sync.OnceValue(func() *clusterState { return newOwnState(t) })
	t.listPolicies = t.getState().listPolicies
	t.findCRDs = func(kind schema.GroupKind) ([]*definition, bool) {
		if crds := v.parseCRDs(t.manifests, kind); len(crds) > 0 {
			return crds, false
		}
		return v.parseCRDs(v.installedCRDs, kind), false
	}
	return t, filterErrors(findings), nil
}
