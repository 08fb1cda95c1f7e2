package discover

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/appset"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// These limits stop a fleet that generates new names without end.
const (
	defaultMaxDepth = 100
	// maxParents limits the number of Applications that render others.
	maxParents = 5000
)

// discoverGenerations fills f one generation at a time. previous is the fleet of the last pass, or nil.
func (f *Fleet) discoverGenerations(ctx context.Context, previous *Fleet) {
	f.deduplicator = newDeduplicator(f, previous)
	f.visitEntries(ctx, previous)
	var overriding, rendered []*Object
	for _, entry := range f.RenderedEntries {
		if entry.Entry.overrides {
			overriding = append(overriding, entry.Children...)
		} else {
			rendered = append(rendered, entry.Children...)
		}
	}

	generation := slices.Concat(overriding, f.objects, rendered)
	maxDepth, parents := cmp.Or(f.Repository.Options.MaxDepth, defaultMaxDepth), 0
	maxApplications := 2 * appset.Limit(f.Repository.Options.MaxApplications).Count()
	for depth := 0; len(generation) > 0 && ctx.Err() == nil; depth++ {
		accepted := f.deduplicator.filterDuplicates(generation)
		f.Objects = append(f.Objects, accepted...)
		var apps []*Application
		for _, expanded := range parallel.Map(accepted, func(o *Object) expansionResult { return f.expand(ctx, o) }) {
			apps = append(apps, expanded.applications...)
			f.Diagnostics = append(f.Diagnostics, expanded.findings...)
			if expanded.inputs != nil {
				f.GeneratorInputs = append(f.GeneratorInputs, expanded.inputs)
			}
			if expanded.failure != nil {
				f.FailedSets = append(f.FailedSets, expanded.failure)
			}
		}
		f.Applications = append(f.Applications, apps...)
		for _, app := range apps {
			if depth > maxDepth || parents > maxParents {
				app.Err = fmt.Errorf("discovery stops %d levels down (--max-depth), or at %d Applications that render others; look for one that renders itself under new names", maxDepth, maxParents)
			} else if len(f.Applications) > maxApplications {
				app.Err = fmt.Errorf("discovery stops at %d Applications, which is twice --max-applications", maxApplications)
			}
		}
		generation = nil
		parallel.Map(orderForFetch(apps), func(app *Application) Inspection { return f.visitApplication(ctx, app, previous) })
		for _, app := range apps {
			generation = append(generation, app.Children...)
			if slices.ContainsFunc(app.Children, func(o *Object) bool { return IsApplicationOrSet(o.Manifest) }) {
				parents++
			}
		}
	}
	f.deduplicator.linkParents()
	f.addTrackingLabels()
	slices.SortStableFunc(f.Applications, CompareApplications)
	f.reportDuplicateNames()
}

// newEntryApplication returns an Application that deploys entry to Argo CD's own cluster and namespace.
func (f *Fleet) newEntryApplication(entry *Entry) *Application {
	resource := &v1alpha1.Application{Spec: v1alpha1.ApplicationSpec{
		Source:      &entry.Source,
		Destination: v1alpha1.ApplicationDestination{Server: v1alpha1.KubernetesInternalAPIServerAddr, Namespace: f.Settings.Namespace},
	}}
	resource.Namespace, resource.Name = f.Settings.Namespace, cmp.Or(toReleaseName(path.Base(entry.Path)), "root")
	return &Application{Name: fleet.Name{Name: entry.Path}, Definition: ArgoCDApplication{resource}, JSON: marshalApplication(resource), Origin: fleet.Origin{Entry: entry.Path}, Entry: entry}
}

// visitApplication plans app, and records the objects in its output. previous is the fleet of the last pass, or nil.
func (f *Fleet) visitApplication(ctx context.Context, app *Application, previous *Fleet) Inspection {
	if app.JSON == nil {
		app.JSON = app.encode()
	}
	if app.Err == nil {
		app.Plans, app.Inputs, app.Err = f.Plan(ctx, app, PlanOptions{})
	} else {
		app.Inputs = f.Repository.planCache.NewReadSet()
	}
	app.Key = computeKey(app.JSON, app.Plans, app.Inputs, app.Err)
	inspection := f.Repository.Inspector.Inspect(ctx, f, app, previous)
	app.Children, app.dependsOnCRDs = newRenderedObjects(app, inspection.Objects), inspection.DependsOnCRDs
	return inspection
}

// visitEntries fills in RenderedEntries, and adds a failed root for each entry that does not render.
func (f *Fleet) visitEntries(ctx context.Context, previous *Fleet) {
	for _, entry := range f.entries {
		f.RenderedEntries = append(f.RenderedEntries, f.newEntryApplication(entry))
	}
	for i, inspection := range parallel.Map(f.RenderedEntries, func(entry *Application) Inspection { return f.visitApplication(ctx, entry, previous) }) {
		if entry := f.RenderedEntries[i]; inspection.EntryErr != nil {
			f.FailedRoots = append(f.FailedRoots, &fleet.Root{
				Path: entry.Entry.Path, Status: fleet.Fail, Error: inspection.EntryErr.Error(), External: inspection.IsExternal, Inputs: entry.Key, Optional: f.Inferred,
			})
		}
	}
}

func (f *Fleet) reportDuplicateNames() {
	for i := 1; i < len(f.Applications); i++ {
		first, second := f.Applications[i-1], f.Applications[i]
		if first.Name != second.Name || first.IsWardn() != second.IsWardn() {
			continue
		}
		finding := fleet.CodeRepeatedApplication.Newf("%s is defined by %s and by %s; one cluster would keep only one of them",
			second, describeOrigin(first.Origin), describeOrigin(second.Origin)).WithDefaultLocation(f.LocateApplication(second))
		finding.Application = second.String()
		f.Diagnostics = append(f.Diagnostics, finding)
	}
}

func describeOrigin(origin fleet.Origin) string {
	switch {
	case origin.Set.Name != "":
		return "ApplicationSet " + origin.Set.String()
	case origin.File != "":
		return origin.File
	case origin.Parent.Name != "":
		return "Application " + origin.Parent.String()
	}
	return origin.Entry
}
