package coverage

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// failure is an Application, an ApplicationSet or a root that did not render or expand.
type failure struct {
	// subject is its kind and name, and remedy the flag or action that resolves it.
	subject, remedy string
	// paths cover the files that it may read without having listed them.
	paths sourcePaths
	// foreignPaths are those of its unavailable Git sources, any of which may be this repository under another URL.
	foreignPaths sourcePaths
	// isUnexpanded is set if it reads or names this repository, so that Applications that read any file may be missing.
	isUnexpanded bool
}

// describeFailures names the first few failures, and what resolves the first.
func describeFailures(failures []*failure, relation string) string {
	var subjects []string
	for _, f := range failures {
		if !slices.Contains(subjects, f.subject) {
			subjects = append(subjects, f.subject)
		}
	}
	text := fmt.Sprintf("%s failed and %s: %s", subjects[0], relation, failures[0].remedy)
	if len(subjects) > 1 {
		text += "; likewise " + textutil.JoinTruncated(subjects[1:], 3)
	}
	return text
}

// suggestRemedy names what resolves a failure. It does not quote message, which may contain a secret.
func suggestRemedy(message string, isExternal bool) string {
	if !isExternal {
		return "fix the error that `kubectl drydock-render` reports for it"
	}
	for _, flag := range []string{
		"--appset-provider-fixture", "--enable-plugins", "--plugin-policy-ref", "--follow-revision", "--allow-url",
		"--render-timeout", "--memory-limit", "--max-applications", "--max-depth",
	} {
		if strings.Contains(message, flag) {
			return "pass " + flag
		}
	}
	if strings.Contains(message, "plugin") {
		return "allow its plugin in the plugin policy"
	}
	return "make its sources available (run without --offline, or pass --credentials or --repo-map)"
}

func hasFailures(ctx context.Context, side DiscoveredTree) bool {
	return slices.ContainsFunc(side.Fleets, func(f *evaluate.Fleet) bool { return len(f.FailedSets)+len(f.FailedRoots) > 0 }) ||
		slices.ContainsFunc(side.listMembers(), func(m member) bool { return m.fleet.GetFailure(ctx, m.Application).Err != nil })
}

// addFailure registers f as a reader of reads and of definition, which may be "".
func (s *sideScanner) addFailure(f *failure, reads []input.Read, definition string) {
	s.failures = append(s.failures, f)
	for _, read := range reads {
		if !read.Auxiliary || !isProse(read.Name) {
			s.usages[read.Name].failures = append(s.usages[read.Name].failures, f)
		}
	}
	if u := s.usages[definition]; u != nil {
		u.failures = append(u.failures, f)
	}
}

// addFailedMember registers m if it fails in a way that leaves its effect unknown, and reports whether it did.
func (s *sideScanner) addFailedMember(ctx context.Context, m member, reads []input.Read) bool {
	output := m.fleet.GetFailure(ctx, m.Application)
	if output.Err == nil || !m.fleet.IsSelected() {
		return false
	}
	counterparts := s.findCounterparts(m)
	isFixed := !slices.ContainsFunc(counterparts, func(other member) bool { return other.fleet.GetFailure(ctx, other.Application).Err != nil })
	mayHide := s.Selection.MayMiss(m.fleet)
	if !s.isHead && !output.External && isFixed || !mayHide && (m.Entry != nil || !s.Selection.Matches(m.Application)) {
		return false
	}
	f := &failure{subject: "Application " + m.String(), remedy: suggestRemedy(output.Err.Error(), output.External)}
	spec, _ := json.Marshal(m.GetSources()) // The sources were decoded from JSON.
	if m.Entry != nil {
		f.subject = "root " + m.String()
	}
	paths, namesRepository := findSourcePaths(s.side.Tree, spec, m.Entry != nil)
	if f.isUnexpanded = mayHide && namesRepository; m.Err != nil || m.GetUntrackedInputsReason() != "" {
		f.paths = paths
	}
	if output.External {
		f.foreignPaths = slices.DeleteFunc(collectPaths(spec, func(url, _ string) bool { return !s.side.Tree.IsSelf(url) }), func(pattern *regexp.Regexp) bool {
			return pattern.MatchString("") // Every repository has a root.
		})
	}
	definition := m.Origin.File
	if slices.ContainsFunc(counterparts, func(other member) bool { return slices.Equal(other.JSON, m.JSON) }) {
		definition = ""
	}
	for _, read := range reads {
		s.usages[read.Name].addApplication(m.Application)
	}
	s.addFailure(f, reads, definition)
	return true
}

func (s *sideScanner) addFailedSets(f *evaluate.Fleet) {
	if !f.IsSelected() || !s.Selection.MayMiss(f) {
		return
	}
	for _, set := range f.FailedSets {
		record := set.Record
		isFixed := !slices.ContainsFunc(s.other.Fleets, func(other *evaluate.Fleet) bool {
			return slices.ContainsFunc(other.FailedSets, func(o *discover.FailedSet) bool { return o.Record.Name == record.Name })
		})
		if !s.isHead && !record.External && isFixed {
			continue
		}
		failed := &failure{
			subject: "ApplicationSet " + fleet.Name{Namespace: record.Namespace, Name: record.Name}.String(),
			remedy:  suggestRemedy(record.Error, record.External),
		}
		failed.paths, failed.isUnexpanded = findSourcePaths(s.side.Tree, set.JSON, false)
		definition := record.Origin.File
		if discover.ContainsObject(evaluate.Unwrap(s.other.Fleets), set.JSON) {
			definition = ""
		}
		s.addFailure(failed, s.changedReads.Select(set.Inputs), definition)
	}
}

// addFailedRoots registers the files that do not parse. Failed entries are members.
func (s *sideScanner) addFailedRoots(f *evaluate.Fleet) {
	for _, root := range f.FailedRoots {
		if slices.ContainsFunc(f.RenderedEntries, func(entry *discover.Application) bool { return entry.Entry.Path == root.Path }) {
			continue
		}
		isFixed := !slices.ContainsFunc(s.other.Fleets, func(other *evaluate.Fleet) bool {
			return slices.ContainsFunc(other.FailedRoots, func(o *fleet.Root) bool { return o.Path == root.Path })
		})
		if f.IsSelected() && s.Selection.MayMiss(f) && (s.isHead || !isFixed) {
			s.addFailure(&failure{subject: "root " + root.Path, remedy: "repair the file, or skip it with --exclude", isUnexpanded: true}, nil, root.Path)
		} else if u := s.usages[root.Path]; u != nil {
			u.declares = true
		}
	}
}
