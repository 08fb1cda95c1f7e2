package worker

import (
	"os"
	"strings"
)

// stderrTail retains the lines of a worker's standard error that explain its exit.
type stderrTail struct {
	// crashLine is the first line of the Go runtime's report, which precedes a long trace.
	crashLine string
	lastLine  string
	// partialLine is the text after the last newline.
	partialLine string
}

const maxLineLength = 1000

func (w *stderrTail) Write(chunk []byte) (int, error) {
	text := w.partialLine + string(chunk)
	for {
		line, rest, ended := strings.Cut(text, "\n")
		line = line[:min(len(line), maxLineLength)]
		if !ended {
			w.partialLine = line
			return len(chunk), nil
		}
		if w.crashLine == "" && (strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ")) {
			w.crashLine = line
		}
		if line != "" {
			w.lastLine = line
		}
		text = rest
	}
}

func (w *stderrTail) describeExit(state *os.ProcessState) string {
	switch {
	case strings.Contains(w.crashLine, "stack overflow"):
		return "stack overflow; look for infinite recursion in a template or function"
	case w.crashLine != "":
		return w.crashLine
	case w.lastLine != "" && state.Exited():
		return strings.TrimPrefix(w.lastLine, "error: ")
	}
	return state.String()
}
