package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/executor"
	"github.com/kubectl-drydock/drydock/lib/internal/executor/worker"
	"github.com/kubectl-drydock/drydock/lib/internal/logfilter"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// run contains what one request opens.
type run struct {
	request *fleet.Request
	options Options
	// cancel aborts the renders and fetches in flight.
	cancel      context.CancelFunc
	trees       *source.Versions
	fetcher     *remote.Fetcher
	runJob      func(worker.EncodedJob) ([]byte, error)
	killWorkers func()
	discoverer  *discover.Discoverer
	evaluator   *evaluate.Evaluator
}

// withRun opens all that request needs, calls body, and releases it.
func withRun(parent context.Context, request fleet.Request, options Options, body func(context.Context, *run) error) error {
	err := discover.CheckTarget(config.Target{ArgoCDVersion: request.ArgoCDVersion, ArgoCDNamespace: request.ArgoCDNamespace, KubeVersion: request.KubeVersion})
	if err != nil {
		return err
	}
	if options.Isolate && worker.IsWorkerProcess() {
		return errors.New("this process was started as a worker: main must call drydock.ServeWorker first")
	}
	logfilter.SuppressLibraryLogs()
	store := cache.Open(request.CacheDir)
	defer store.Close()
	request.Exclude = append(slices.Clip(request.Exclude), store.Dir())
	request.Paired = request.Paired || request.BaselineOnly

	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	r := &run{request: &request, options: options, cancel: cancel}
	renderCache := store
	if request.NoCache || request.ShowSecrets {
		renderCache = nil
	}
	parallelism := cmp.Or(request.Parallelism, runtime.GOMAXPROCS(0))
	defer r.startWorkers(ctx, parallelism, renderCache)()
	r.evaluator = &evaluate.Evaluator{Options: evaluate.Options{ShowSecrets: request.ShowSecrets, RejectsUntrackedInputs: request.StrictChangedOnly}}
	if r.discoverer, err = newDiscoverer(&request, r.evaluator); err != nil {
		return err
	}
	if r.fetcher, err = remote.New(getRemoteOptions(&request), store, remote.Hooks{Getenv: options.Getenv, Fetching: options.Fetching}); err != nil {
		return err
	}
	defer r.fetcher.Close()
	if r.trees, err = source.Open(ctx, getSourceOptions(&request), options.WrapSources(r.fetcher), options.Getenv); err == nil {
		defer r.trees.Close()
		r.evaluator.Executor = executor.New(ctx, executor.Options{
			Run: r.runJob, ReadsLazily: !options.Isolate, Store: renderCache, Parallelism: parallelism, Progress: options.Progress,
		})
		defer r.evaluator.Executor.Close()
		r.evaluator.Summaries = evaluate.OpenSummaryCache(renderCache, identifyRepository(r.trees.Head.Snapshot))
		defer r.evaluator.Summaries.Save()
		err = body(ctx, r)
	}
	if parent.Err() != nil {
		return errors.Join(errors.New("interrupted"), context.Cause(parent))
	}
	return err
}

func getRemoteOptions(r *fleet.Request) remote.Options {
	return remote.Options{
		Offline: r.Offline, AllowURLs: r.AllowURLs, StreamAllowURLs: r.StreamAllowURLs, LoadResolutions: r.LoadResolutions,
		Tokens: r.Tokens, Credentials: r.Credentials, RegistryConfig: r.RegistryConfig,
		FetchTimeout: r.FetchTimeout, MaxFetchBytes: r.MaxFetchBytes, MaxArchiveBytes: r.MaxArchiveBytes,
	}
}

func getSourceOptions(r *fleet.Request) source.Options {
	return source.Options{
		Path: r.Path, Ref: r.Ref, PathOrig: r.PathOrig, RefOrig: r.RefOrig, Paired: r.Paired,
		FollowRevisions: r.FollowRevisions, RepoMap: r.RepoMap, CacheDir: r.CacheDir, Exclude: r.Exclude,
	}
}

func newDiscoverer(request *fleet.Request, inspector discover.Inspector) (*discover.Discoverer, error) {
	options := discover.Options{
		Entries: request.Entries, DiscoverKustomize: request.DiscoverKustomize, Environments: request.Environments,
		ArgoCDVersion: request.ArgoCDVersion, ArgoCDNamespace: request.ArgoCDNamespace, KubeVersion: request.KubeVersion, APIVersions: request.APIVersions,
		MaxApplications: request.MaxApplications, MaxDepth: request.MaxDepth, MaxDirectoryBytes: request.MaxDirectoryBytes,
		ShowSecrets: request.ShowSecrets, Fixtures: map[string][]byte{},
	}
	if !request.ShowSecrets {
		options.NewAnnotator = evaluate.NewAnnotator
	}
	for _, name := range request.Fixtures {
		var err error
		if options.Fixtures[name], err = os.ReadFile(name); err != nil {
			return nil, fmt.Errorf("--appset-provider-fixture: %w", err)
		}
	}
	return &discover.Discoverer{Options: options, Inspector: inspector}, nil
}

// identifyRepository returns the names of the top-level directories. Unlike a
// URL or a host path, those are known for every checkout and survive a move.
func identifyRepository(t tree.Tree) string {
	var names strings.Builder
	entries, _ := t.ReadDir(".") // Discovery reports an unreadable tree.
	for _, entry := range entries {
		if entry.Kind == tree.Dir {
			names.WriteString(entry.Name + "/")
		}
	}
	return names.String()
}

// commitToCache stores the run's renders, once pairs are complete. An element of pairs may be nil.
func (r *run) commitToCache(ctx context.Context, pairs ...*sidePair) {
	r.killWorkers() // They exit while the cache is written.
	fleets := listFleets(pairs...)
	r.evaluator.Executor.CommitToCache(ctx, func(manifests []manifest.Manifest) executor.CacheVerdict {
		return evaluate.GetCacheVerdict(ctx, fleets, manifests)
	})
}
