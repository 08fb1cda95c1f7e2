package rendercmd

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os"

	"github.com/kubectl-drydock/drydock/lib/cli"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/pipeline"
)

// serveValidation writes a [cli.ValidationResponse] for each [fleet.Change] on standard input, until it ends.
func serveValidation(ctx context.Context, request fleet.Request) error {
	validate, setupErr := pipeline.NewChangeValidator(request)
	input, output := jsontext.NewDecoder(os.Stdin), jsontext.NewEncoder(os.Stdout, jsontext.AllowInvalidUTF8(true))
	for {
		var change fleet.Change
		if err := json.UnmarshalDecode(input, &change); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var response cli.ValidationResponse
		err := setupErr
		if err == nil {
			response.Result, err = validate(ctx, change)
		}
		if err != nil {
			response.Error = err.Error()
		}
		if err := json.MarshalEncode(output, response); err != nil {
			return err
		}
	}
}
