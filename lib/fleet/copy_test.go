package fleet

import (
	"errors"
	"io"
	"testing"
)

// numberedSource returns records that count up to last, and then its error.
type numberedSource struct {
	next, last int
	err        error
}

func (n *numberedSource) Read() (Record, error) {
	if n.next++; n.next > n.last {
		return nil, n.err
	}
	return &End{Applications: n.next}, nil
}

// limitedSink takes records in order, up to room of them.
type limitedSink struct{ taken, room int }

var errFull = errors.New("full")

func (l *limitedSink) Write(record Record) error {
	if l.taken == l.room || record.(*End).Applications != l.taken+1 {
		return errFull
	}
	l.taken++
	return nil
}

func TestCopyWritesAllThatPrecedesTheFirstError(t *testing.T) {
	for _, c := range []struct {
		end, expected error
		room, taken   int
	}{
		{io.EOF, nil, 100, 100},
		{errTruncated, errTruncated, 100, 100},
		{errTruncated, errFull, 99, 99},
		{io.EOF, errFull, 3, 3},
	} {
		sink := &limitedSink{room: c.room}
		if err := Copy(sink, &numberedSource{last: 100, err: c.end}); !errors.Is(err, c.expected) || sink.taken != c.taken {
			t.Errorf("%+v: actual %v after %d records", c, err, sink.taken)
		}
	}
}
