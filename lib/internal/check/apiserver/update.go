package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// ValidateUpdate returns the sorted paths for which the API server would reject after, once before is live.
// It returns none if either is invalid as a create. Both must have the API version of k.
func (k *Kind) ValidateUpdate(before, after manifest.Manifest, method Method) []string {
	oldContent, oldOpaque := prepareContent(before, k.scheme != nil)
	newContent, newOpaque := prepareContent(after, k.scheme != nil)
	live, _, oldErr := k.decode(oldContent)
	desired, _, newErr := k.decode(newContent)
	if oldErr != nil || newErr != nil {
		return nil
	}
	createErrors := k.create(desired)
	if len(k.filterErrors(createErrors, newOpaque)) > 0 || len(k.filterErrors(k.create(live), oldOpaque)) > 0 {
		return nil
	}
	reconcileObject(live, desired)
	merged, err := k.mergeContent(live, oldContent, newContent, method)
	if err != nil {
		return nil
	}
	updated, _, err := k.decode(merged)
	if err != nil {
		return nil
	}
	ctx := k.prepareRequest(updated, "update")
	getMetadata(updated).SetGeneration(getMetadata(live).GetGeneration())
	allocateService(updated, live)
	k.strategy.PrepareForUpdate(ctx, updated, live)

	var fields []string
	for _, err := range rest.ValidateUpdate(ctx, updated, live, k.strategy) {
		oldMasks, newMasks := oldOpaque.listBelow(err.Field), newOpaque.listBelow(err.Field)
		switch {
		case err.Type == field.ErrorTypeInternal:
		case slices.ContainsFunc(createErrors, func(other *field.Error) bool { return other.Field == err.Field && other.Detail == err.Detail }):
			// An opaque value caused it.
		case after.Kind != "Secret" && !slices.Equal(oldMasks, newMasks):
			// A value that is masked on one side only may be unchanged.
		default:
			fields = append(fields, strings.Replace(err.Field, rootField, ".", 1))
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
