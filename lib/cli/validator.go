package cli

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// ValidatorFlag makes the renderer validate the changes on its standard input instead of rendering.
const ValidatorFlag = "serve-validation"

// ValidationResponse is the renderer's response to one [fleet.Change].
type ValidationResponse struct {
	Result fleet.ChangeValidation `json:"result"`
	Error  string                 `json:"error,omitzero"`
}

// Validator validates changes that a stream has no result for, in one renderer process that it starts on first use.
type Validator struct {
	newSide *Stream
	start   func() error

	// mu guards the remaining fields, and serializes the requests.
	mu      sync.Mutex
	process *exec.Cmd
	input   io.WriteCloser
	output  *jsontext.Decoder
}

// NewValidator returns a Validator for the records of newSide. The caller must close it.
func (invocation *Invocation) NewValidator(ctx context.Context, newSide *Stream) *Validator {
	v := &Validator{newSide: newSide}
	request := fleet.Request{CRDs: invocation.Request.CRDs, ShowSecrets: invocation.Request.ShowSecrets}
	v.start = sync.OnceValue(func() error { return v.startProcess(ctx, request) })
	return v
}

func (v *Validator) startProcess(ctx context.Context, request fleet.Request) error {
	path, err := findRenderer()
	if err != nil {
		return err
	}
	process := exec.CommandContext(ctx, path, append(formatRendererArgs(request), "--"+ValidatorFlag)...)
	process.Stderr = os.Stderr
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err = errors.Join(inputErr, outputErr); err == nil {
		err = process.Start()
	}
	if err != nil {
		return fmt.Errorf("starting the renderer: %w", err)
	}
	v.process, v.input, v.output = process, input, jsontext.NewDecoder(output, jsontext.AllowInvalidUTF8(true))
	return nil
}

// Validate implements the Validate field of diff.Options. If the renderer is not installed, it returns the records without Updates.
func (v *Validator) Validate(before, after *fleet.Application) (validatedBefore, validatedAfter *fleet.Application, err error) {
	change := fleet.Change{Old: before, New: after, KubeVersion: v.newSide.getKubeVersion(after.Environment)}
	result := fleet.ChangeValidation{Updates: &fleet.UpdateValidation{}}
	isEqual := func(a, b jsontext.Value) bool { return bytes.Equal(a, b) }
	if before == nil || !isEqual(before.Object, after.Object) || !slices.EqualFunc(before.Manifests, after.Manifests, isEqual) {
		if result, err = v.sendChange(change); err != nil && !errors.Is(err, errRendererMissing) {
			return nil, nil, err
		}
	}
	validatedBefore, validatedAfter = result.Annotate(change)
	return validatedBefore, validatedAfter, nil
}

func (v *Validator) sendChange(change fleet.Change) (fleet.ChangeValidation, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var response ValidationResponse
	if err := v.start(); err != nil {
		return response.Result, err
	}
	err := json.MarshalWrite(v.input, change)
	if err == nil {
		err = json.UnmarshalDecode(v.output, &response)
	}
	if err != nil {
		return response.Result, fmt.Errorf("the renderer ended early: %w", err)
	}
	if response.Error != "" {
		return response.Result, errors.New(response.Error)
	}
	return response.Result, nil
}

// Close stops the renderer, if it was started.
func (v *Validator) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.process != nil {
		// A failure that affected a result was returned by Validate.
		_ = v.input.Close()
		_ = v.process.Wait()
	}
}
