package discover

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// discoverCommitted discovers from the committed roots: as one fleet, unless
// several of them render the same Application names.
func (n *inference) discoverCommitted(ctx context.Context) []*Fleet {
	env := n.newCommittedEnvironment("", func(*Object) bool { return true })
	env.invalidFiles = n.invalidFiles
	if len(env.invalidFiles) == 0 && !slices.ContainsFunc(env.objects, func(o *Object) bool { return IsApplicationOrSet(o.Manifest) }) {
		n.notes = append(n.notes, env.findings...)
		return nil
	}
	combined := n.discoverToFixedPoint(ctx, env)
	nameOf := nameConflictingRoots(combined.findConflictingRoots())
	if len(nameOf) == 0 {
		env.Roots = combined.listCommittedRoots(n.scanned)
		return []*Fleet{combined}
	}

	names := slices.Compact(slices.Sorted(maps.Values(nameOf)))
	for _, o := range env.objects {
		if _, named := nameOf[o]; !named && combined.deduplicator.renderedBy[o] == nil {
			nameOf[o] = findEnvironmentName(o, names)
		}
	}
	isUnassigned := func(o *Object) bool { name, isAssigned := nameOf[o]; return isAssigned && name == "" }
	if len(env.invalidFiles) > 0 || slices.ContainsFunc(env.objects, func(o *Object) bool { return isUnassigned(o) && IsApplicationOrSet(o.Manifest) }) {
		names = append(names, "")
	}
	return parallel.Map(names, func(name string) *Fleet {
		part := n.newCommittedEnvironment(name, func(o *Object) bool {
			own, isAssigned := nameOf[o]
			return isAssigned && own == name || isUnassigned(o) && isSharedObject(o)
		})
		if name == "" {
			part.Name, part.invalidFiles, part.findings = DefaultEnvironment, env.invalidFiles, env.findings
		}
		f := n.discoverToFixedPoint(ctx, part)
		part.Roots = f.listCommittedRoots(n.scanned)
		return f
	})
}

// listCommittedRoots returns the files that discovery started from and that no parent renders. A directory with no other objects
// replaces its files, so that a file added later is found too.
func (f *Fleet) listCommittedRoots(x *scanResult) []config.Entry {
	var files []string
	for _, o := range f.objects {
		if parent := f.deduplicator.renderedBy[o]; parent == nil || findRootObject(parent) == o {
			files = append(files, o.File)
		}
	}
	for _, root := range f.invalidFiles {
		files = append(files, root.Path)
	}
	mixed := x.findMixedDirectories(files)
	for i, file := range files {
		if !mixed[path.Dir(file)] {
			files[i] = path.Dir(file)
		}
	}
	slices.Sort(files)
	var roots []config.Entry
	for _, file := range slices.Compact(files) {
		roots = append(roots, config.Entry{Path: file})
	}
	return roots
}

// findMixedDirectories returns the directories that, as entries, would yield more than files.
func (x *scanResult) findMixedDirectories(files []string) map[string]bool {
	listed := map[string]bool{}
	for _, file := range files {
		listed[file] = true
	}
	directories := map[string]bool{}
	add := func(name string) {
		for ; !listed[name] && !directories[name]; name = path.Dir(name) {
			directories[name] = true
		}
	}
	for _, dir := range slices.Concat(x.charts, x.kustomizations, x.samples) {
		add(dir)
	}
	for _, o := range x.objects {
		add(o.File)
	}
	for _, root := range x.invalidFiles {
		add(root.Path)
	}
	return directories
}

// findRootObject returns the committed object that an Application descends from.
func findRootObject(app *Application) *Object {
	for app.Parent != nil {
		app = app.Parent
	}
	return app.Declaration.asCommitted()
}

// findConflictingRoots returns the groups of committed roots that render the same Application name, or are ApplicationSets with the
// same name.
func (f *Fleet) findConflictingRoots() [][]*Object {
	position := map[*Object]int{}
	for i, o := range f.objects {
		position[o] = i
	}
	inOrder := func(a, b *Object) int { return position[a] - position[b] }
	var groups [][]*Object
	add := func(group []*Object) {
		slices.SortFunc(group, inOrder)
		if group = slices.Compact(group); len(group) > 1 {
			groups = append(groups, group)
		}
	}
	for _, parents := range f.deduplicator.parents {
		var group []*Object
		for _, parent := range parents {
			group = append(group, findRootObject(parent))
		}
		add(group)
	}
	for id, duplicates := range f.deduplicator.committed {
		if id.kind == kindApplicationSet {
			add(slices.DeleteFunc(slices.Clone(duplicates), func(o *Object) bool { return f.deduplicator.renderedBy[o] != nil }))
		}
	}
	// The largest group comes first, since it yields the most specific names.
	slices.SortFunc(groups, func(a, b []*Object) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return slices.CompareFunc(a, b, inOrder)
	})
	return groups
}

// nameConflictingRoots names each root by the words that are unique within its group: those of its path, else of its name, else its
// line number.
func nameConflictingRoots(groups [][]*Object) map[*Object]string {
	nameOf := map[*Object]string{}
	for _, group := range groups {
		for _, describe := range []func(*Object) string{
			getFileStem,
			func(o *Object) string { return o.Name },
			func(o *Object) string { return getFileStem(o) + " " + o.Name + " " + strconv.Itoa(o.Line) },
		} {
			names := findDistinctWords(group, describe)
			if slices.Contains(names, "") || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
				continue
			}
			for i, o := range group {
				if _, named := nameOf[o]; !named {
					nameOf[o] = names[i]
				}
			}
			break
		}
	}
	return nameOf
}

// findDistinctWords returns, for each object of group, the words of its description that at least one other description does not
// contain.
func findDistinctWords(group []*Object, describe func(*Object) string) []string {
	names := make([]string, len(group))
	for i, o := range group {
		var own []string
		for _, word := range splitWords(describe(o)) {
			isMissingWord := func(other *Object) bool { return !slices.Contains(splitWords(describe(other)), word) }
			if !slices.Contains(own, word) && slices.ContainsFunc(group, isMissingWord) {
				own = append(own, word)
			}
		}
		names[i] = strings.Join(own, "-")
	}
	return names
}

func getFileStem(o *Object) string {
	return strings.TrimSuffix(o.File, path.Ext(o.File))
}

// findEnvironmentName returns the longest environment name in an object's path or name, if there is one.
func findEnvironmentName(o *Object, names []string) (best string) {
	description := "-" + strings.Join(splitWords(getFileStem(o)+" "+o.Name), "-") + "-"
	for _, name := range names {
		if len(name) > len(best) && strings.Contains(description, "-"+name+"-") {
			best = name
		}
	}
	return best
}
