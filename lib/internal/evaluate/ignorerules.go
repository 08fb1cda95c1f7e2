package evaluate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo/normalizers"

	"github.com/kubectl-drydock/drydock/lib/discover"
)

// checkIgnoreRules returns an error if Argo CD cannot compile a jq expression of app or of argocd-cm. That fails the comparison of
// app, whichever kinds the rule names.
func (f *Fleet) checkIgnoreRules(app *discover.Application) error {
	resource, isArgoCD := app.AsArgoCD()
	if !isArgoCD || app.Entry != nil {
		return nil
	}
	for _, rule := range resource.Spec.IgnoreDifferences {
		if err := f.compileExpressions(rule.JQPathExpressions); err != nil {
			return fmt.Errorf("spec.ignoreDifferences: %w", err)
		}
	}
	if f.IsOnRemoteCluster(app.Parent) {
		return nil
	}
	return f.checkGlobalRulesOnce()
}

func (f *Fleet) checkGlobalRules() error {
	for _, key := range slices.Sorted(maps.Keys(f.Settings.Overrides)) {
		if err := f.compileExpressions(f.Settings.Overrides[key].IgnoreDifferences.JQPathExpressions); err != nil {
			return fmt.Errorf("argocd-cm's ignoreDifferences for %s: %w", key, err)
		}
	}
	return nil
}

// compileExpressions returns the first error of normalizers.NewIgnoreNormalizer, memoized by expression.
func (f *Fleet) compileExpressions(expressions []string) error {
	for _, expression := range expressions {
		_, err := f.evaluator.compiledExpressions.Do(expression, func() (struct{}, error) {
			rules := []v1alpha1.ResourceIgnoreDifferences{{JQPathExpressions: []string{expression}}}
			_, err := normalizers.NewIgnoreNormalizer(rules, nil, normalizers.IgnoreNormalizerOpts{})
			return struct{}{}, err
		})
		if err != nil {
			return fmt.Errorf("the jq expression %q does not compile, so Argo CD cannot compare the Application: %w", expression, err)
		}
	}
	return nil
}
