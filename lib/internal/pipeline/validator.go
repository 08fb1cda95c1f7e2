package pipeline

import (
	"cmp"
	"context"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/check/schema"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
)

// NewChangeValidator returns a function that validates records from streams without a baseline. It is safe for concurrent use.
func NewChangeValidator(request fleet.Request) (func(context.Context, fleet.Change) (fleet.ChangeValidation, error), error) {
	crds, err := schema.ReadCRDs(request.CRDs)
	if err != nil {
		return nil, err
	}
	validator, r := schema.NewValidator(crds), &recorder{request: &request}
	return func(ctx context.Context, change fleet.Change) (fleet.ChangeValidation, error) {
		change.KubeVersion = cmp.Or(change.KubeVersion, request.KubeVersion, kube.DefaultVersion)
		result, err := validator.ValidateRecords(ctx, change)
		for i, d := range result.OldErrors {
			result.OldErrors[i].Message = r.maskText(d.Message, change.Old.Object)
		}
		for i, d := range result.NewErrors {
			result.NewErrors[i].Message = r.maskText(d.Message, change.New.Object)
		}
		return result, err
	}, nil
}
