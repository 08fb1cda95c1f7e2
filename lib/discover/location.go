package discover

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// LocateApplication returns the file and line for a finding about an Application or an entry.
func (f *Fleet) LocateApplication(app *Application) fleet.Place {
	if app.Entry == nil {
		return f.LocateObject(app.Declaration)
	}
	for name := range f.listLocalInputs(app) {
		if path.Dir(name) == app.Entry.Path && isSourceMarker(path.Base(name)) {
			return fleet.Place{File: name}
		}
	}
	return fleet.Place{File: app.Entry.Path}
}

// LocateObject returns the file and line of o. For a rendered object, that is the manifest or template that declares it literally, or
// else the location of its parent.
func (f *Fleet) LocateObject(o *Object) fleet.Place {
	if o.Parent == nil {
		return fleet.Place{File: o.File, Line: o.Line}
	}
	o.Parent.declarationsOnce.Do(func() { o.Parent.declarations = f.findDeclarations(o.Parent) })
	var likely []fleet.Place
	for _, d := range o.Parent.declarations {
		switch {
		case d.kind != o.Kind:
		case d.name == o.Name:
			return d.Place
		case strings.Contains(o.Name, d.name): // The name is templated, or gets a prefix or a suffix.
			likely = append(likely, d.Place)
		}
	}
	if len(likely) == 1 {
		return likely[0]
	}
	return f.LocateApplication(o.Parent)
}

// declaration is where a manifest or a template starts an object. Name is empty unless it is literal.
type declaration struct {
	fleet.Place
	kind, name string
}

func (f *Fleet) findDeclarations(parent *Application) (all []declaration) {
	for name := range f.listLocalInputs(parent) {
		content, _ := f.Repository.Tree.Snapshot.ReadFile(name) // The render reports what cannot be read.
		text := manifest.DecodeText(content)
		offsets := slices.AppendSeq(slices.Collect(findOccurrences(text, argoAPIVersion)), findOccurrences(text, fleet.WardnGroup))
		slices.Sort(offsets)
		line, counted := 1, 0
		for _, at := range offsets {
			line, counted = line+bytes.Count(text[counted:at], []byte("\n")), at
			if kind := findAdjacentKind(text, at); kind != "" {
				all = append(all, declaration{fleet.Place{File: name, Line: line}, kind, findNameAfter(text, at)})
			}
		}
	}
	return all
}

// findNameAfter returns the value of the first name field after an offset, if that is literal.
func findNameAfter(text []byte, at int) string {
	next := bytes.Index(text[at:], []byte(" name:"))
	if next < 0 {
		return ""
	}
	return parseFieldAt(text, at+next).value
}

// listLocalInputs yields, once each, the files of the side whose content an Application reads.
func (f *Fleet) listLocalInputs(app *Application) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		for read := range input.IterateReads(app.Inputs) {
			if read.From != f.Repository.Tree.Snapshot || read.Kind != tree.File || read.Digest == (tree.Digest{}) || seen[read.Name] {
				continue
			}
			if seen[read.Name] = true; !yield(read.Name) {
				return
			}
		}
	}
}
