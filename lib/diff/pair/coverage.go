package pair

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// addCoverage stores record. Shards see different failures, so an unknown status overrides any other for the same file.
func (w *walker) addCoverage(record *fleet.Coverage) {
	previous, found := w.coverage[record.File]
	if !found || record.Status == fleet.CoverageUnknown && previous.Status != fleet.CoverageUnknown {
		w.coverage[record.File] = *record
	}
}

// addUnknowns sets o.Coverage, and adds a Problem for each file or baseline failure that may hide a change.
func (w *walker) addUnknowns(o *Overview, renamed environmentRename) {
	o.Unreached = slices.DeleteFunc(o.Unreached, func(u fleet.Unreached) bool { return w.coverage[u.File].Status == fleet.CoverageUnknown })
	o.Coverage = slices.SortedFunc(maps.Values(w.coverage), func(a, b fleet.Coverage) int { return cmp.Compare(a.File, b.File) })
	for _, file := range o.Coverage {
		if file.Status == fleet.CoverageUnknown {
			o.Problems = append(o.Problems, Problem{Kind: KindFile, Name: file.File, File: file.File, Error: file.Reason, State: Unknown})
		}
	}
	for _, d := range w.old.listDeclarers() {
		f := w.old.failures[d]
		if _, stillFails := w.new.failures[declarer{renamed.toNewName(d.environment), d.kind, d.name}]; f.external && !stillFails {
			o.Problems = append(o.Problems, Problem{d.environment, d.kind, d.name, f.file, f.line, DescribeUnknownBaseline(f.message), Unknown})
		}
	}
	if len(o.Old) > 0 && len(o.New) > 0 {
		if before, after := o.Old[0].UnknownInputs, o.New[0].UnknownInputs; before != "" && after != "" && before != after {
			o.Problems = append(o.Problems, Problem{Kind: "Streams", Name: "old and new", State: Unknown,
				Error: "files changed that a failed Application, ApplicationSet or root may read: resolve those failures, or diff with --ref-orig or --path-orig to list the files"})
		}
	}
}

// DescribeUnknownBaseline returns the error text for an old side that failed with message for a reason outside the repository.
func DescribeUnknownBaseline(message string) string {
	return "its old side could not be rendered, so what the change removes is unknown: " + message
}
