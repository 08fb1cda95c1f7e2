// Package appset expands ApplicationSets with Argo CD's own generators, given
// back ends that read trees and fixtures in place of live services.
package appset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/argoproj/argo-cd/v3/applicationset/controllers/template"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/sirupsen/logrus"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/logfilter"
)

// expansionTimeout limits the expansion of one ApplicationSet, excluding time spent fetching.
const expansionTimeout = time.Minute

// These errors mark failures that Argo CD would not have.
var (
	errLimit        = errors.New("--max-applications")
	errNeedsFixture = errors.New("--appset-provider-fixture")
)

// Limit is the maximum number of Applications per ApplicationSet, and of parameter sets
// per generator before selectors apply. 0 selects the default.
type Limit int

// Count returns the limit, with the default applied.
func (l Limit) Count() int { return int(cmp.Or(l, 100_000)) }

func (l Limit) check(count int) error {
	if limit := l.Count(); count > limit {
		return fmt.Errorf("it generates more than %d Applications or parameter sets (%w): split the set", limit, errLimit)
	}
	return nil
}

// Context contains the inputs of the generators.
type Context struct {
	// Inputs records what Git and OCI generators depended on, also if the ApplicationSet fails.
	Inputs *input.ReadSet
	// Settings must have been resolved with the clusters of Fixtures.
	Settings *settings.Settings
	// Fixtures may be nil.
	Fixtures        *Fixtures
	MaxApplications Limit
}

// Expand returns the Applications that the controller would create for set, sorted by name, in the namespace of set. It
// does not modify set, and returns no Applications on error. Diagnostics have no file or line.
func Expand(ctx context.Context, set *v1alpha1.ApplicationSet, c Context) ([]v1alpha1.Application, []fleet.Diagnostic, error) {
	logfilter.SuppressLibraryLogs()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c.Fixtures = cmp.Or(c.Fixtures, &Fixtures{})
	e := &expansion{Context: c, ctx: ctx, set: set.DeepCopy()}
	e.timer = startPausableTimer(expansionTimeout, func() {
		stop(fmt.Errorf("template execution exceeded the timeout of %v", expansionTimeout))
	})
	defer e.timer.pause()

	// A template function cannot be interrupted, so on cancellation the goroutine is abandoned.
	var apps []v1alpha1.Application
	done := make(chan error, 1)
	go func() {
		var err error
		apps, err = e.generateApplications()
		done <- err
	}()
	select {
	case err := <-done:
		if errors.Is(err, errNeedsFixture) || errors.Is(err, errLimit) {
			c.Inputs.MarkUnavailable()
		}
		if err != nil {
			return nil, nil, err
		}
		return e.finalizeApplications(apps), e.diagnostics, nil
	case <-ctx.Done():
		// Wait for any read in progress. None starts after cancellation, so the caller can use Inputs.
		e.inputsMutex.Lock()
		defer e.inputsMutex.Unlock()
		c.Inputs.MarkUnavailable()
		return nil, nil, context.Cause(ctx)
	}
}

func (e *expansion) generateApplications() (apps []v1alpha1.Application, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			apps, err = nil, fmt.Errorf("it would crash Argo CD: %v", cause)
		}
	}()
	for i, generator := range e.set.Spec.Generators {
		if generator == (v1alpha1.ApplicationSetGenerator{Selector: generator.Selector}) {
			return nil, fmt.Errorf("spec.generators[%d] is not a generator that Argo CD knows: check its spelling and indentation", i)
		}
	}
	e.renderer = newRenderer(e.ctx, e.set.Spec.GoTemplate, e.set.Spec.GoTemplateOptions)
	e.renderer.limit = e.MaxApplications
	apps, _, err = template.GenerateApplications(logrus.NewEntry(logrus.StandardLogger()), *e.set, e.buildGenerators(), e.renderer, offlineClient{})
	return apps, err
}

// finalizeApplications sorts and normalises apps as the ApplicationSet controller does.
// Applications with duplicate names are all kept, so that none appears deleted.
func (e *expansion) finalizeApplications(apps []v1alpha1.Application) []v1alpha1.Application {
	// Applications are large, so sort their indexes instead.
	order := make([]int, len(apps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(apps[a].Name, apps[b].Name) })

	finalized := make([]v1alpha1.Application, 0, len(apps))
	for _, i := range order {
		app := &apps[i]
		if app.Name == "" {
			e.addDiagnostic(fleet.CodeSetNoName, "generates an Application without a name")
			continue
		}
		if last := len(finalized) - 1; last >= 0 && finalized[last].Name == app.Name {
			e.addDiagnostic(fleet.CodeSetDuplicateName, "generates the name %q more than once", app.Name)
		}
		// validateGeneratedApplications looks the project up before normalisation replaces "" with "default".
		if app.Spec.Project == "" {
			e.addDiagnostic(fleet.CodeSetNoProject, "generates the Application %s with an empty project", app.Name)
		}
		app.APIVersion, app.Kind = v1alpha1.ApplicationSchemaGroupVersionKind.ToAPIVersionAndKind()
		app.Spec = *argo.NormalizeApplicationSpec(&app.Spec)
		finalized = append(finalized, *app)
	}
	if len(apps) == 0 {
		e.addDiagnostic(fleet.CodeSetEmpty, "generates no Applications")
	}
	return finalized
}

// addDiagnostic adds a diagnostic about the ApplicationSet, unless it is a duplicate.
func (e *expansion) addDiagnostic(code fleet.Code, format string, args ...any) {
	d := code.Newf("ApplicationSet %s %s", e.set.Name, fmt.Sprintf(format, args...))
	if e.reported == nil {
		e.reported = map[string]bool{}
	}
	if !e.reported[d.Message] {
		e.reported[d.Message] = true
		e.diagnostics = append(e.diagnostics, d)
	}
}
