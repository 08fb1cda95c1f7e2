// Package render turns an Application into jobs, one for each source, and runs them.
package render

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/directory"
	"github.com/kubectl-drydock/drydock/lib/internal/render/helm"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Context is what planning needs besides the Application.
type Context struct {
	// Inputs records what the plan reads.
	Inputs *input.ReadSet
	// Local is the tree that a source without a repoURL reads. Only entries have such sources.
	Local *tree.Snapshot
	// ControllerNamespace is where Argo CD runs.
	ControllerNamespace string
	// EnabledTypes holds false for the source types that the settings turn off.
	EnabledTypes map[string]bool
	Target       job.Target
	Plugins      Plugins
}

// Plan is one source, ready to render.
type Plan struct {
	Type v1alpha1.ApplicationSourceType
	// Key is the hash of Encoded: plans with equal keys render the same.
	Key string
	// Encoded is the Job, and Content all that it can read.
	Encoded []byte
	Content input.Content
	// Overridden is the source as JSON, where .argocd-source files have added to it.
	Overridden []byte
	// Opaque is set where the text of the inputs says nothing of the output.
	Opaque bool
	// Unlisted says why the inputs cannot be listed, if they cannot. Key then proves nothing.
	Unlisted string
	// Plugin is the Job, where that is for [RunPlugin] and no worker can run it.
	Plugin *Job
}

// PlanApplication plans each source that renders. It goes on past a source that
// fails, so that the plans and the input list cover all that could be read.
func PlanApplication(ctx context.Context, app *v1alpha1.Application, c Context) ([]*Plan, error) {
	sources := Sources(app)
	if len(sources) == 0 {
		return nil, errors.New("the Application has no source; set spec.source or spec.sources")
	}
	if err := CheckHydrator(app); err != nil {
		return nil, err
	}
	p := planner{Context: c, app: app, sources: sources}
	if err := p.checkRefs(); err != nil {
		return nil, err
	}
	var plans []*Plan
	var failures []error
	for i := range sources {
		if p.isRefOnly(&sources[i]) {
			continue
		}
		plan, err := p.plan(ctx, &sources[i])
		switch {
		case err == nil:
			plans = append(plans, plan)
		case len(sources) > 1:
			failures = append(failures, fmt.Errorf("source %d: %w", i+1, err))
		default:
			failures = append(failures, err)
		}
	}
	return plans, errors.Join(failures...)
}

// CheckHydrator returns an error if the sync source of app is the root of its repository, which Argo CD's hydrator rejects.
func CheckHydrator(app *v1alpha1.Application) error {
	if hydrator := app.Spec.SourceHydrator; hydrator != nil && path.Join("/", hydrator.SyncSource.Path) == "/" {
		return fmt.Errorf("sourceHydrator.syncSource.path is %q, the root of the repository: name a subdirectory", hydrator.SyncSource.Path)
	}
	return nil
}

// Sources returns the sources that hold what a change edits. For a hydrated
// Application that is the dry source: the other is generated from it.
func Sources(app *v1alpha1.Application) v1alpha1.ApplicationSources {
	if hydrator := app.Spec.SourceHydrator; hydrator != nil {
		return v1alpha1.ApplicationSources{hydrator.GetDrySource()}
	}
	return app.Spec.GetSources()
}

type planner struct {
	Context
	app     *v1alpha1.Application
	sources v1alpha1.ApplicationSources
}

func (p *planner) plan(ctx context.Context, declared *v1alpha1.ApplicationSource) (*Plan, error) {
	src, err := p.openSource(ctx, declared)
	if err != nil {
		p.listRefFiles(ctx, declared)
		return nil, err
	}
	plan := &Plan{}
	if src.Overridden {
		plan.Overridden, _ = json.Marshal(src.Spec) // It was decoded from JSON.
	}
	if plan.Type, err = detectType(src, p.EnabledTypes); err != nil {
		return nil, err
	}
	j := &Job{ShowSecrets: p.Target.RealValues}
	engine := plan.Type
	if engine != v1alpha1.ApplicationSourceTypePlugin {
		p.warnIfPluginMatches(src)
	} else if engine, err = p.planPlugin(&src, j); err != nil {
		return nil, err
	}
	switch engine {
	case v1alpha1.ApplicationSourceTypeHelm:
		j.Helm, err = helm.Plan(ctx, src)
		err = cmp.Or(p.checkRefUses(ctx, declared, src.View.Snapshot.Revision), err)
	case v1alpha1.ApplicationSourceTypeKustomize:
		if j.Kustomize, err = kustomize.Plan(ctx, src); err == nil {
			plan.Unlisted = j.Kustomize.UntrackedInputsReason
		}
	case v1alpha1.ApplicationSourceTypePlugin:
		plan.Plugin, plan.Unlisted = j, fmt.Sprintf("plugin %q can read anything", j.Plugin.Name)
	default:
		if j.Directory, err = directory.Plan(ctx, src); err == nil {
			plan.Opaque = j.Directory.HasJsonnet()
		}
	}
	if err != nil {
		return nil, err
	}
	return plan, plan.encode(j)
}

// encode completes the plan with its job.
func (p *Plan) encode(j *Job) (err error) {
	p.Encoded, p.Content, err = input.Encode(j)
	sum := sha256.Sum256(p.Encoded)
	p.Key = hex.EncodeToString(sum[:])
	return err
}
