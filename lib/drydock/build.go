package drydock

import (
	"context"

	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/images"
)

// Fleet is one side of a repository, whole and in memory.
type Fleet struct {
	// Applications holds those that failed too, each with its Status and Error.
	Applications []*fleet.Application
	// Report has every finding, and the sets and roots whose Applications are
	// unknown. Its Incomplete method says whether anything failed.
	Report *diag.Report
}

// List returns the Applications with the status Skipped, and without manifests.
func (c *Client) List(ctx context.Context, request fleet.Request) (*Fleet, error) {
	request.List = true
	return c.Build(ctx, request)
}

// Build renders the selected Applications. It reads no baseline.
func (c *Client) Build(ctx context.Context, request fleet.Request) (*Fleet, error) {
	built := &Fleet{}
	var err error
	built.Report, err = c.renderOneSide(ctx, request, sinkFunc(func(record fleet.Record) error {
		if app, ok := record.(*fleet.Application); ok {
			built.Applications = append(built.Applications, app)
		}
		return nil
	}))
	if err != nil {
		return nil, err
	}
	return built, nil
}

// Images lists the images of the Applications that render; the report names the others. It reads no baseline.
func (c *Client) Images(ctx context.Context, request fleet.Request) ([]images.Image, *diag.Report, error) {
	request.List = false
	inventory := images.NewInventory()
	report, err := c.renderOneSide(ctx, request, inventory)
	if err != nil {
		return nil, nil, err
	}
	return inventory.Images(), report, nil
}

func (c *Client) renderOneSide(ctx context.Context, request fleet.Request, sink fleet.Sink) (*diag.Report, error) {
	request.RefOrig, request.PathOrig, request.Paired, request.BaselineOnly = "", "", false, false
	collector := &diag.Collector{Strict: request.Strict}
	err := c.Render(ctx, request, fleet.Tee{collector, sink})
	return collector.Report(), err
}

// Diagnose runs request.Checks, or else all the checks that there are. Under
// request.List it renders nothing for them. With a baseline, the report has only what the change introduces.
func (c *Client) Diagnose(ctx context.Context, request fleet.Request) (*diag.Report, error) {
	diag.PrepareRequest(&request)
	collector := &diag.Collector{Strict: request.Strict}
	if err := c.Render(ctx, request, collector); err != nil {
		return nil, err
	}
	return collector.ReportIntroduced(), nil
}
