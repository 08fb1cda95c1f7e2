package discover

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"sync"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// Definition is the specification of something that deploys sources: an [ArgoCDApplication] or a [wardn.App].
type Definition interface {
	GetDestination() fleet.Destination
	// GetSources returns the sources that a change edits.
	GetSources() v1alpha1.ApplicationSources
	GetLabels() map[string]string
	// Plan returns a plan for each source that renders.
	Plan(context.Context, render.Context) ([]*render.Plan, error)
}

// ArgoCDApplication is the [Definition] of an Argo CD Application, and of an entry.
type ArgoCDApplication struct{ *v1alpha1.Application }

// GetDestination implements [Definition].
func (a ArgoCDApplication) GetDestination() fleet.Destination {
	d := a.Spec.Destination
	return fleet.Destination{Server: d.Server, Name: d.Name, Namespace: d.Namespace}
}

// GetSources implements [Definition].
func (a ArgoCDApplication) GetSources() v1alpha1.ApplicationSources {
	return render.Sources(a.Application)
}

// Plan implements [Definition].
func (a ArgoCDApplication) Plan(ctx context.Context, c render.Context) ([]*render.Plan, error) {
	return render.PlanApplication(ctx, a.Application, c)
}

// Application is a discovered Application, Wardn App or entry, with its plans.
type Application struct {
	Name       fleet.Name
	Definition Definition
	// JSON is the resource as it was written or generated.
	JSON   []byte
	Origin fleet.Origin
	// Parent is the Application or entry that rendered it or its ApplicationSet, or nil.
	Parent *Application
	// Entry is set for a chart or kustomization that is rendered as a root.
	Entry *Entry
	// Declaration is the object that declares it: its own resource, or an ApplicationSet. An entry has none.
	Declaration *Object
	// Children are the objects in its output.
	Children []*Object

	// Plans use only the built-in APIs.
	Plans []*render.Plan
	// Err is the reason that it cannot be planned.
	Err    error
	Inputs *input.ReadSet
	// GeneratorInputs are what the generators of its ApplicationSet read, or nil.
	GeneratorInputs *input.ReadSet
	// Key is a digest of the resource and of all that its plans read.
	Key string

	// encode returns JSON, for an Application that is not declared as JSON. It runs concurrently with other encoders.
	encode func() []byte
	// dependsOnCRDs is [Inspection.DependsOnCRDs].
	dependsOnCRDs bool

	declarationsOnce sync.Once
	declarations     []declaration
}

// AsArgoCD returns the Argo CD resource, or false for a Wardn App.
func (a *Application) AsArgoCD() (*v1alpha1.Application, bool) {
	definition, isArgoCD := a.Definition.(ArgoCDApplication)
	return definition.Application, isArgoCD
}

// IsWardn reports whether it is a Wardn App, to which no rule of Argo CD applies.
func (a *Application) IsWardn() bool {
	_, isWardn := a.Definition.(*wardn.App)
	return isWardn
}

func (a *Application) String() string {
	if a.Entry != nil {
		return a.Entry.Path
	}
	return a.Name.String()
}

// GetDestination returns where the Application deploys.
func (a *Application) GetDestination() fleet.Destination {
	return a.Definition.GetDestination()
}

// GetSources returns the sources that a change edits.
func (a *Application) GetSources() v1alpha1.ApplicationSources {
	return a.Definition.GetSources()
}

// GetUntrackedInputsReason returns the reason that the Application's inputs cannot be listed, or "".
func (a *Application) GetUntrackedInputsReason() string {
	for _, plan := range a.Plans {
		if plan.Unlisted != "" {
			return plan.Unlisted
		}
	}
	return ""
}

// readsFile reports whether file, in the tree of side, is one of the Application's inputs.
func (a *Application) readsFile(side *Repository, file string) bool {
	for read := range input.IterateReads(a.Inputs) {
		if read.Name == file && read.From == side.Tree.Snapshot {
			return true
		}
	}
	return false
}

// descendsFrom reports whether the Application or an ancestor is called name. isWardn selects Wardn Apps or Argo CD Applications.
func (a *Application) descendsFrom(name fleet.Name, isWardn bool) bool {
	for ; a != nil; a = a.Parent {
		if a.Name == name && a.IsWardn() == isWardn {
			return true
		}
	}
	return false
}

// computeKey hashes resource with the keys of plans. If planning failed, it also hashes failure and every read in inputs.
func computeKey(resource []byte, plans []*render.Plan, inputs *input.ReadSet, failure error) string {
	h := sha256.New()
	h.Write(resource)
	for _, plan := range plans {
		_, _ = io.WriteString(h, plan.Key)
	}
	if failure != nil {
		_, _ = io.WriteString(h, failure.Error())
		for read := range input.IterateReads(inputs) {
			_, _ = fmt.Fprintln(h, read.Name, read.Kind, read.Digest)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
