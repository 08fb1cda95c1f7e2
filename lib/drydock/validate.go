package drydock

import (
	"context"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/pipeline"
)

// NewValidator returns a function for the Validate field of diff.Options, which validates the records of two streams without a
// baseline. It uses the KubeVersion, CRDs and ShowSecrets of request. [Client.Diff] sets it by default.
func (*Client) NewValidator(ctx context.Context, request fleet.Request) (func(before, after *fleet.Application) (_, _ *fleet.Application, _ error), error) {
	validate, err := pipeline.NewChangeValidator(request)
	if err != nil {
		return nil, err
	}
	return func(before, after *fleet.Application) (_, _ *fleet.Application, _ error) {
		change := fleet.Change{Old: before, New: after}
		result, err := validate(ctx, change)
		before, after = result.Annotate(change)
		return before, after, err
	}, nil
}
