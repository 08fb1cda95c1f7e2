package appset

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// expansion is the state of one call to Expand.
type expansion struct {
	Context
	ctx      context.Context
	set      *v1alpha1.ApplicationSet
	renderer *renderer
	timer    *pausableTimer
	// inputsMutex is locked while Inputs is in use.
	inputsMutex sync.Mutex
	// clusterGeneratorCalls counts the calls of the cluster generator.
	clusterGeneratorCalls int

	diagnostics []fleet.Diagnostic
	reported    map[string]bool
}

type (
	// params is the parameter set of one Application.
	params = map[string]any
	// spec is one entry of an ApplicationSet's generators.
	spec = v1alpha1.ApplicationSetGenerator
	// generatorMap contains generators by the name of their field in a spec.
	generatorMap = map[string]generators.Generator
)

// generator wraps an Argo CD generator and overrides GenerateParams.
type generator struct {
	generators.Generator
	generate func(*spec) ([]params, error)
}

func (g generator) GenerateParams(s *spec, _ *v1alpha1.ApplicationSet, _ client.Client) ([]params, error) {
	return g.generate(s)
}

// newLimitedGenerator returns a generator that calls generate and fails if the result exceeds the parameter set limit.
func (e *expansion) newLimitedGenerator(argo generators.Generator, generate func(*spec) ([]params, error)) generator {
	return generator{argo, func(s *spec) ([]params, error) {
		results, err := generate(s)
		if err := e.MaxApplications.check(len(results)); err != nil {
			return nil, err
		}
		return results, err
	}}
}

// buildGenerators returns the top-level generators. Matrix and merge nest one level, as in Argo CD's GetGenerators.
func (e *expansion) buildGenerators() generatorMap {
	results := generatorMap{
		"List":                    generators.NewListGenerator(),
		"Git":                     e.newLimitedGenerator(&generators.GitGenerator{}, e.generateGit),
		"Oci":                     e.newLimitedGenerator(&generators.OciGenerator{}, e.generateOCI),
		"Clusters":                e.newLimitedGenerator(&generators.ClusterGenerator{}, e.generateClusters),
		"ClusterDecisionResource": e.newLimitedGenerator(&generators.DuckTypeGenerator{}, e.generateClusterDecisions),
		"SCMProvider":             e.newLimitedGenerator(&generators.SCMProviderGenerator{}, e.generateSCMRepositories),
		"PullRequest":             e.newLimitedGenerator(&generators.PullRequestGenerator{}, e.generatePullRequests),
		"Plugin":                  e.newLimitedGenerator(&generators.PluginGenerator{}, e.generatePlugin),
	}
	for range 2 {
		children := maps.Clone(results)
		results["Matrix"] = e.newLimitedGenerator(&generators.MatrixGenerator{}, func(s *spec) ([]params, error) { return e.generateMatrix(s, children) })
		results["Merge"] = e.newLimitedGenerator(&generators.MergeGenerator{}, func(s *spec) ([]params, error) { return e.generateMerge(s, children) })
	}
	return results
}

func (e *expansion) runGenerator(g generators.Generator, s *spec) ([]params, error) {
	return g.GenerateParams(s, e.set, offlineClient{})
}

// wrapWithObserver wraps children so that each result is passed to observer, which may return an error.
func (e *expansion) wrapWithObserver(children generatorMap, observer func(*spec, []params) error) generatorMap {
	observed := generatorMap{}
	for name, child := range children {
		observed[name] = e.newLimitedGenerator(child, func(s *spec) ([]params, error) {
			if err := context.Cause(e.ctx); err != nil {
				return nil, err
			}
			results, err := e.runGenerator(child, s)
			if err != nil {
				return nil, err
			}
			return results, observer(s, results)
		})
	}
	return observed
}

// generateMerge runs Argo CD's merge generator, validates the clusters in its
// lists, and sorts the result, which is in map order.
func (e *expansion) generateMerge(s *spec, children generatorMap) ([]params, error) {
	var listed []params
	clusterRuns := e.clusterGeneratorCalls
	results, err := e.runGenerator(generators.NewMergeGenerator(e.wrapWithObserver(children, func(child *spec, results []params) error {
		if child.List != nil {
			for _, p := range results {
				listed = append(listed, maps.Clone(p))
			}
		}
		return nil
	})), s)
	if err == nil && e.clusterGeneratorCalls > clusterRuns {
		err = e.checkListedClusters(s.Merge.MergeKeys, listed)
	}
	if err != nil {
		return nil, err
	}
	byText := make(map[string]params, len(results))
	for _, p := range results {
		byText[string(marshalCanonical(p))] = p
	}
	results = results[:0]
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		results = append(results, byText[text])
	}
	return results, nil
}

// marshalCanonical returns JSON with sorted keys, of a value that was itself read from JSON or YAML.
func marshalCanonical(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Append(nil, value)
	}
	return text
}

// runWithValues runs g on s, which must be a private copy, and renders values with addValues instead of in g.
func (e *expansion) runWithValues(g generators.Generator, s *spec, values *map[string]string) ([]params, error) {
	valueTemplates := *values
	*values = nil
	results, err := e.runGenerator(g, s)
	if err != nil {
		return nil, err
	}
	return e.addValues(valueTemplates, results)
}

// addValues renders values into each parameter set. It mirrors Argo CD's
// appendTemplatedValues, with cached templates and limits.
func (e *expansion) addValues(values map[string]string, results []params) ([]params, error) {
	if len(values) == 0 {
		return results, nil
	}
	keys := slices.Sorted(maps.Keys(values))
	for _, p := range results {
		rendered := make(map[string]string, len(values))
		for _, key := range keys {
			text, err := e.renderer.renderText(values[key], p)
			if err != nil {
				return nil, fmt.Errorf("values.%s: %w", key, err)
			}
			rendered[key] = text
		}
		if e.set.Spec.GoTemplate {
			p["values"] = rendered
			continue
		}
		for key, text := range rendered {
			p["values."+key] = text
		}
	}
	return results, nil
}

// newMissingFixtureError returns the error for a generator that needs a live service. example is a format string for args.
func newMissingFixtureError(reason, example string, args ...any) error {
	return fmt.Errorf("%s, which only a live service knows. Fill in this file and pass it with %w:\n%s",
		reason, errNeedsFixture, strings.TrimRight(fmt.Sprintf(example, args...), "\n"))
}
