package evaluate

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/kube"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// predictor guesses from the text of a source's inputs what it renders, so that
// a shard or --app need not render the whole fleet. The zero predictor is
// ready, and safe for concurrent use.
type predictor struct {
	results memo.Map[predictorQuery, bool]
}

// predictorQuery identifies one search of a file or a bundle.
type predictorQuery struct {
	// word is the text to find, or anyObject.
	word   string
	digest string
}

const (
	// anyObject is the query for any [discover.Object].
	anyObject = ""
	crdKind   = "CustomResourceDefinition"
	gzipMagic = "\x1f\x8b\x08"
)

// usesPrediction reports whether discovery may skip sources of the fleet.
func (f *Fleet) usesPrediction() bool {
	return f.evaluator.Options.Predicts || !f.Inferred && !f.IsSelected()
}

// MayDeclareObjects predicts whether an Application renders Applications, projects or settings.
func (f *Fleet) MayDeclareObjects(app *discover.Application) bool {
	return f.evaluator.predictor.mentions(app.Plans, anyObject)
}

// mayDefineGroup predicts whether an Application renders a CRD of group, which may be wildcard.
func (f *Fleet) mayDefineGroup(app *discover.Application, group string) bool {
	p := &f.evaluator.predictor
	return f.getState(app).isSearched || p.mentions(app.Plans, crdKind) && (group == wildcard || p.mentions(app.Plans, group))
}

// VerifyPrediction renders an Application that discovery skipped, and returns an error if discovery needed its output.
func (f *Fleet) VerifyPrediction(ctx context.Context, app *discover.Application) error {
	if f.getState(app).isSearched || app.Err != nil {
		return nil
	}
	summary := f.getFinalPlans(ctx, app).summary
	if summary.HasObjects || slices.ContainsFunc(summary.CRDs, func(crd kube.CRD) bool { return !f.mayDefineGroup(app, crd.Group) }) {
		return fmt.Errorf("%s renders Argo CD objects or CRDs that its files do not name, so the other shards miss them: run without --shard, or write their apiVersion and kind literally", app)
	}
	f.getState(app).isVerified = true
	return nil
}

func (p *predictor) mentions(plans []*render.Plan, word string) bool {
	searchFile := func(file input.File) bool {
		found, err := p.results.Do(predictorQuery{word, string(file.Digest[:])}, func() (bool, error) {
			text, err := readText(file)
			return containsWord(text, word), err
		})
		return found || err != nil // The render reports the error.
	}
	searchBundle := func(bundle *input.Bundle) bool {
		found, _ := p.results.Do(predictorQuery{word, bundle.Digest}, func() (bool, error) { return slices.ContainsFunc(bundle.Files, searchFile), nil })
		return found
	}
	return slices.ContainsFunc(plans, func(plan *render.Plan) bool {
		return plan.Opaque || plan.Unlisted != "" || containsWord(plan.Encoded, word) ||
			slices.ContainsFunc(plan.Content.Files, searchFile) || slices.ContainsFunc(plan.Content.Bundles, searchBundle)
	})
}

func containsWord(text []byte, word string) bool {
	if word != anyObject {
		return bytes.Contains(text, []byte(word))
	}
	// After a dot, the group is part of an annotation or a label.
	return bytes.Count(text, []byte("argoproj")) > bytes.Count(text, []byte(".argoproj")) ||
		discover.ContainsAny(text, append(settings.ListMarkerStrings(), fleet.WardnGroup, "part-of: argocd", "name: argocd-", "repo-server")...)
}

// readText returns a file as UTF-8. For a packaged chart, it concatenates the chart's files.
func readText(file input.File) ([]byte, error) {
	content, err := file.Read()
	if err != nil || !bytes.HasPrefix(content, []byte(gzipMagic)) {
		return manifest.DecodeText(content), err
	}
	archive, err := tree.UnpackArchive(bytes.NewReader(content), tree.Limits{})
	if err != nil {
		return nil, err
	}
	var text []byte
	err = tree.Walk(archive, ".", func(name string, kind tree.Kind) error {
		if kind != tree.File {
			return nil
		}
		member, _ := archive.ReadFile(name) // The archive is in memory.
		part, err := readText(input.NewInlineFile(name, member))
		text = append(append(text, part...), '\n')
		return err
	})
	return text, err
}
