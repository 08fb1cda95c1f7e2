// Package outputdir writes a fleet as one YAML file for each resource. Every file starts with a marker comment
// that contains its own path. Only files with a matching marker are replaced or deleted, so a user's copy under
// another name is preserved.
package outputdir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/document"
)

// Writer is a [fleet.Sink] for the new side of a stream. Close it.
type Writer struct {
	converter *document.Converter
	dir       string
	mode      fs.FileMode
	root      *os.Root
	// written contains the files written by this run, and rendered the directories of the Applications that rendered.
	written, rendered map[string]bool
	paths             pathAllocator
	// isPartial is set when the stream may lack Applications that still exist.
	isPartial bool
}

// New returns a Writer that creates dir on first use. If private is set, files are created with mode 0600.
func New(dir string, private bool) *Writer {
	w := &Writer{converter: document.NewConverter(), dir: dir, mode: 0o666, written: map[string]bool{}, rendered: map[string]bool{}, paths: pathAllocator{}}
	if private {
		w.mode = 0o600
	}
	return w
}

// FileCount returns the number of files written.
func (w *Writer) FileCount() int { return len(w.written) }

// Close releases the directory.
func (w *Writer) Close() error {
	if w.root == nil {
		return nil
	}
	return w.root.Close()
}

// Write implements [fleet.Sink]. It removes stale files after an End without an error.
func (w *Writer) Write(record fleet.Record) error {
	var err error
	switch r := record.(type) {
	case *fleet.Header:
		w.isPartial = len(r.Options.Apps)+len(r.Options.Environments) > 0 || r.Options.Selector != "" || r.Shard != fleet.Shard{}
	case *fleet.ApplicationSet:
		w.isPartial = w.isPartial || r.Side == fleet.Head
	case *fleet.Root:
		w.isPartial = w.isPartial || r.Side == fleet.Head && !r.Optional
	case *fleet.Application:
		if r.Side == fleet.Head {
			err = w.writeApplication(r)
		}
	case *fleet.End:
		if r.Error == "" {
			err = w.removeStale()
		}
	}
	if err != nil {
		return fmt.Errorf("writing to %s: %w", w.dir, err)
	}
	return nil
}

func (w *Writer) open() (err error) {
	if w.root == nil {
		if err = os.MkdirAll(w.dir, 0o777); err == nil {
			w.root, err = os.OpenRoot(w.dir)
		}
	}
	return err
}

func (w *Writer) writeApplication(app *fleet.Application) error {
	dir := w.paths.allocateDirectory(app)
	if app.Status != fleet.Pass {
		w.isPartial = true
		return nil
	}
	w.rendered[dir] = true
	if len(app.Manifests) == 0 {
		return nil
	}
	texts, err := w.converter.ConvertAll(app.Manifests)
	if err != nil {
		return err
	}
	if err := w.open(); err != nil {
		return err
	}
	if err := w.root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, text := range texts {
		name, err := w.paths.allocateFile(dir, app.Manifests[i])
		if err == nil {
			err = w.writeFile(name, slices.Concat(formatMarker(name), []byte("\n"+document.FormatNotice(app.Manifests[i], app.FakeValues)), text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writeFile(name string, content []byte) error {
	w.written[name] = true
	create := func() (*os.File, error) { return w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, w.mode) }
	file, err := create()
	if errors.Is(err, fs.ErrExist) {
		if !w.hasMarker(name) {
			return fmt.Errorf("%s already exists, and drydock did not write it: move it, or choose another --output-dir", name)
		}
		if err = w.root.Remove(name); err == nil {
			file, err = create()
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		// Remove the partial file: it could be mistaken for a complete one, or have no marker.
		return errors.Join(err, w.root.Remove(name))
	}
	return nil
}

// formatMarker returns the marker comment for the file name. It omits the line ending, which Git may convert on checkout.
func formatMarker(name string) []byte {
	return []byte("# Written by kubectl drydock-render as " + name)
}

func (w *Writer) hasMarker(name string) bool {
	if info, err := w.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := w.root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	marker := formatMarker(name)
	head := make([]byte, len(marker))
	_, err = io.ReadFull(file, head)
	return err == nil && bytes.Equal(head, marker)
}

// removeStale deletes the generated files that this run did not write. For a partial stream, it only checks the
// directories of rendered Applications.
func (w *Writer) removeStale() error {
	if err := w.open(); err != nil {
		return err
	}
	var stale []string
	err := fs.WalkDir(w.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && entry.Name()[0] == '.':
			return fs.SkipDir
		case path.Ext(name) == ".yaml" && !w.written[name] && (!w.isPartial || w.rendered[path.Dir(name)]) && w.hasMarker(name):
			stale = append(stale, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range stale {
		if err := w.root.Remove(name); err != nil {
			return err
		}
		w.removeEmptyParents(name)
	}
	return nil
}

// removeEmptyParents removes the empty ancestor directories of name. It relies on Remove failing for a non-empty directory.
func (w *Writer) removeEmptyParents(name string) {
	if dir := path.Dir(name); dir != "." && w.root.Remove(dir) == nil {
		w.removeEmptyParents(dir)
	}
}
