package discover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/appset"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// expansionResult contains the Applications that one object declares.
type expansionResult struct {
	applications []*Application
	findings     []fleet.Diagnostic
	inputs       *input.ReadSet
	failure      *FailedSet
}

func (f *Fleet) expand(ctx context.Context, o *Object) expansionResult {
	name := o.getIdentity(f.Settings.Namespace).Name
	switch {
	case isArgoCDKind(o.Manifest, kindApplicationSet):
		return f.expandSet(ctx, o, name)
	case wardn.IsApp(o.Manifest):
		app := &Application{Name: name, JSON: o.JSON, Origin: o.getOrigin(), Parent: o.Parent, Declaration: o}
		app.Definition, app.Err = wardn.ParseApp(o.Manifest, name)
		return expansionResult{applications: []*Application{app}}
	case !isArgoCDKind(o.Manifest, kindApplication):
		return expansionResult{}
	}
	resource := &v1alpha1.Application{}
	app := &Application{Name: name, Definition: ArgoCDApplication{resource}, JSON: o.JSON, Origin: o.getOrigin(), Parent: o.Parent, Declaration: o}
	if err := o.Decode(resource); err != nil {
		app.Err = fmt.Errorf("not a valid Application: %w", err)
	} else if o.Name == "" && o.GenerateName == "" {
		app.Err = errors.New("the Application has no name; set metadata.name")
	}
	resource.Namespace, resource.Name = name.Namespace, name.Name
	return expansionResult{applications: []*Application{app}}
}

func (f *Fleet) expandSet(ctx context.Context, o *Object, name fleet.Name) expansionResult {
	expanded := expansionResult{inputs: f.Repository.planCache.NewReadSet()}
	var set v1alpha1.ApplicationSet
	var generated []v1alpha1.Application
	err := o.Decode(&set)
	if err == nil {
		set.Namespace = name.Namespace
		if reason := appset.CheckReconciled(&set, f.Settings); reason != nil && !f.IsOnRemoteCluster(o.Parent) {
			finding := fleet.CodeSetNotReconciled.Newf("ApplicationSet %s creates no Applications: %v", set.Name, reason)
			return expansionResult{findings: []fleet.Diagnostic{finding.WithDefaultLocation(f.LocateObject(o))}}
		}
		generated, expanded.findings, err = appset.Expand(ctx, &set, appset.Context{Inputs: expanded.inputs, Settings: f.Settings, Fixtures: f.fixtures, MaxApplications: appset.Limit(f.Repository.Options.MaxApplications)})
	}
	for i, finding := range expanded.findings {
		expanded.findings[i] = finding.WithDefaultLocation(f.LocateObject(o))
	}
	origin := o.getOrigin()
	if err != nil {
		expanded.failure = &FailedSet{o.JSON, expanded.inputs, &fleet.ApplicationSet{
			Namespace: name.Namespace, Name: name.Name, Status: fleet.Fail, Error: err.Error(), External: expanded.inputs.HasUnavailable(),
			Origin: origin, Inputs: computeKey(o.JSON, nil, expanded.inputs, err),
		}}
		if o.File == "" {
			expanded.failure.Record.Place = f.LocateObject(o)
		}
		return expanded
	}
	origin.Set = name
	expanded.applications = make([]*Application, len(generated))
	annotate := func(application []byte) []byte { return application }
	if newAnnotator := f.Repository.Options.NewAnnotator; newAnnotator != nil {
		annotate = newAnnotator(o.JSON)
	}
	for i := range generated {
		resource := &generated[i]
		expanded.applications[i] = &Application{Name: fleet.Name{Namespace: resource.Namespace, Name: resource.Name}, Definition: ArgoCDApplication{resource}, Origin: origin, GeneratorInputs: expanded.inputs, Parent: o.Parent, Declaration: o}
		expanded.applications[i].encode = func() []byte { return annotate(marshalApplication(resource)) }
	}
	return expanded
}

// marshalApplication writes a generated Application without the empty status that its type would add.
func marshalApplication(resource *v1alpha1.Application) []byte {
	// These types always encode.
	encoded, _ := json.Marshal(struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   any    `json:"metadata"`
		Spec       any    `json:"spec"`
	}{argoAPIVersion, kindApplication, &resource.ObjectMeta, &resource.Spec})
	return encoded
}
