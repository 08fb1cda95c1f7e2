// Package logfilter suppresses the log output of the libraries that drydock
// calls. Relevant failures are reported as diagnostics.
package logfilter

import (
	"io"
	"log"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"github.com/sirupsen/logrus"
	"k8s.io/klog/v2"
)

// DisableGlobalLoggers disables logrus and klog. Call it only from main, since those loggers are global.
func DisableGlobalLoggers() {
	logrus.SetOutput(io.Discard)
	// Below the level, a message is not even formatted.
	logrus.SetLevel(logrus.PanicLevel)
	klog.SetLogger(logr.Discard())
}

// SuppressLibraryLogs discards what Argo CD, Helm and Kustomize write to logrus and the standard logger
// when drydock calls them. Other log output is unaffected. It is idempotent.
func SuppressLibraryLogs() {
	installFilters()
}

var installFilters = sync.OnceFunc(func() {
	logrus.SetFormatter(filterFormatter{logrus.StandardLogger().Formatter})
	log.SetOutput(filterWriter{log.Writer()})
})

type filterFormatter struct{ next logrus.Formatter }

func (f filterFormatter) Format(entry *logrus.Entry) ([]byte, error) {
	if isLibraryCalledByDrydock() {
		return nil, nil
	}
	return f.next.Format(entry)
}

type filterWriter struct{ next io.Writer }

func (w filterWriter) Write(line []byte) (int, error) {
	if isLibraryCalledByDrydock() {
		return len(line), nil
	}
	return w.next.Write(line)
}

// isLibraryCalledByDrydock inspects the call stack to identify the caller, because the libraries take no logger argument.
func isLibraryCalledByDrydock() bool {
	const modulePrefix = "github.com/kubectl-drydock/drydock/lib/"
	var callers [256]uintptr
	depth := runtime.Callers(1, callers[:])
	frames, inLibrary := runtime.CallersFrames(callers[:depth]), false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		hasPrefix := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) })
		}
		switch {
		case inLibrary:
			if hasPrefix(modulePrefix) {
				return true
			}
		case hasPrefix("github.com/argoproj/", "helm.sh/", "sigs.k8s.io/kustomize/"):
			inLibrary = true
		case !hasPrefix(modulePrefix+"internal/logfilter.", "log.", "log/slog.", "github.com/sirupsen/logrus."):
			return false
		}
	}
	// Only nested templates overflow the callers buffer.
	return inLibrary && depth == len(callers)
}
