package fleet

import (
	"cmp"
	"errors"
	"io"
)

// Copy writes every record of from to to. Reading and writing run concurrently, with a small buffer between them.
func Copy(to Sink, from Source) error {
	const readAheadCount = 4
	records := make(chan Record, readAheadCount)
	writeResult := make(chan error, 1)
	go func() {
		var err error
		for record := range records {
			if err = to.Write(record); err != nil {
				break
			}
		}
		writeResult <- err
	}()
	for {
		record, err := from.Read()
		if err != nil {
			if close(records); errors.Is(err, io.EOF) {
				err = nil
			}
			return cmp.Or(<-writeResult, err)
		}
		select {
		case records <- record:
		case err := <-writeResult:
			return err
		}
	}
}

// Tee is a Sink that writes each record to all of its sinks, in order.
type Tee []Sink

// Write implements [Sink].
func (t Tee) Write(record Record) error {
	for _, sink := range t {
		if err := sink.Write(record); err != nil {
			return err
		}
	}
	return nil
}
