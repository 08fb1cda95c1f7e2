package evaluate

import (
	"bytes"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/executor"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// joinSources concatenates the manifests of results, and masks the secrets that only the whole Application identifies. It records a
// cache verdict for each plan.
func (f *Fleet) joinSources(app *discover.Application, plans []*render.Plan, results []render.Result) []manifest.Manifest {
	sources := make([]mask.Output, len(results))
	for i, result := range results {
		sources[i] = mask.Output{Manifests: result.Manifests, Fingerprints: result.Fingerprints}
	}
	if f.evaluator.Options.ShowSecrets {
		return mask.Join(sources) // There are no fingerprints.
	}
	s := f.getState(app)
	s.secretsOnce.Do(func() {
		resources := [][]byte{app.JSON}
		for _, plan := range plans {
			resources = append(resources, plan.Overridden)
		}
		s.secrets = mask.ExtractInlineSecrets(resources...)
	})
	joined := mask.Annotations(s.secrets.MaskManifests(mask.Join(sources)), f.Settings.SensitiveAnnotations)
	rest := joined
	for i, result := range results {
		masked := rest[:len(result.Manifests)]
		rest = rest[len(masked):]
		isUnchanged := slices.EqualFunc(result.Manifests, masked, func(a, b manifest.Manifest) bool { return bytes.Equal(a.JSON, b.JSON) })
		verdict := executor.Cacheable
		if !isUnchanged || s.secrets.MaskText(result.Error) != result.Error {
			verdict = executor.ContainsSecret
		}
		f.evaluator.Executor.RecordVerdict(plans[i], verdict)
	}
	return joined
}

// NewAnnotator is [discover.Options.NewAnnotator]. It records, in each generated
// Application, the inline secrets of its ApplicationSet, so that they are masked in its output.
func NewAnnotator(applicationSet []byte) func(application []byte) []byte {
	getSecrets := sync.OnceValue(func() mask.InlineSecrets { return mask.ExtractInlineSecrets(applicationSet) })
	return func(application []byte) []byte { return getSecrets().Propagate(application) }
}
