package pipeline

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// InferConfiguration returns a .drydock.yaml, for the directory request.Path, that
// names the environments which the request finds there.
func InferConfiguration(ctx context.Context, request fleet.Request, options Options) ([]byte, error) {
	request.List, request.RefOrig, request.PathOrig, request.Path = true, "", "", cmp.Or(request.Path, ".")
	written := &config.Config{
		Environments:  map[string]config.Environment{},
		ArgoCDVersion: request.ArgoCDVersion, ArgoCDNamespace: request.ArgoCDNamespace, KubeVersion: request.KubeVersion, APIVersions: request.APIVersions,
		FollowRevisions: request.FollowRevisions, Exclude: request.ExcludePatterns,
	}
	err := withRun(ctx, request, options, func(ctx context.Context, r *run) error {
		sides, err := r.discoverSides(ctx)
		if err != nil {
			return err
		}
		r.commitToCache(ctx, sides)
		head := sides.head
		for _, f := range head.fleets {
			if f.IsSelected() && !f.AllRootsFailed() && len(f.Roots) > 0 {
				written.Environments[cmp.Or(f.Name, discover.DefaultEnvironment)] = config.Environment{Entries: makeRelative(head.Tree.Dir, f.Roots)}
			}
		}
		if len(written.Environments) == 0 {
			return errors.New("no Application was found" + head.DescribeEmptyResult(evaluate.Unwrap(head.fleets)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return written.Marshal()
}

// makeRelative returns roots with their paths relative to dir.
func makeRelative(dir string, roots []config.Entry) []config.Entry {
	relative := func(name string) string {
		return cmp.Or(strings.TrimSuffix(strings.TrimPrefix(name+"/", dir+"/"), "/"), ".")
	}
	entries := make([]config.Entry, len(roots))
	for i, root := range roots {
		if root.Source == nil {
			entries[i].Path = relative(root.Path)
			continue
		}
		entries[i].Source = root.Source.DeepCopy()
		entries[i].Source.Path = relative(root.Source.Path)
	}
	return entries
}
