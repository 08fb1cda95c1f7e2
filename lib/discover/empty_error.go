package discover

import (
	"fmt"
	"slices"
	"strings"
)

// DescribeEmptyResult describes a repository in which fleets have no Application, and suggests flags.
func (s *Repository) DescribeEmptyResult(fleets []*Fleet) string {
	var lines []string
	for _, f := range fleets {
		for _, root := range f.FailedRoots {
			lines = append(lines, fmt.Sprintf("%s does not render: %s", root.Path, root.Error))
		}
		for _, finding := range f.Diagnostics {
			lines = append(lines, finding.Message)
		}
	}
	for _, finding := range s.SkipNotes {
		lines = append(lines, finding.Message)
	}
	if x, err := s.scanAll(); err == nil && s.usesInference() {
		lines = append(lines, fmt.Sprintf("the scan saw %d charts and %d kustomizations", len(x.charts), len(x.kustomizations)))
		for _, dir := range x.samples {
			if inside, err := s.scan(dir); err == nil && slices.ContainsFunc(inside.objects, func(o *Object) bool { return IsApplicationOrSet(o.Manifest) }) {
				lines = append(lines, fmt.Sprintf("%s has Applications, but looks like test data or examples; to use it: --entry %s", dir, strings.TrimPrefix(dir, s.Tree.Dir+"/")))
			}
		}
	}
	lines = append(lines,
		"name a file, directory, chart or kustomization with --entry PATH, or accept an empty fleet with --allow-empty",
		"a root that needs values or variables goes in .drydock.yaml:",
		"  environments: {production: {entries: [{path: charts/apps, helm: {valueFiles: [production.yaml]}}]}}")
	return "\n" + strings.Join(lines, "\n")
}
