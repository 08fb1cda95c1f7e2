package evaluate

import (
	"bytes"
	"context"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/executor"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// declarationKey identifies the object that declares Applications. It omits the
// namespace, which is not final until the object is applied.
type declarationKey struct{ kind, name string }

// listDeclared returns the Applications that m declares and that have inline values.
func (f *Fleet) listDeclared(m manifest.Manifest) []*discover.Application {
	if !discover.IsApplicationOrSet(m) {
		return nil
	}
	return f.indexDeclared()[declarationKey{m.Kind, m.Name}]
}

func (f *Fleet) groupByDeclaration() map[declarationKey][]*discover.Application {
	index := map[declarationKey][]*discover.Application{}
	for _, app := range f.Applications {
		if app.Declaration != nil && mask.HasInlineValues(app.JSON) {
			key := declarationKey{app.Declaration.Kind, app.Declaration.Name}
			index[key] = append(index[key], app)
		}
	}
	return index
}

// listRecipients returns apps and the descendants to which they may pass inline values.
func (f *Fleet) listRecipients(apps []*discover.Application) []*discover.Application {
	recipients, visited := slices.Clone(apps), map[*discover.Application]bool{}
	for i := 0; i < len(recipients); i++ {
		for _, object := range recipients[i].Children {
			for _, child := range f.listDeclared(object.Manifest) {
				if !visited[child] {
					recipients, visited[child] = append(recipients, child), true
				}
			}
		}
	}
	return recipients
}

// collectFlows renders each recipient of apps whose summary is not cached.
func (f *Fleet) collectFlows(ctx context.Context, apps []*discover.Application) (flows []string) {
	for _, app := range f.listRecipients(apps) {
		flows = append(flows, f.getFinalPlans(ctx, app).summary.Flows...)
	}
	return flows
}

// GetFlows returns the digests of the inline values that app, or a descendant, writes into a Secret.
func (f *Fleet) GetFlows(ctx context.Context, app *discover.Application) []string {
	if f.evaluator.Options.ShowSecrets || !mask.HasInlineValues(app.JSON) {
		return nil
	}
	return f.collectFlows(ctx, []*discover.Application{app})
}

// GetDeclaredFlows is [Fleet.GetFlows] for the Applications that m declares.
func (f *Fleet) GetDeclaredFlows(ctx context.Context, m manifest.Manifest) []string {
	return f.collectFlows(ctx, f.listDeclared(m))
}

// GetCacheVerdict returns the verdict on a result that depends on the complete fleets: on their
// settings, and on what children do with the values that manifests give them. It renders no new source.
func GetCacheVerdict(ctx context.Context, fleets []*Fleet, manifests []manifest.Manifest) executor.CacheVerdict {
	verdict := executor.Cacheable
	for _, m := range manifests {
		annotations := mask.ListSecretAnnotations(m)
		if len(annotations) == 0 && (!discover.IsApplicationOrSet(m) || !mask.HasInlineValues(m.JSON)) {
			continue
		}
		for _, f := range fleets {
			if slices.ContainsFunc(annotations, func(key string) bool { return f.Settings.SensitiveAnnotations[key] }) {
				return executor.ContainsSecret
			}
			if children := f.listDeclared(m); slices.ContainsFunc(f.listRecipients(children), f.isUnrendered) {
				verdict = executor.Unverified
			} else if flows := f.collectFlows(ctx, children); len(flows) > 0 && !bytes.Equal(mask.Object(m.JSON, flows...), m.JSON) {
				return executor.ContainsSecret
			}
		}
	}
	return verdict
}

func (f *Fleet) isUnrendered(app *discover.Application) bool {
	return slices.ContainsFunc(app.Plans, func(plan *render.Plan) bool {
		_, summarized := f.evaluator.Summaries.Get(plan)
		return !summarized
	})
}
