package executor

import (
	"fmt"
	"os"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/render"
)

// maxMemoryBytes is how many bytes of results stay in memory.
const maxMemoryBytes = 192 << 20

// spool keeps results until they are written: the first in memory, and the
// rest in a temporary file, so that a fleet of any size fits.
type spool struct {
	mu          sync.Mutex
	memoryBytes int
	file        *os.File
	size        int64
}

// store returns a function that loads result. encoded may be nil.
func (s *spool) store(result render.Result, encoded []byte) func() render.Result {
	offset, spooled := s.write(encoded)
	if !spooled {
		return func() render.Result { return result }
	}
	length := len(encoded)
	return func() render.Result {
		encoded := make([]byte, length)
		_, err := s.file.ReadAt(encoded, offset)
		var result render.Result
		if err == nil {
			result, err = render.DecodeResult(encoded)
		}
		if err != nil {
			return render.NewFailureResult(fmt.Errorf("reading back a rendered source: %w", err))
		}
		return result
	}
}

// write appends encoded to the file. It returns false if the result stays in memory, because it fits or the write failed.
func (s *spool) write(encoded []byte) (offset int64, spooled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memoryBytes+len(encoded) <= maxMemoryBytes {
		s.memoryBytes += len(encoded)
		return 0, false
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "drydock-")
		if err != nil {
			return 0, false
		}
		s.file = file
		_ = os.Remove(file.Name()) // On Unix, an unlinked file is freed even if the process is killed.
	}
	offset = s.size
	_, err := s.file.WriteAt(encoded, offset)
	s.size += int64(len(encoded))
	return offset, err == nil
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
