package drydock

import (
	"context"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/images"
)

// Diff compares the request's tree with its baseline, which is inferred unless
// RefOrig or PathOrig names it. A result that does not differ means "no
// changes" only if its Incomplete method lists nothing.
func (c *Client) Diff(ctx context.Context, request fleet.Request, options diff.Options) (*diff.Result, error) {
	if options.Validate == nil {
		var err error
		if options.Validate, err = c.NewValidator(ctx, request); err != nil {
			return nil, err
		}
	}
	paired := c.openPaired(ctx, request)
	defer paired.Close()
	options.AllowEmpty = options.AllowEmpty || request.AllowEmpty || request.Shard.Count > 0
	return diff.Compare(nil, paired, options)
}

// DiffImages is [Client.Diff] for container images.
func (c *Client) DiffImages(ctx context.Context, request fleet.Request) (*images.Difference, error) {
	paired := c.openPaired(ctx, request)
	defer paired.Close()
	return images.Diff(nil, paired)
}

func (c *Client) openPaired(ctx context.Context, request fleet.Request) *Stream {
	request.Paired, request.BaselineOnly, request.List = true, false, false
	return c.Open(ctx, request)
}
