package render

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
)

// Result is the outcome of a job, as a worker returns it and the cache keeps it.
type Result struct {
	job.Output
	// Fingerprints and Flows are those of [mask.Output].
	Fingerprints []mask.Fingerprint `json:",omitempty"`
	Flows        []string           `json:",omitempty"`
	Error        string             `json:",omitzero"`
	// Uncacheable is true if the failure has a cause other than the job's inputs, or the output contains a secret.
	Uncacheable bool `json:",omitzero"`
}

// NewFailureResult returns the uncacheable Result of a job that did not complete.
func NewFailureResult(err error) Result {
	return Result{Error: err.Error(), Uncacheable: true}
}

// Encode returns one line of JSON with every field except Manifests, followed by the binary encoding of Manifests.
func (r Result) Encode() []byte {
	manifests := r.Manifests
	r.Manifests = nil
	// Strings and lists of them always encode.
	head, _ := json.Marshal(r, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
	return manifest.AppendEncoded(append(head, '\n'), manifests)
}

// DecodeResult reverses [Result.Encode]. The manifests point into encoded.
func DecodeResult(encoded []byte) (Result, error) {
	head, manifests, _ := bytes.Cut(encoded, []byte("\n"))
	var r Result
	err := json.Unmarshal(head, &r)
	if err == nil {
		r.Manifests, err = manifest.Decode(manifests)
	}
	return r, err
}
