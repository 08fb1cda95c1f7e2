package pipeline

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/mask"
)

// maskKeyVariable names the environment variable that keys the digests of an unpaired stream.
const maskKeyVariable = "DRYDOCK_MASK_KEY"

// digestSink rewrites every mask, and every field that hashes unmasked input, before a record reaches the sink.
type digestSink struct {
	sink     fleet.Sink
	rewriter *mask.Rewriter
}

// protectDigests sets header.Masks, and returns sink wrapped accordingly. key may be empty.
func protectDigests(sink fleet.Sink, header *fleet.Header, key string) fleet.Sink {
	switch {
	case header.Paired:
		header.Masks = fleet.PairedMasks
		return &digestSink{sink, mask.NewPairedRewriter(fmt.Sprint(header.Shard, header.Options.Apps, header.Options.Environments, header.Options.Selector))}
	case key != "":
		rewriter := mask.NewKeyedRewriter(key)
		header.Masks = "key:" + rewriter.RewriteDigest("", "key identifier")[:16]
		return &digestSink{sink, rewriter}
	}
	return sink
}

// Write implements [fleet.Sink]. It replaces fields of record, but modifies nothing that they refer to.
func (s *digestSink) Write(record fleet.Record) (err error) {
	switch r := record.(type) {
	case *fleet.Application:
		record, err = s.rewriteApplication(r)
	case *fleet.Entry:
		var rewritten *fleet.Application
		rewritten, err = s.rewriteApplication((*fleet.Application)(r))
		record = (*fleet.Entry)(rewritten)
	case *fleet.BaselineComparison:
		rewritten := &fleet.BaselineComparison{}
		if rewritten.Old, err = s.rewriteApplication(r.Old); err == nil {
			rewritten.New, err = s.rewriteApplication(r.New)
		}
		record = rewritten
	default:
		switch r := record.(type) {
		case *fleet.ApplicationSet:
			r.Inputs = s.rewriteInputs(r.Inputs, r.Kind(), r.Environment, r.Namespace, r.Name)
		case *fleet.Root:
			r.Inputs = s.rewriteInputs(r.Inputs, r.Kind(), r.Environment, r.Path)
		case *fleet.Settings:
			r.UnknownInputs = s.rewriteInputs(r.UnknownInputs, r.Kind())
		}
		record, err = s.rewriteMasks(record)
	}
	if err != nil {
		return err
	}
	return s.sink.Write(record)
}

// rewriteInputs scopes a digest by the record's identity, so that shards agree on it.
func (s *digestSink) rewriteInputs(digest string, identity ...string) string {
	return s.rewriter.RewriteDigest(fmt.Sprintf("%q", identity), digest)
}

// rewriteApplication returns a rewritten copy of original, which may be nil.
func (s *digestSink) rewriteApplication(original *fleet.Application) (*fleet.Application, error) {
	if original == nil {
		return nil, nil
	}
	fields := *original
	fields.Object, fields.Manifests = nil, nil // They need no encoding to be searched.
	record, err := s.rewriteMasks(&fields)
	if err != nil {
		return nil, err
	}
	app := record.(*fleet.Application)
	app.Inputs = s.rewriteInputs(app.Inputs, app.Kind(), app.Environment, app.Namespace, app.Name)
	app.Object = s.rewriter.RewriteMasks(original.Object)
	changed := false
	for _, manifest := range original.Manifests {
		rewritten := s.rewriter.RewriteMasks(manifest)
		app.Manifests, changed = append(app.Manifests, rewritten), changed || !bytes.Equal(rewritten, manifest)
	}
	if changed {
		app.Digest = fleet.ComputeDigest(app.Manifests)
	}
	return app, nil
}

// rewriteMasks returns record itself if it contains no mask, and otherwise a rewritten copy.
func (s *digestSink) rewriteMasks(record fleet.Record) (fleet.Record, error) {
	encoded, err := json.Marshal(record, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil || !bytes.Contains(encoded, []byte(mask.Prefix)) {
		return record, err
	}
	rewritten := reflect.New(reflect.TypeOf(record).Elem()).Interface().(fleet.Record)
	return rewritten, json.Unmarshal(s.rewriter.RewriteMasks(encoded), rewritten)
}
