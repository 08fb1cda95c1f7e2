package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// defaultTimeout is Argo CD's for a plugin's command.
const defaultTimeout = 90 * time.Second

// GenerateJob is one invocation of an executable or a [Renderer]. Its exported fields identify it within one request, and are not a
// valid cache key.
type GenerateJob struct {
	Name string
	// RequestDigest is the hash of the request and, for an executable, the policy entry.
	RequestDigest string
	// FileDigests are the digests of the file sets that the plugin can read.
	FileDigests []string
	// HostEnv contains the host variables passed to the plugin, as NAME=value. They must not be part of any key.
	HostEnv []string `json:"-"`

	request Request
	// inferAPIs is true if the request's APIs must include the fleet's CRDs.
	inferAPIs bool
	// generate returns YAML or JSON, and records each execution.
	generate func(ctx context.Context, record func(step string, err error)) ([]byte, error)
}

func newJob(name string, src job.Source, request Request, keyParts ...any) (*GenerateJob, error) {
	text, err := json.Marshal(append(keyParts, request.Source, request.Dir, request.Env))
	request.Plugin = name
	return &GenerateJob{Name: name, RequestDigest: tree.Sum(text).String(), request: request, inferAPIs: src.Target.InferAPIs}, err
}

// Run renders the job. Its output is not masked yet.
func (j *GenerateJob) Run(ctx context.Context, parser *manifest.Parser, record func(fleet.Event)) (job.Output, error) {
	var output job.Output
	if j.inferAPIs {
		output.MissingAPIs = []string{job.AllAPIs}
	}
	text, err := j.generate(ctx, func(step string, err error) {
		event := fleet.Event{Type: "plugin", Action: "run", Target: j.Name, Revision: j.request.Revision, Detail: step + " for " + j.request.Application}
		if err != nil {
			event.Action = "error"
		}
		record(event)
	})
	if err == nil {
		if output.Manifests, err = parser.Split(text); err != nil {
			err = fmt.Errorf("its output is not manifests: %w", err)
		}
	}
	if err != nil {
		return output, fmt.Errorf("plugin %q: %w", j.Name, err)
	}
	return output, nil
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	timeout = cmp.Or(timeout, defaultTimeout)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
}
