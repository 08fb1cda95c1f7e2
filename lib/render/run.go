package render

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/render/directory"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin"
	"github.com/kubectl-drydock/drydock/lib/internal/render/sops"
)

// Job contains the inputs for rendering one source. Exactly one of its pointers is set.
//
// The JSON of a job determines the inputs field of a stream, so a renamed field keeps its JSON name.
type Job struct {
	Helm      *helm.TemplateJob   `json:",omitzero"`
	Kustomize *kustomize.BuildJob `json:",omitzero"`
	Directory *directory.ReadJob  `json:",omitzero"`
	Plugin    *plugin.GenerateJob `json:",omitzero"`
	// VaultPlaceholders enables the redaction of argocd-vault-plugin placeholders in the output.
	VaultPlaceholders bool `json:",omitzero"`
	ShowSecrets       bool `json:",omitzero"`
	// Variables are substituted in the output, before it is masked.
	Variables map[string]string `json:",omitempty"`
}

// Runner renders jobs, which share its parsed charts and documents. It is safe for concurrent use.
type Runner struct {
	parser    *manifest.Parser
	helm      *helm.Engine
	kustomize *kustomize.Builder
	lfs       input.LFSFinder
}

// NewRunner returns a Runner with empty caches.
func NewRunner() *Runner {
	parser := &manifest.Parser{}
	engine := helm.NewEngine(parser)
	return &Runner{parser: parser, helm: engine, kustomize: kustomize.NewBuilder(engine, parser)}
}

// Close stops the goroutines that finished jobs left for reuse.
func (r *Runner) Close() {
	r.helm.Close()
}

// Run returns the encoded [Result] of j. It converts a panic to a failed Result.
func (r *Runner) Run(j *Job) (encoded []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			encoded = NewFailureResult(fmt.Errorf("the render crashed: %v", cause)).Encode()
		}
	}()
	output, err := r.render(j)
	if err == nil {
		output.Manifests, err = substituteVariables(output.Manifests, j.Variables, r.parser)
	}
	output.Warnings = slices.Concat(r.lfs.ListWarnings(j), output.Warnings)
	return j.buildResult(output, err).Encode()
}

// buildResult converts output and err to a Result, and masks secrets unless ShowSecrets is true.
func (j *Job) buildResult(output job.Output, err error) Result {
	for i := 0; err == nil && i < len(output.Manifests); i++ {
		if err = output.Manifests[i].CheckKind(); err != nil {
			err = fmt.Errorf("object %d of the output: %w", i+1, err)
		}
	}
	if err == nil && j.VaultPlaceholders {
		output.Manifests, err = plugin.RedactPlaceholders(output.Manifests)
	}
	if err == nil && !j.ShowSecrets {
		output, err = sops.MaskOutput(output)
	}
	result := Result{Output: output}
	switch {
	case err != nil:
		_, untracked := errors.AsType[*job.UntrackedInputError](err)
		result.Manifests, result.Error, result.Uncacheable = nil, err.Error(), untracked
		if !j.ShowSecrets {
			result.Error = mask.Failure(result.Error, j.iterateInputTexts)
		}
	case !j.ShowSecrets:
		masked := mask.SourceWithFlows(output.Manifests, j.listInlineValues)
		result.Manifests, result.Fingerprints, result.Flows = masked.Manifests, masked.Fingerprints, masked.Flows
		result.Uncacheable = mask.ContainsUnmaskedSecret(result.Manifests)
	}
	return result
}

// iterateInputTexts yields the job's options and the content of its files.
func (j *Job) iterateInputTexts(yield func([]byte) bool) {
	options, content, _ := input.Encode(j) // Encoding already succeeded during planning.
	if !yield(options) {
		return
	}
	for file := range content.All() {
		if text, err := file.Read(); err == nil && !yield(text) {
			return
		}
	}
}

func (r *Runner) render(j *Job) (job.Output, error) {
	switch {
	case j.Helm != nil:
		return r.helm.Render(j.Helm)
	case j.Kustomize != nil:
		return r.kustomize.Render(j.Kustomize)
	}
	return directory.Render(j.Directory, r.parser)
}
