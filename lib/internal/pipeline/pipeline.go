// Package pipeline joins the stages of a render: it opens the trees, discovers
// their fleets, pairs and selects the Applications, evaluates them and writes the stream.
package pipeline

import (
	"cmp"
	"context"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

// Options are the parts of a drydock.Client, which documents them.
type Options struct {
	Isolate  bool
	Plugins  map[string]plugin.Renderer
	Progress func(done, total int)
	Fetching func(target string, active bool)
	// Getenv and WrapSources must not be nil.
	Getenv      func(name string) string
	WrapSources func(fetcher input.Sources) input.Sources
}

// Render writes the stream for request to sink, from the Header to the End.
func Render(ctx context.Context, request fleet.Request, options Options, sink fleet.Sink) error {
	paired := !request.BaselineOnly && (request.Paired || request.RefOrig != "" || request.PathOrig != "")
	header := &fleet.Header{
		APIVersion: fleet.APIVersion, Options: request.Options,
		Paired: paired, Listed: request.List, Shard: request.Shard, Checks: request.Checks,
		ControlPlane: includesControlPlane(&request),
	}
	// Only such a stream can be the new side of a diff that renders its own baseline.
	isSingleSide := !paired && !request.BaselineOnly && !request.List
	if isSingleSide {
		header.ShowsSecrets = request.ShowSecrets
		header.Ref, header.Restrictions = request.Ref, access.DescribeRestrictions(request.AllowURLs, request.Offline)
	}
	if !request.ShowSecrets {
		sink = protectDigests(sink, header, options.Getenv(maskKeyVariable))
	}
	if err := sink.Write(header); err != nil {
		return err
	}
	out := &streamWriter{sink: sink, paired: paired}
	err := withRun(ctx, request, options, func(ctx context.Context, r *run) error {
		if isSingleSide {
			out.sink = &resolutionSink{sink: sink, fetcher: r.fetcher}
		}
		return out.write(ctx, r)
	})
	end := &fleet.End{Applications: out.applicationCount}
	if err != nil {
		end.Error = err.Error()
	}
	return cmp.Or(err, sink.Write(end))
}
