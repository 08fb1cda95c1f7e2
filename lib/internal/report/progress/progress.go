// Package progress shows the progress of a render on a terminal.
package progress

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// frameInterval is the delay before each frame, including the first, so a short run shows no bar.
const frameInterval = 150 * time.Millisecond

// Bar is one line that is redrawn, and erased at the end. Any goroutine may use it.
type Bar struct {
	out io.Writer

	mutex          sync.Mutex
	done, total    int
	fetching       []string
	drawn, stopped bool
}

// Start begins to draw on a terminal.
func Start(out io.Writer) *Bar {
	b := &Bar{out: out}
	go func() {
		for running := true; running; running = b.draw() {
			time.Sleep(frameInterval)
		}
	}()
	return b
}

// SetProgress records how many of the Applications found so far are done.
func (b *Bar) SetProgress(done, total int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.done, b.total = done, total
}

// SetFetching records that a download began or ended.
func (b *Bar) SetFetching(target string, active bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if active {
		b.fetching = append(b.fetching, target)
	} else if i := slices.Index(b.fetching, target); i >= 0 {
		b.fetching = slices.Delete(b.fetching, i, i+1)
	}
}

// Write implements [fleet.Sink]. It stops the bar at the End, when a report may start on the same terminal.
func (b *Bar) Write(record fleet.Record) error {
	if _, end := record.(*fleet.End); end {
		b.Stop()
	}
	return nil
}

// Stop erases the bar and prevents further frames.
func (b *Bar) Stop() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.drawn && !b.stopped {
		fmt.Fprint(b.out, "\r\x1b[K")
	}
	b.stopped = true
}

func (b *Bar) draw() (again bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.stopped {
		return false
	}
	frame := "\rDiscovering "
	if b.total > 0 {
		// A new bar is created for each frame: the total grows during discovery, and a completed progressbar cannot be resumed.
		bar := progressbar.NewOptions(b.total, progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetDescription("Rendering"),
			progressbar.OptionSetWidth(15), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
		_ = bar.Set(min(b.done, b.total)) // It fails only past the total.
		frame = cmp.Or(bar.String(), "\rRendering ")
	}
	if len(b.fetching) > 0 {
		frame += "fetching " + terminal.EscapeLine(b.fetching[0])
	}
	// Disable line wrapping for the frame, so that a narrow terminal truncates it.
	fmt.Fprintf(b.out, "\x1b[?7l%s\x1b[K\x1b[?7h", frame)
	b.drawn = true
	return true
}
