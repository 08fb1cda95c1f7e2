package pipeline

import (
	"context"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/coverage"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// coverageRequest adapts the sides of a run to package coverage.
type coverageRequest struct {
	request *fleet.Request
	// pairs has the primary pair first, then any that uses the baseline's configuration.
	pairs     []*sidePair
	selection *selection
}

func newCoverageRequest(request *fleet.Request, selected *selection, primary, underBaseline *sidePair) coverageRequest {
	c := coverageRequest{request: request, selection: selected, pairs: []*sidePair{primary}}
	if underBaseline != nil {
		c.pairs = append(c.pairs, underBaseline)
	}
	return c
}

func (s *discoveredSide) forCoverage() coverage.DiscoveredTree {
	return coverage.DiscoveredTree{Repository: s.Repository, Fleets: s.fleets}
}

func (c coverageRequest) buildOptions(exclusions discover.Exclusions, sides ...*discoveredSide) coverage.Options {
	options := coverage.Options{Selection: c.selection, Exclusions: exclusions, ControlPlane: map[string]bool{}}
	for _, s := range sides {
		options.PluginPolicies = append(options.PluginPolicies, s.pluginPolicy)
		objects, _ := discover.ListControlPlane(evaluate.Unwrap(s.fleets))
		for file := range objects {
			options.ControlPlane[file] = true
		}
		for file := range s.listConfigurationFiles() {
			options.ControlPlane[file], options.ConfigurationFiles = true, append(options.ConfigurationFiles, file)
		}
	}
	return options
}

// classify returns the coverage of the changed files, or nil without a baseline.
func (c coverageRequest) classify(ctx context.Context) ([]fleet.Coverage, error) {
	if c.pairs[0].base == nil {
		return nil, nil
	}
	comparisons := make([]coverage.Comparison, len(c.pairs))
	for i, p := range c.pairs {
		comparisons[i] = coverage.Comparison{Base: p.base.forCoverage(), Head: p.head.forCoverage()}
	}
	return coverage.Classify(ctx, comparisons, c.buildOptions(c.pairs[len(c.pairs)-1].base.Exclusions, c.pairs[0].list()...))
}

// digestUnknownInputs returns [fleet.Settings.UnknownInputs]. A baseline that is rendered for a piped
// stream has the digest of the head that its coverage assumes, so the diff notices a stream of another
// tree. A shard knows only its own failures, so it has none.
func (c coverageRequest) digestUnknownInputs(ctx context.Context) (string, error) {
	if c.pairs[0].base != nil && !c.request.BaselineOnly || c.request.List || c.request.Shard.Count > 0 {
		return "", nil
	}
	head := c.pairs[0].head
	return coverage.DigestUnknownInputs(ctx, head.forCoverage(), c.buildOptions(head.Exclusions, head))
}
