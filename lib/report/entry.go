package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/diff/hunk"
	"github.com/kubectl-drydock/drydock/lib/diff/outcome"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// entry is one item of an Application's report: a changed resource or a note. Its strings are already escaped.
type entry struct {
	app *diff.Application
	// resource is nil for a note.
	resource *diff.Resource
	// title is the resource's name, or the type of the note.
	title string
	// tags qualify a resource, as in "added" or "hook: PreSync".
	tags  []string
	patch hunk.Patch
	// note may have several lines.
	note string
	// severity is set if the note is a finding.
	severity fleet.Severity
}

func (e *entry) isCRD() bool { return e.resource != nil && ignore.IsCRD(e.resource.Resource) }

// formatCaption returns the tags and the size of the change, to follow the title.
func (e *entry) formatCaption() string {
	parts := e.tags
	if e.patch.Text != "" {
		parts = append(slices.Clip(parts), fmt.Sprintf("+%d -%d", e.patch.Added, e.patch.Removed))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

// summarize returns the entry's text in a section summary. It is empty for a finding, and for a note that the summary omits.
func (e *entry) summarize() string {
	switch r := e.resource; {
	case e.severity != "":
	case r != nil && r == e.app.Spec && r.Change != diff.Modified:
	case r != nil && r == e.app.Spec:
		return "its spec"
	case r != nil && r.Change != diff.Modified && e.app.Change == diff.Modified && r.MovedFrom+r.MovedTo == "":
		return string(r.Change) + " " + terminal.EscapeLine(r.Kind)
	case r != nil:
		return terminal.EscapeLine(r.Kind)
	case e.title == "renamed" || e.title == "cluster" || e.title == "error":
		first, _, _ := strings.Cut(e.note, "\n")
		return strings.TrimPrefix(e.title+" ", "error ") + truncateText(first, 100)
	case e.title == "declares":
		return "the Applications that it declares"
	}
	return ""
}

// childIndex indexes the Applications whose Application resource changed, by environment and resource identity.
type childIndex map[childKey][]*diff.Application

type childKey struct {
	environment string
	id          fleet.Resource
}

func indexChildren(apps []*diff.Application) childIndex {
	found := childIndex{}
	for _, app := range apps {
		if key := (childKey{app.Environment, app.ID()}); app.Spec != nil {
			found[key] = append(found[key], app)
		}
	}
	return found
}

// isShownUnderChild reports whether r, a resource of parent, is a child Application whose own section shows the same change.
func (c childIndex) isShownUnderChild(parent *diff.Application, r *diff.Resource) bool {
	id := r.Resource
	// A child without a namespace inherits its parent's.
	id.Namespace = cmp.Or(id.Namespace, parent.Namespace)
	for _, app := range c[childKey{parent.Environment, id}] {
		own := app.Origin.Parent == fleet.Name{Namespace: parent.Namespace, Name: parent.Name}
		if app.Spec.Change == r.Change && (own || app.Spec.Patch.Gist == r.Patch.Gist) {
			return true
		}
	}
	return false
}

// listEntries returns the notes and changed resources of app.
func listEntries(app *diff.Application, children childIndex) (all []*entry) {
	addNote := func(title, text string) {
		all = append(all, &entry{app: app, title: title, note: terminal.EscapeText(strings.TrimSpace(text))})
	}
	switch {
	case app.Change == diff.Failed || app.Change == diff.Unknown:
		addNote("error", app.Error)
	case app.Change == diff.Fixed:
		addNote("note", "It has no old side to compare with, so all that it deploys is shown as added, and what it removes is unknown. Before: "+app.Error)
	case app.RenamedFrom != "":
		addNote("renamed", "from "+app.RenamedFrom)
	case app.RenamedTo != "":
		addNote("renamed", "to "+app.RenamedTo)
	}
	if app.Server != nil {
		addNote("cluster", fmt.Sprintf("%s moves from %s to %s", app.Destination.Name, app.Server.Old, app.Server.New))
	}
	if len(app.Reasons) > 0 {
		addNote("compared because", strings.Join(app.Reasons, "\n"))
	}
	for _, d := range app.Diagnostics {
		if slices.Contains(app.NewErrors, d) {
			continue
		}
		addNote(string(d.Severity), describeFinding(d))
		all[len(all)-1].severity = d.Severity
	}
	if app.Spec != nil && !app.Spec.Superseded {
		all = append(all, newResourceEntry(app, app.Spec))
	}
	var declared []string
	for _, r := range app.Resources {
		switch {
		case children.isShownUnderChild(app, r):
			declared = append(declared, r.Name)
		case !r.Superseded || app.RenamedTo == "":
			all = append(all, newResourceEntry(app, r))
		}
	}
	if len(declared) > 0 {
		addNote("declares", textutil.JoinTruncated(declared, 8)+"; the change to each is shown under its own name")
	}
	if len(all) == 0 {
		addNote("note", "The stream contains no manifests for this Application.")
	}
	return all
}

func newResourceEntry(app *diff.Application, r *diff.Resource) *entry {
	e := &entry{app: app, resource: r, title: object.SanitizeLine(r.String()), patch: r.Patch}
	tag := func(text string) { e.tags = append(e.tags, object.SanitizeLine(text)) }
	switch {
	case r.MovedFrom != "":
		tag("moved from " + r.MovedFrom)
	case r.MovedTo != "":
		tag("moved to " + r.MovedTo)
		e.patch = hunk.Patch{}
	case r.Predecessor != nil:
		tag("replaces " + r.Predecessor.Name)
	case r.RenamedFrom != "":
		tag("renamed from " + r.RenamedFrom)
	case r.Change != diff.Modified:
		tag(string(r.Change))
	}
	if r.Outcome == outcome.Recreated && r.Hook == "" {
		tag("recreated")
	}
	if r.Hook != "" {
		tag("hook: " + r.Hook)
	}
	if len(r.Keys) > 0 && r.Change == diff.Modified {
		tag("keys: " + strings.Join(r.Keys, ", "))
	}
	return e
}

func describeFinding(d fleet.Diagnostic) string {
	return formatLocation(d.File, d.Line) + d.Message + " [" + string(d.Code) + "]"
}

// formatLocation returns "file:line: ", "file: " if line is 0, or "" if file is empty.
func formatLocation(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line == 0:
		return file + ": "
	}
	return fmt.Sprintf("%s:%d: ", file, line)
}
