package worker

import (
	"bufio"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// process is the parent's handle on one worker.
type process struct {
	command *exec.Cmd
	stderr  stderrTail
	// exited is closed after the worker has exited and all its results are dispatched.
	exited chan struct{}

	sendMutex   sync.Mutex
	jobWriter   *bufio.Writer
	sentBlobs   map[tree.Digest]bool
	sentBundles map[string]bool

	mu             sync.Mutex
	lastID         uint32
	pendingResults map[uint32]chan frame
}

var (
	errCrashed = errors.New("the render crashed")
	errTimeout = errors.New("the render did not finish")
)

func startProcess(limits Limits) (*process, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(limits)
	if err != nil {
		return nil, err
	}
	p := &process{
		command:        exec.Command(executable),
		exited:         make(chan struct{}),
		sentBlobs:      map[tree.Digest]bool{},
		sentBundles:    map[string]bool{},
		pendingResults: map[uint32]chan frame{},
	}
	// The worker inherits no environment variable, and its empty PATH resolves no executable.
	p.command.Env = []string{limitsEnvVar + "=" + string(encoded), "PATH=", "TZ=UTC"}
	p.command.Stderr = &p.stderr
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	p.jobWriter = bufio.NewWriterSize(stdin, pipeBufferSize)
	go p.dispatchResults(stdout)
	return p, nil
}

// dispatchResults sends each result frame to the channel of its job, until stdout is closed.
func (p *process) dispatchResults(stdout io.Reader) {
	defer close(p.exited)
	results := bufio.NewReaderSize(stdout, pipeBufferSize)
	for {
		f, err := readFrame(results)
		if err != nil {
			break
		}
		p.mu.Lock()
		p.pendingResults[f.ID] <- f
		delete(p.pendingResults, f.ID)
		p.mu.Unlock()
	}
	_ = p.command.Wait()
}

// run returns errTimeout if job exceeded the timeout, and errCrashed if the worker exited, possibly because of another job.
func (p *process) run(job EncodedJob) ([]byte, error) {
	response := make(chan frame, 1)
	p.mu.Lock()
	p.lastID++
	id := p.lastID
	p.pendingResults[id] = response
	p.mu.Unlock()

	if err := p.send(id, job); err != nil {
		return nil, err
	}
	var f frame
	select {
	case f = <-response:
	case <-p.exited:
		if len(response) == 0 {
			return nil, fmt.Errorf("%w: %s", errCrashed, p.stderr.describeExit(p.command.ProcessState))
		}
		f = <-response
	}
	if f.Type == timeoutFrame {
		<-p.exited
		return nil, errTimeout
	}
	return f.Payload, nil
}

// send writes the blobs and bundles that the worker has not received, and then job. It ignores a broken pipe, which run reports as the
// worker's exit.
func (p *process) send(id uint32, job EncodedJob) error {
	p.sendMutex.Lock()
	defer p.sendMutex.Unlock()
	if err := p.sendBlobs(job.Content.Files); err != nil {
		return err
	}
	for _, bundle := range job.Content.Bundles {
		if p.sentBundles[bundle.Digest] {
			continue
		}
		if err := p.sendBlobs(bundle.Files); err != nil {
			return err
		}
		files, _, err := input.Encode(bundle.Files)
		if err != nil {
			return err
		}
		writeFrame(p.jobWriter, bundleFrame, 0, files)
		p.sentBundles[bundle.Digest] = true
	}
	writeFrame(p.jobWriter, jobFrame, id, job.Encoded)
	_ = p.jobWriter.Flush()
	return nil
}

func (p *process) sendBlobs(files []input.File) error {
	for _, file := range files {
		if p.sentBlobs[file.Digest] {
			continue
		}
		content, err := file.Read()
		if err != nil {
			return err
		}
		writeFrame(p.jobWriter, blobFrame, 0, file.Digest[:], content)
		p.sentBlobs[file.Digest] = true
	}
	return nil
}

func (p *process) isRunning() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}
