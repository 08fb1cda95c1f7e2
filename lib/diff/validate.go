package diff

import (
	"fmt"

	"github.com/kubectl-drydock/drydock/lib/diff/pair"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// validatePair returns p with the records from Options.Validate. A paired stream's are validated already.
func (c *comparer) validatePair(p pair.Pair) (pair.Pair, error) {
	if c.Validate == nil || c.isPaired || p.New == nil || p.New.Status != fleet.Pass {
		return p, nil
	}
	var before *fleet.Application
	if p.Old != nil && p.Old.Status == fleet.Pass {
		before = p.Old
	}
	validatedBefore, validatedAfter, err := c.Validate(before, p.New)
	if err != nil {
		return p, fmt.Errorf("validation failed: %w", err)
	}
	if p.New = validatedAfter; before != nil {
		p.Old = validatedBefore
	}
	return p, nil
}

// validateMoves validates the edited resources that moved to app as updates, since no record has both versions.
func (c *comparer) validateMoves(app *Application) error {
	before := fleet.Application{
		Environment: app.Environment, Namespace: app.Namespace, Name: app.Name, Status: fleet.Pass, Destination: app.Destination, Object: app.object,
	}
	after := before
	var moved []*syncChange
	for _, r := range app.Resources {
		if r.MovedFrom != "" && !r.change.isValidated {
			moved = append(moved, r.change)
			before.Manifests, after.Manifests = append(before.Manifests, r.Predecessor.manifest), append(after.Manifests, r.manifest)
		}
	}
	if c.Validate == nil || len(moved) == 0 {
		return nil
	}
	_, validated, err := c.Validate(&before, &after)
	if err != nil {
		return fmt.Errorf("validating the resources that move to the Application %s: %w", app.QualifiedName(), err)
	}
	for _, change := range moved {
		change.setUpdateValidation(validated.Updates)
	}
	return nil
}

// reportUnvalidatedUpdates returns one note if apps update any resource without validation.
func reportUnvalidatedUpdates(apps []*Application) []fleet.Diagnostic {
	count := 0
	for _, app := range apps {
		for _, change := range app.sync.changes {
			if change.IsModified && !change.isValidated && !change.New.IsExcluded {
				count++
			}
		}
	}
	if count == 0 {
		return nil
	}
	return []fleet.Diagnostic{fleet.CodeDiffUpdatesNotValidated.Newf("updates were not validated for %s, so changes to immutable fields are not reported", textutil.FormatCount(count, "changed resource"))}
}
