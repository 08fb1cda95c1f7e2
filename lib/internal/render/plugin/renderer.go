package plugin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Renderer is a plugin written in Go.
type Renderer struct {
	// Render returns manifests as YAML or JSON. It is called concurrently, and
	// must not change the request. Its error is written to the stream.
	Render func(context.Context, Request) ([]byte, error)
	// Timeout is the duration after which the context is cancelled and the source fails. Zero selects 90 seconds.
	Timeout time.Duration
}

// Request is one source for a [Renderer].
type Request struct {
	// Plugin is the name that the Renderer was found by.
	Plugin string
	// Application is "namespace_name" outside Argo CD's own namespace. Namespace is the destination's.
	Application, Namespace string
	// Root is the source itself, and Dir its directory in Files.
	Root
	Dir string
	// Refs are the Application's sources that have a ref, by names such as "$values".
	Refs        map[string]Root
	KubeVersion string
	APIVersions []string
	// Env holds the variables that Argo CD gives a plugin, as NAME=value.
	Env []string
}

// Root is a source and the repository, chart or artifact that it names, on the side being rendered.
type Root struct {
	Source v1alpha1.ApplicationSource
	// Revision is a commit id, a chart version or a digest. It is empty outside Git.
	Revision string
	Files    tree.Tree
}

// PlanRenderer plans a call of the named Renderer. Sources are all those of the Application.
func (r *Registry) PlanRenderer(name string, src job.Source, sources v1alpha1.ApplicationSources, knownAPIs []string) (*GenerateJob, error) {
	request, err := buildRequest(src, knownAPIs)
	if err != nil {
		return nil, err
	}
	request.Refs = map[string]Root{}
	snapshots := map[string]*tree.Snapshot{"": src.View.Snapshot}
	for _, source := range sources {
		ref := "$" + source.Ref
		view, isRef, err := src.Ref(ref)
		if err != nil {
			return nil, err
		}
		if isRef {
			request.Refs[ref], snapshots[ref] = Root{source, view.Snapshot.Revision, view.Snapshot}, view.Snapshot
		}
	}
	j, err := newJob(name, src, request, sources)
	if err != nil {
		return nil, err
	}
	for _, ref := range slices.Sorted(maps.Keys(snapshots)) {
		files, err := r.listFiles(snapshots[ref], ".")
		if err != nil {
			return nil, err
		}
		j.FileDigests = append(j.FileDigests, files.digest+snapshots[ref].Revision)
	}
	j.generate = func(ctx context.Context, record func(string, error)) ([]byte, error) {
		text, err := r.Renderers[name].call(ctx, j.request)
		record("in process", err)
		return text, err
	}
	return j, nil
}

// call returns at the timeout even if the function does not.
func (r Renderer) call(ctx context.Context, request Request) ([]byte, error) {
	ctx, cancel := withTimeout(ctx, r.Timeout)
	defer cancel()
	type outcome struct {
		text []byte
		err  error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("it crashed: %v", cause)
			}
			done <- o
		}()
		o.text, o.err = r.Render(ctx, request)
	}()
	select {
	case o := <-done:
		if ctx.Err() == nil {
			return o.text, o.err
		}
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx)
}
