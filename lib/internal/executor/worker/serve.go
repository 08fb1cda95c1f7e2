package worker

import (
	"bufio"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// limitsEnvVar marks a process as a worker. Its value is the Limits as JSON.
const limitsEnvVar = "DRYDOCK_WORKER"

// maxStackBytes is well above what real templates use, and stops infinite recursion sooner than Go's default of 1 GB.
const maxStackBytes = 128 << 20

// Limits are the resource limits of a worker.
type Limits struct {
	// Parallelism is the maximum number of concurrent jobs.
	Parallelism int
	// TimeoutSeconds is the timeout of each job.
	TimeoutSeconds int
	// MemoryBytes is the maximum size of the worker's heap.
	MemoryBytes int64
}

// IsWorkerProcess reports whether this process was started as a worker.
func IsWorkerProcess() bool {
	return os.Getenv(limitsEnvVar) != ""
}

// Serve is the worker's main function. It decodes jobs of type J from standard input until EOF, and writes the result of run for each
// to standard output.
func Serve[J any](run func(*J) []byte) error {
	var limits Limits
	if err := json.Unmarshal([]byte(os.Getenv(limitsEnvVar)), &limits); err != nil {
		return fmt.Errorf("%s: %w", limitsEnvVar, err)
	}
	s := &server{limits: limits, results: bufio.NewWriterSize(os.Stdout, pipeBufferSize), done: make(chan error, 1)}
	os.Stdout = os.Stderr // Keep library output out of the result pipe.
	http.DefaultTransport = denyTransport{}
	debug.SetMaxStack(maxStackBytes)

	go func() { s.stop(WatchMemory(limits.MemoryBytes)) }()
	go func() { s.stop(receiveJobs(s, bufio.NewReaderSize(os.Stdin, pipeBufferSize), run)) }()
	return <-s.done
}

type server struct {
	limits     Limits
	done       chan error
	writeMutex sync.Mutex
	results    *bufio.Writer
}

func (s *server) stop(err error) {
	select {
	case s.done <- err:
	default:
	}
}

func receiveJobs[J any](s *server, in *bufio.Reader, run func(*J) []byte) error {
	store := input.NewBlobStore()
	jobs := newQueue()
	for range s.limits.Parallelism {
		go func() {
			for {
				jobs.runNext()
			}
		}()
	}
	for {
		f, err := readFrame(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch f.Type {
		case blobFrame:
			size := len(tree.Digest{})
			store.AddBlob(tree.Digest(f.Payload[:size]), f.Payload[size:])
		case bundleFrame:
			err = store.AddBundle(f.Payload)
		default:
			job := new(J)
			var size input.JobSize
			if size, err = store.Decode(f.Payload, job); err == nil {
				jobs.add(size, func() { s.runJob(f.ID, func() []byte { return run(job) }) })
			}
		}
		if err != nil {
			return err
		}
	}
}

func (s *server) runJob(id uint32, run func() []byte) {
	timeoutTimer := time.AfterFunc(time.Duration(s.limits.TimeoutSeconds)*time.Second, func() {
		s.sendFrame(timeoutFrame, id, nil)
		s.stop(errors.New("another job exceeded the timeout"))
	})
	result := run()
	if timeoutTimer.Stop() {
		s.sendFrame(resultFrame, id, result)
	}
}

func (s *server) sendFrame(kind frameType, id uint32, payload []byte) {
	s.writeMutex.Lock()
	defer s.writeMutex.Unlock()
	writeFrame(s.results, kind, id, payload)
	if err := s.results.Flush(); err != nil {
		s.stop(err)
	}
}

// denyTransport is the worker's HTTP transport, and rejects every request. Remote inputs are fetched before a job starts.
type denyTransport struct{}

func (denyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("a render may not fetch %s", request.URL.Redacted())
}
