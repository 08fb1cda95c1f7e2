package cli

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// renderBaseline renders the old side of newSide, with that stream's
// restrictions and resolutions. The renderer starts immediately, and waits for
// the resolutions only when it needs a floating revision or the network.
func (invocation *Invocation) renderBaseline(ctx context.Context, request fleet.Request, newSide *Stream) (*Stream, error) {
	if newSide.Header.ShowsSecrets && !request.ShowSecrets {
		return nil, errors.New("only one side would be masked: pass --show-secrets to both commands, or to neither")
	}
	restrictions := newSide.Header.Restrictions
	request.Ref = cmp.Or(request.Ref, newSide.Header.Ref)
	request.BaselineOnly, request.LoadResolutions = true, readResolutionsFromStdin
	request.Offline, request.StreamAllowURLs = request.Offline || restrictions.Offline, restrictions.AllowURLs

	pipeReader, pipeWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer pipeWriter.Close()
	baseline, err := invocation.startRenderer(ctx, "the baseline", request, pipeReader)
	pipeReader.Close()
	if err != nil {
		return nil, err
	}
	baseline.optionsSource = newSide
	resolutions, err := newSide.reader.ReadResolutions()
	if err != nil {
		return nil, newSide.wrapError(err)
	}
	// The write fails only if the renderer has exited, and reading its stream reports that error.
	_ = json.MarshalWrite(pipeWriter, resolutions)
	return baseline, nil
}

func readResolutionsFromStdin() ([]fleet.Resolution, error) {
	var resolutions []fleet.Resolution
	if err := json.UnmarshalRead(os.Stdin, &resolutions); err != nil {
		return nil, fmt.Errorf("reading the resolutions of the new side: %w", err)
	}
	return resolutions, nil
}

// resolutionsValue is the flag that makes the renderer read resolutions from standard input.
type resolutionsValue struct {
	field *func() ([]fleet.Resolution, error)
}

func (v resolutionsValue) String() string          { return "" }
func (v resolutionsValue) listArguments() []string { return listIf(*v.field != nil, "-") }

func (v resolutionsValue) Set(string) error {
	*v.field = readResolutionsFromStdin
	return nil
}
