package cli

import (
	"io/fs"
	"os"
	"time"
)

// stdinNoticeDelay is how long standard input may stay without data before the user is told.
const stdinNoticeDelay = 2 * time.Second

// stdinReader reads standard input, and prints a notice if its first read blocks for stdinNoticeDelay.
type stdinReader struct{ started bool }

func (r *stdinReader) Read(buffer []byte) (int, error) {
	if !r.started {
		r.started = true
		timer := time.AfterFunc(stdinNoticeDelay, func() {
			Notef("Waiting for a stream on standard input. To render the current directory instead, pass --path . and no stream.")
		})
		defer timer.Stop()
	}
	return os.Stdin.Read(buffer)
}

func isPipeOrFile(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeNamedPipe != 0)
}
