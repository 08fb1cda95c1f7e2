package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
	"github.com/kubectl-drydock/drydock/lib/internal/textutil"
)

// changeGroup is one change and every entry that has it. The first entry is displayed for the group.
type changeGroup struct {
	entries []*entry
	// differsInNames is set if the entries are equal only after their own names are ignored.
	differsInNames bool
}

// section contains the changes that the same Applications share.
type section struct {
	apps   []*diff.Application
	groups []*changeGroup
}

func (s *section) change() diff.Change { return s.apps[0].Change }

func (s *section) listLabels() (labels []string) {
	for _, app := range s.apps {
		labels = append(labels, app.Label)
	}
	return labels
}

// formatName returns the label of the section's only Application, or the number of its Applications.
func (s *section) formatName() string {
	if len(s.apps) == 1 {
		return s.apps[0].Label
	}
	return textutil.FormatCount(len(s.apps), "Application")
}

// formatContents says what a section changes in its first Application, as in "Deployment ×2, added Service (1 warning)".
func (s *section) formatContents() string {
	var parts, findings []string
	counts := map[fleet.Severity]int{}
	for _, g := range s.groups {
		for _, e := range g.entries {
			if e.app != s.apps[0] {
				continue
			}
			counts[e.severity]++
			if part := e.summarize(); part != "" {
				parts = append(parts, part)
			}
		}
	}
	// New errors have their own list instead of entries.
	counts[fleet.Error] += len(slices.MinFunc(s.apps, func(a, b *diff.Application) int { return len(a.NewErrors) - len(b.NewErrors) }).NewErrors)
	for _, severity := range []fleet.Severity{fleet.Error, fleet.Warning} {
		if counts[severity] > 0 {
			findings = append(findings, textutil.FormatCount(counts[severity], string(severity)))
		}
	}
	if len(parts) == 0 || len(findings) == 0 {
		return countDistinct(parts) + strings.Join(findings, ", ")
	}
	return countDistinct(parts) + " (" + strings.Join(findings, ", ") + ")"
}

// countDistinct joins the distinct words, appending "×N" to each that occurs N > 1 times.
func countDistinct(words []string) string {
	var distinct []string
	counts := map[string]int{}
	for _, word := range words {
		if counts[word]++; counts[word] == 1 {
			distinct = append(distinct, word)
		}
	}
	for i, word := range distinct {
		if counts[word] > 1 {
			distinct[i] = fmt.Sprintf("%s ×%d", word, counts[word])
		}
	}
	return textutil.JoinTruncated(distinct, 6)
}

// describeDuplicates describes the other resources that have the displayed change, or returns "" if there are none.
func (g *changeGroup) describeDuplicates() string {
	const maxNames = 3
	first := g.entries[0]
	seen := map[string]bool{first.title: true}
	var names, kinds []string
	mixed := false
	for _, e := range g.entries {
		if !seen[e.title] {
			kind := terminal.EscapeLine(e.resource.Kind)
			seen[e.title], kinds = true, append(kinds, kind)
			if e.resource.Kind == first.resource.Kind {
				names = append(names, strings.TrimPrefix(e.title, kind+" "))
			} else {
				names, mixed = append(names, e.title), true
			}
		}
	}
	switch {
	case mixed && len(names) > maxNames+1:
		return fmt.Sprintf("%s %d more resources: %s", g.formatSimilarityLabel(), len(names), countDistinct(kinds))
	case len(names) > 0:
		return g.formatSimilarityLabel() + " " + textutil.JoinTruncated(names, maxNames)
	case g.differsInNames:
		return "as in " + first.app.Label + "; the others have their own names"
	}
	return ""
}

// formatSimilarityLabel returns the phrase that precedes the list of the other resources.
func (g *changeGroup) formatSimilarityLabel() string {
	if g.differsInNames {
		return "the same, apart from their own names, in"
	}
	return "the same in"
}

// buildSections groups the changes of apps so that each distinct change is shown once.
func buildSections(apps []*diff.Application) []*section {
	children, order := indexChildren(apps), map[*diff.Application]int{}
	position := map[*entry]int{}
	var groups []*changeGroup
	for i, app := range apps {
		order[app] = i
		for _, e := range listEntries(app, children) {
			position[e] = len(groups)
			groups = append(groups, &changeGroup{entries: []*entry{e}})
		}
	}
	groups = mergeGroups(mergeGroups(groups, false), true)

	var all []*section
	byApps := map[string]*section{}
	for _, g := range groups {
		slices.SortFunc(g.entries, func(a, b *entry) int { return position[a] - position[b] })
		var members []*diff.Application
		var key []byte
		for i, e := range g.entries {
			if i == 0 || e.app != g.entries[i-1].app {
				members, key = append(members, e.app), fmt.Appendf(key, "%d,", order[e.app])
			}
		}
		s := byApps[string(key)]
		if s == nil {
			s = &section{apps: members}
			byApps[string(key)], all = s, append(all, s)
		}
		s.groups = append(s.groups, g)
	}
	// Failures are first, then sections by descending number of Applications, then parents that only declare changed children.
	rank := func(s *section) int {
		switch {
		case s.change() == diff.Failed:
			return 0
		case len(s.groups) == 1 && s.groups[0].entries[0].title == "declares":
			return 2
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b *section) int { return cmp.Or(rank(a)-rank(b), len(b.apps)-len(a.apps)) })
	return all
}

// mergeGroups merges the groups that have the same change. If ignoreNames is set, resource, Application,
// namespace and environment names are ignored.
func mergeGroups(groups []*changeGroup, ignoreNames bool) (merged []*changeGroup) {
	type groupKey struct {
		app                  diff.Change
		kind, tags, contents string
	}
	seen := map[groupKey]*changeGroup{}
	for _, g := range groups {
		e := g.entries[0]
		key := groupKey{e.app.Change, e.title, strings.Join(e.tags, ";"), e.note}
		if r := e.resource; r != nil {
			key.kind, key.contents = r.Group+"/"+r.Kind, e.patch.Gist
			// The same modification to resources of different kinds, such as a label edit, is one change.
			if r.Change == diff.Modified && r != e.app.Spec && !e.isCRD() {
				key.kind = ""
			}
			if ignoreNames {
				for _, name := range []string{r.Name, e.app.Name, r.Namespace, e.app.Environment} {
					key.contents = object.ReplaceWord(key.contents, name)
				}
			}
		}
		if first := seen[key]; first != nil {
			// A difference only in the field path, such as a container's name, does not set differsInNames.
			first.differsInNames = first.differsInNames || ignoreNames && extractChangedLines(first.entries[0]) != extractChangedLines(e)
			first.entries = append(first.entries, g.entries...)
		} else {
			seen[key], merged = g, append(merged, g)
		}
	}
	return merged
}

func extractChangedLines(e *entry) string {
	var lines strings.Builder
	for line := range strings.Lines(e.patch.Gist) {
		if line[0] == '+' || line[0] == '-' {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

// truncateText cuts text to about limit bytes.
func truncateText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
