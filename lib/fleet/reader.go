package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
)

// A Source returns records in stream order: one Header first and one End last. Read returns io.EOF only after an
// End without an error, so the records are not known to be complete until then.
type Source interface {
	Read() (Record, error)
}

// ErrEmpty is returned for a stream with nothing in it but white space.
var ErrEmpty = errors.New("the stream is empty")

var (
	errTruncated  = errors.New("the stream is truncated")
	errNotAStream = errors.New("not a fleet stream: expected the JSON that `kubectl drydock-render -o json` writes")
)

// RenderError is the error that the renderer wrote in a stream's End.
type RenderError struct {
	Message string
}

func (e *RenderError) Error() string { return e.Message }

// Reader is a [Source] that decodes and validates a stream. Concatenated shards are read completely and merged
// into the stream that an unsharded run would write.
type Reader struct {
	// OneShard, if set before the first Read, is a shard to accept without the others.
	OneShard Shard

	decoder *decoder
	header  *Header
	// applicationCount counts the records since the latest Header.
	applicationCount int
	// pending contains the records that are decoded but not yet returned, such as all those of concatenated shards.
	pending []Record
	err     error
}

// NewReader reads a stream in UTF-8, or in UTF-16 with a byte order mark.
func NewReader(r io.Reader) *Reader {
	return &Reader{decoder: newDecoder(r)}
}

// Header returns the stream's Header without consuming it: Read still returns it first.
func (r *Reader) Header() (*Header, error) {
	if r.header == nil && r.err == nil {
		r.err = r.open()
	}
	if r.header == nil {
		return nil, r.err
	}
	return r.header, nil
}

// Read implements [Source]. An End with an error is returned as a [*RenderError].
func (r *Reader) Read() (Record, error) {
	if _, err := r.Header(); err != nil {
		return nil, err
	}
	if len(r.pending) > 0 {
		record := r.pending[0]
		r.pending[0], r.pending = nil, r.pending[1:]
		return record, nil
	}
	return r.decodeNext()
}

// ReadResolutions returns the Resolution records that follow the Header. It
// must precede the first Read, which still returns every record.
func (r *Reader) ReadResolutions() ([]Resolution, error) {
	if _, err := r.Header(); err != nil {
		return nil, err
	}
	var resolutions []Resolution
	resolvedByKey := map[string]string{}
	for index := 1; ; index++ {
		if index == len(r.pending) {
			record, err := r.decodeNext()
			if err != nil {
				return nil, err
			}
			r.pending = append(r.pending, record)
		}
		resolution, ok := r.pending[index].(*Resolution)
		if !ok {
			return resolutions, nil
		}
		if previous, found := resolvedByKey[resolution.Key]; found && previous != resolution.Resolved {
			return nil, fmt.Errorf("%s was resolved to both %s and %s, so no single baseline matches: render the shards again, with --paired", resolution.Target, previous, resolution.Resolved)
		}
		resolvedByKey[resolution.Key] = resolution.Resolved
		resolutions = append(resolutions, *resolution)
	}
}

// decodeNext returns the next record of the input, after those in r.pending.
func (r *Reader) decodeNext() (Record, error) {
	if r.err != nil {
		return nil, r.err
	}
	record, err := r.readBodyRecord(r.header)
	if _, last := record.(*End); last {
		if err = r.checkEOF(); err == nil {
			r.err = io.EOF
			return record, nil
		}
	}
	if r.err = err; err != nil {
		return nil, err
	}
	return record, nil
}

// open reads the Header. For shards it reads everything, and returns io.EOF.
func (r *Reader) open() error {
	header, err := r.readHeader()
	if errors.Is(err, io.EOF) {
		if r.decoder.recordNumber > 1 {
			return errNotAStream
		}
		return ErrEmpty
	}
	if err != nil {
		return err
	}
	if header.Shard == r.OneShard || header.Shard == (Shard{}) {
		r.header, r.pending = header, []Record{header}
		return nil
	}
	if r.pending, err = r.mergeShards(header); err != nil {
		return err
	}
	r.header = r.pending[0].(*Header)
	return io.EOF
}

// readHeader reads the record that starts a stream or a shard, or returns io.EOF.
func (r *Reader) readHeader() (*Header, error) {
	record, err := r.decoder.readRecord()
	if err != nil {
		return nil, err
	}
	header, ok := record.(*Header)
	if !ok {
		return nil, r.decoder.wrapError(fmt.Errorf("expected a Fleet record, found %s; a filter must keep the Fleet and End records", record.Kind()))
	}
	if header.APIVersion != APIVersion {
		return nil, fmt.Errorf("the stream has apiVersion %q, and this version of drydock reads %q", header.APIVersion, APIVersion)
	}
	r.applicationCount = 0
	return header, nil
}

// readBodyRecord reads a record that follows the header, up to and including its End.
func (r *Reader) readBodyRecord(header *Header) (Record, error) {
	record, err := r.decoder.readRecord()
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: it has no End record", errTruncated)
	}
	if err != nil {
		return nil, err
	}
	switch record := record.(type) {
	case *Header:
		return nil, fmt.Errorf("%w: record %d starts another before its End", errTruncated, r.decoder.recordNumber)
	case *Application:
		r.applicationCount++
		err = record.validate(header)
	case *Entry:
		err = (*Application)(record).checkManifests()
	case *BaselineComparison:
		err = cmp.Or(record.Old.checkManifests(), record.New.checkManifests())
	case *End:
		if record.Error != "" {
			return nil, &RenderError{record.Error}
		}
		record.Filtered = record.Applications != r.applicationCount
	}
	if err != nil {
		return nil, r.decoder.wrapError(err)
	}
	return record, nil
}

// checkEOF checks that nothing follows the End.
func (r *Reader) checkEOF() error {
	_, err := r.decoder.readRecord()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return r.decoder.wrapError(errors.New("the stream continues after its End; only the shards of one run can be concatenated"))
}

// validate rejects a record that a consumer could misread as an Application without manifests.
func (a *Application) validate(header *Header) error {
	name := a.ID()
	switch {
	case a.Status != Pass && a.Status != Fail && a.Status != Skipped && a.Status != Unchanged:
		return fmt.Errorf("the Application %s has the unknown status %q", name, a.Status)
	case a.Side != Head && a.Side != Base:
		return fmt.Errorf("the Application %s has the unknown side %q", name, a.Side)
	case !header.Paired && (a.Side == Base || a.Status == Unchanged):
		return fmt.Errorf("the Application %s belongs in a paired stream, which this is not", name)
	}
	return a.checkManifests()
}
