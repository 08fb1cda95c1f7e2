package drydock

import (
	"context"
	"os"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/pipeline"
)

// Client renders repositories. The zero Client is ready, and safe for concurrent use.
type Client struct {
	// Isolate runs renders in a child process, which is this program started
	// again: its main function must call [ServeWorker] first. Without it, an
	// endless template keeps a goroutine for ever, a stack overflow ends the
	// program, and the time and memory limits do not apply.
	Isolate bool
	// Plugins render the config management plugins that have these names, whatever a policy says.
	Plugins map[string]Plugin
	// Progress receives the number of finished renders and the number requested so far.
	Progress func(done, total int)
	// Fetching is called when a download starts and when it ends.
	Fetching func(target string, active bool)
	// Sources supplies repositories, charts and files in place of a fetch.
	Sources Sources
	// Getenv reads the CI baseline, credentials, proxy settings and DRYDOCK_MASK_KEY. Nil is [os.Getenv].
	Getenv func(name string) string
}

// ServeWorker runs render jobs if this process was started as a worker. If served is true, the program must exit.
func ServeWorker() (served bool, err error) {
	return pipeline.ServeWorker()
}

// WatchMemory blocks until this process exceeds request.MemoryLimit, or 1 GiB if that is more. The goroutine that allocates cannot
// be stopped, so the program must then exit.
func WatchMemory(request fleet.Request) error {
	return pipeline.WatchMemory(request)
}

// Render writes the whole stream, from the Header to the End. An Application
// that fails is a record, not an error; an error is in the End too.
func (c *Client) Render(ctx context.Context, request fleet.Request, sink fleet.Sink) error {
	return pipeline.Render(ctx, request, c.getOptions(), sink)
}

// Configuration returns a .drydock.yaml for the directory request.Path, which names the environments that the request finds there.
func (c *Client) Configuration(ctx context.Context, request fleet.Request) ([]byte, error) {
	return pipeline.InferConfiguration(ctx, request, c.getOptions())
}

func (c *Client) getOptions() pipeline.Options {
	options := pipeline.Options{
		Isolate: c.Isolate, Plugins: c.Plugins, Progress: c.Progress, Fetching: c.Fetching, Getenv: c.Getenv,
		WrapSources: func(fetcher input.Sources) input.Sources { return &hookedSources{hooks: c.Sources, fetcher: fetcher} },
	}
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	return options
}
