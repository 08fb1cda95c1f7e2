package cli

import (
	"context"
	"errors"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// ComparisonInput is the input of a comparison: either Paired, or both Old and New.
type ComparisonInput struct {
	// Paired is a stream with the records of both sides.
	Paired *Stream
	// Old and New are not paired: the records of each are on the head side.
	Old, New *Stream
}

// OpenComparison opens the input of a command that takes [OLD [NEW]] and compares manifests:
//
//   - nothing: the renderer compares the tree with its baseline
//   - a paired stream, or two streams that are not
//   - one side on standard input: it is the new one, and the baseline is rendered with its options, restrictions and resolutions
//   - one side in a file: it is the old one, and the tree is rendered with its options
func (invocation *Invocation) OpenComparison(ctx context.Context) (ComparisonInput, error) {
	provided, err := invocation.openGivenStreams()
	if err != nil {
		return ComparisonInput{}, err
	}
	for _, stream := range provided {
		if stream.Header.Listed {
			return ComparisonInput{}, stream.reject("it was written with --list, and contains no manifests to compare")
		}
		if stream.Header.Paired && len(provided) > 1 {
			return ComparisonInput{}, stream.reject("it already contains both sides: pass it as the only stream")
		}
	}

	request := invocation.Request
	switch {
	case len(provided) == 0:
		request.Paired = true
		paired, err := invocation.render(ctx, "", request)
		return ComparisonInput{Paired: paired}, err
	case len(provided) == 2:
		invocation.warnUnusedBaseline()
		return ComparisonInput{Old: provided[0], New: provided[1]}, nil
	case provided[0].Header.Paired:
		invocation.warnUnusedBaseline()
		return ComparisonInput{Paired: provided[0]}, nil
	}

	side := provided[0]
	// A side with no Applications is all added or all removed.
	request.Options, request.Checks, request.AllowEmpty = side.Header.Options, side.Header.Checks, true
	if side.Name == standardInput {
		old, err := invocation.renderBaseline(ctx, request, side)
		return ComparisonInput{Old: old, New: side}, err
	}
	if request.RefOrig != "" || request.PathOrig != "" {
		return ComparisonInput{}, errors.New(side.Name + " is the old side, so --ref-orig and --path-orig cannot name another; to make it the new side, give it on standard input")
	}
	current, err := invocation.render(ctx, "the new side", request)
	return ComparisonInput{Old: side, New: current}, err
}

// Sources returns the old and the new stream or, for a paired one, nil and that stream.
func (s ComparisonInput) Sources() (before, after fleet.Source) {
	if s.Paired != nil {
		return nil, s.Paired
	}
	return s.Old, s.New
}
