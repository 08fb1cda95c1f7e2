package drydock

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Stream is a [fleet.Source] that renders as it is read. It is for one goroutine.
type Stream struct {
	next func() (fleet.Record, bool)
	stop func()
	// err is the error that Read returns after the last record.
	err error
}

var errClosed = errors.New("the stream was closed before its end")

// Open is [Client.Render] for a caller that pulls records, such as a diff of two requests. The caller must close the stream.
func (c *Client) Open(ctx context.Context, request fleet.Request) *Stream {
	s := &Stream{err: errClosed}
	ctx, cancel := context.WithCancel(ctx)
	next, stop := iter.Pull(func(yield func(fleet.Record) bool) {
		s.err = c.Render(ctx, request, sinkFunc(func(record fleet.Record) error {
			if end, last := record.(*fleet.End); last && end.Error != "" || yield(record) {
				return nil
			}
			return errClosed
		}))
		if s.err == nil {
			s.err = io.EOF
		}
	})
	s.next, s.stop = next, func() { cancel(); stop() }
	return s
}

// Read implements [fleet.Source]. In place of an End with an error, it returns that error.
func (s *Stream) Read() (fleet.Record, error) {
	if record, ok := s.next(); ok {
		return record, nil
	}
	return nil, s.err
}

// Close cancels the rest of the render, and releases its files and workers.
func (s *Stream) Close() { s.stop() }

type sinkFunc func(fleet.Record) error

func (f sinkFunc) Write(record fleet.Record) error { return f(record) }
