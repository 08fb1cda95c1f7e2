package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

const standardInput = "standard input"

// Stream is an open [fleet.Source], which is closed when the command returns.
type Stream struct {
	// Header is read when the stream is opened. Read still returns it as the first record.
	Header *fleet.Header
	// Name identifies the stream in errors, usually by its file name. It is empty for the output of the renderer for the unmodified request.
	Name string

	reader *fleet.Reader
	// stop releases the input. For a renderer subprocess, it returns an error if the process exited abnormally.
	stop func() error
	// optionsSource is the stream whose options this one is rendered with. If both fail, its error is reported as the cause.
	optionsSource *Stream
	// kubeVersions maps each environment whose Settings were read to its Kubernetes version.
	kubeVersions sync.Map
}

// getKubeVersion returns the Kubernetes version of environment, or "" if it is unknown.
func (s *Stream) getKubeVersion(environment string) string {
	stored, _ := s.kubeVersions.Load(environment)
	version, _ := stored.(string)
	return version
}

// Read implements [fleet.Source]. Its errors name the stream.
func (s *Stream) Read() (fleet.Record, error) {
	record, err := s.reader.Read()
	if settings, isSettings := record.(*fleet.Settings); isSettings {
		s.kubeVersions.Store(settings.Environment, settings.KubeVersion)
	}
	if err == nil || errors.Is(err, io.EOF) {
		return record, err
	}
	for s.optionsSource != nil {
		if _, cause := s.optionsSource.Read(); errors.Is(cause, io.EOF) {
			break
		} else if cause != nil {
			return nil, cause
		}
	}
	return nil, s.wrapError(err)
}

func (s *Stream) wrapError(err error) error {
	if _, reported := errors.AsType[*fleet.RenderError](err); reported {
		if s.Name != "" {
			err = fmt.Errorf("the renderer failed: %w", err)
		}
	} else if exitErr := s.stop(); exitErr != nil {
		err = fmt.Errorf("%w: %w", exitErr, err)
	}
	if s.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.Name, err)
}

// OpenStream opens the input of a command that reads one fleet: the stream given as an argument or on standard
// input, or else the renderer's output for the Request. A stream written with --list is rejected unless
// Request.List is set.
func (invocation *Invocation) OpenStream(ctx context.Context) (*Stream, error) {
	provided, err := invocation.openGivenStreams()
	if err != nil {
		return nil, err
	}
	if len(provided) == 0 {
		return invocation.render(ctx, "", invocation.Request)
	}
	if provided[0].Header.Listed && !invocation.Request.List {
		return nil, provided[0].reject("it was written with --list, and contains no manifests")
	}
	invocation.warnUnusedBaseline()
	return provided[0], nil
}

// openGivenStreams opens the streams named by the arguments, or piped in.
func (invocation *Invocation) openGivenStreams() ([]*Stream, error) {
	names := invocation.Arguments
	implied := len(names) == 0 && invocation.Request.Path == "" && isPipeOrFile(os.Stdin)
	if implied {
		names = []string{"-"}
	}
	if first := slices.Index(names, "-"); first >= 0 && slices.Contains(names[first+1:], "-") {
		return nil, errors.New("standard input can be only one of the streams")
	}
	var streams []*Stream
	for _, name := range names {
		stream, err := invocation.openFile(name)
		if implied && errors.Is(err, fleet.ErrEmpty) {
			Notef("Standard input is empty: rendering the current directory.")
			return nil, nil
		}
		if err == nil {
			err = invocation.checkOptions(stream)
		}
		if err != nil {
			return nil, err
		}
		streams = append(streams, stream)
	}
	return streams, nil
}

func (invocation *Invocation) openFile(name string) (*Stream, error) {
	if name == "-" {
		return invocation.open(standardInput, new(stdinReader), func() error { return nil })
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory, not a saved stream: name a directory with --path or --path-orig", name)
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such file; an argument is a saved stream (name a revision with --ref or --ref-orig, an Application with --app)", name)
	}
	if err != nil {
		return nil, err
	}
	return invocation.open(name, file, func() error {
		file.Close()
		return nil
	})
}

func (invocation *Invocation) open(name string, input io.Reader, stop func() error) (*Stream, error) {
	stream := &Stream{Name: name, reader: fleet.NewReader(input), stop: stop}
	stream.reader.OneShard = invocation.Request.Shard
	invocation.streams = append(invocation.streams, stream)
	var err error
	if stream.Header, err = stream.reader.Header(); err != nil {
		return nil, stream.wrapError(err)
	}
	return stream, nil
}

func (invocation *Invocation) close() {
	for _, stream := range invocation.streams {
		_ = stream.stop() // Read has already reported any relevant exit error.
	}
}

// checkOptions returns an error if a rendering flag was given that s was not rendered with, because the flag
// cannot affect an existing stream.
func (invocation *Invocation) checkOptions(s *Stream) error {
	rendered := formatRendererArgs(fleet.Request{Options: s.Header.Options, Shard: s.Header.Shard})
	for _, arg := range formatRendererArgs(fleet.Request{Options: invocation.Request.Options, Shard: invocation.Request.Shard}) {
		if !slices.Contains(rendered, arg) {
			return s.reject("it was not rendered with " + arg + ": give that flag to `kubectl drydock-render`")
		}
	}
	return nil
}

// reject returns an error with reason, or the renderer's error if the stream contains only that.
func (s *Stream) reject(reason string) error {
	for range 2 {
		if _, err := s.Read(); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s: %s", s.Name, reason)
}

// warnUnusedBaseline prints a notice if --ref, --ref-orig or --path-orig was given to a command whose input is already rendered.
func (invocation *Invocation) warnUnusedBaseline() {
	r := invocation.Request
	if args := formatRendererArgs(fleet.Request{Ref: r.Ref, RefOrig: r.RefOrig, PathOrig: r.PathOrig}); len(args) > 0 {
		Notef("The input is already rendered, so this has no effect: %s", strings.Join(args, " "))
	}
}
