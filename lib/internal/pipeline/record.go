package pipeline

import (
	"context"
	"encoding/json/jsontext"
	"errors"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// recorder makes the records of Applications: the second phase, in which raw output gets what depends on the whole fleet.
type recorder struct {
	request *fleet.Request
	policy  diagnosticPolicy
	checks  checks
	// changedOnly skips rendering a pair that has no reasons.
	changedOnly bool
	// pairFleets are the fleets on both sides of the current pair.
	pairFleets []*evaluate.Fleet
}

// buildRecords returns the records of a pair, the baseline's first.
func (r *recorder) buildRecords(ctx context.Context, u *applicationPair) []*fleet.Application {
	var checked []checkedRecord
	unchanged := r.changedOnly && len(u.reasons) == 0
	// A value that is a secret on one side is masked on both.
	var flows []string
	r = new(*r)
	for _, h := range u.listSides() {
		if h.fleet != nil {
			r.pairFleets = append(r.pairFleets, h.fleet)
		}
		for _, app := range h.apps {
			flows = append(flows, h.fleet.GetFlows(ctx, app)...)
		}
	}
	for _, h := range u.listSides() {
		for _, app := range h.apps {
			if h.side == fleet.Base && unchanged && !r.request.List && !u.hasFailure(ctx) {
				continue
			}
			record := r.newRecord(h, app)
			var manifests []manifest.Manifest
			switch {
			case r.request.List:
				record.Status, record.Error = fleet.Skipped, "listed, not rendered"
			case unchanged && !u.hasFailure(ctx):
				record.Status = fleet.Unchanged
			default:
				manifests = r.addManifests(ctx, h.fleet, app, record)
			}
			c := checkedRecord{record, check.NewSubject(h.fleet, app, manifests, record.Status == fleet.Pass)}
			c.subject.IsListed = r.request.List
			r.checkApplication(ctx, c)
			if unchanged && app.Err != nil {
				record.Diagnostics = append(record.Diagnostics, fleet.CodeChildrenUnknown.Newf("its sources could not be read, so any Applications that it renders are unknown"))
			}
			if r.request.Explain && (h.side == fleet.Head || len(u.head.apps) == 0) {
				record.Reasons = u.reasons
			}
			checked = append(checked, c)
		}
	}
	r.validateChange(ctx, checked)
	var records []*fleet.Application
	for _, c := range checked {
		r.finalizeRecord(c.record, c.subject.Fleet, c.subject.Application, flows)
		records = append(records, c.record)
	}
	return records
}

// newRecord fills in what is known without rendering.
func (r *recorder) newRecord(h applicationSide, app *discover.Application) *fleet.Application {
	record := &fleet.Application{
		Side: h.side, Environment: h.fleet.Name,
		Namespace:   app.Name.Namespace,
		Name:        app.Name.Name,
		Object:      app.JSON,
		Destination: app.GetDestination(),
		Origin:      app.Origin,
		Diagnostics: append(app.Inputs.Warnings(), h.fleet.CheckPaused(app)...),
	}
	if cluster := h.fleet.GetCluster(app); record.Destination.Server == "" && app.Entry == nil && cluster.Name != v1alpha1.KubernetesInClusterName {
		record.Server = r.maskText(cluster.Server, nil)
	}
	if app.GetUntrackedInputsReason() == "" {
		record.Inputs = app.Key
	}
	for _, plan := range app.Plans {
		record.SourceTypes = append(record.SourceTypes, string(plan.Type))
	}
	return record
}

func (r *recorder) addManifests(ctx context.Context, f *evaluate.Fleet, app *discover.Application, record *fleet.Application) []manifest.Manifest {
	manifests, findings, err := f.GetManifests(ctx, app, r.pairFleets...)
	record.Diagnostics = append(record.Diagnostics, findings...)
	if err != nil {
		record.Status, record.Error, record.External = fleet.Fail, err.Error(), f.GetFailure(ctx, app).External
		if errors.Is(err, wardn.ErrNotGit) {
			record.Status, record.External = fleet.Skipped, true
		}
		return nil
	}
	record.Status = fleet.Pass
	record.FakeValues = f.HasFakeValues(ctx, app)
	if resource, isArgoCD := app.AsArgoCD(); isArgoCD {
		record.Compare, findings = diffrules.ComputeRules(resource, f.Settings, manifests)
		record.Diagnostics = append(record.Diagnostics, findings...)
	}
	record.Manifests = make([]jsontext.Value, len(manifests))
	for i, m := range manifests {
		record.Manifests[i] = m.JSON
	}
	record.Digest = fleet.ComputeDigest(record.Manifests)
	return manifests
}

// finalizeRecord gives the record's findings a location, and masks its errors and its resource.
func (r *recorder) finalizeRecord(record *fleet.Application, f *evaluate.Fleet, app *discover.Application, flows []string) {
	record.Diagnostics = r.policy.apply(record.Diagnostics)
	for i := range record.Diagnostics {
		d := &record.Diagnostics[i]
		d.Scope, d.Application = record.Scope, app.String()
		*d = d.WithDefaultLocation(f.LocateApplication(app))
		d.Message = r.maskText(d.Message, app.JSON)
	}
	if record.Error != "" && app.Origin.File == "" && !r.request.List {
		record.Place = f.LocateApplication(app)
	}
	record.Error = r.maskText(record.Error, app.JSON)
	record.Destination.Server = r.maskText(record.Destination.Server, nil)
	if !r.request.ShowSecrets {
		record.Object = mask.Object(record.Object, flows...)
	}
}

func (r *recorder) maskText(text string, resource []byte) string {
	if text == "" || r.request.ShowSecrets {
		return text
	}
	return mask.Text(text, resource)
}
