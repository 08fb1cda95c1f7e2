package coverage

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/source"
)

// sourcePaths are the paths of this repository that sources and Git generators name.
type sourcePaths []*regexp.Regexp

// covers reports whether name is one of the paths, or is below one.
func (p sourcePaths) covers(name string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}

var (
	// wildcard matches what can stand for any text in a path: a template action, a variable or a glob.
	wildcard = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{.*?\}\}|\$\{?[A-Z_]+\}?|\*\*/|\*+|\?|\[.*?\]`) })
	// gitPathParameter matches the parameter in which a Git generator passes a directory.
	gitPathParameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{-?\s*(\.path\.path|path)\s*-?\}\}`) })
	urlToken         = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w+.@~-]+:[\w+.@~:/%-]+`) })
)

func compilePath(pattern string) *regexp.Regexp {
	if pattern = strings.TrimPrefix(path.Clean(pattern), "/"); pattern == "." || pattern == "" {
		return regexp.MustCompile("")
	}
	literals := wildcard().Split(pattern, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(strings.ToValidUTF8(literal, "?"))
	}
	return regexp.MustCompile("^" + strings.Join(literals, ".*") + "(/|$)")
}

// pathCollector gathers the paths in the content of a resource.
type pathCollector struct {
	// selects reports whether a source with this URL and revision counts.
	selects func(url, revision string) bool
	// sources are source paths and value files, and directories what Git generators match.
	sources, directories []string
	// refFiles are the files that are named through a $ref, and hasRef is set if a selected source has one.
	refFiles []string
	hasRef   bool
}

// findSourcePaths returns the paths that a resource or a list of sources names in
// side, and whether it names this repository at all. With isEntry, a source without a repoURL reads side.
func findSourcePaths(side *source.Version, resourceJSON []byte, isEntry bool) (paths sourcePaths, namesRepository bool) {
	namesRepository = slices.ContainsFunc(urlToken().FindAllString(string(resourceJSON), -1), side.IsSelf)
	paths = collectPaths(resourceJSON, func(url, revision string) bool {
		isSelf := isEntry && url == "" || strings.Contains(url, "{{") || side.IsSelf(url)
		namesRepository = namesRepository || isSelf
		return isSelf && (url == "" || strings.Contains(revision, "{{") || side.FollowsRevision(revision))
	})
	return paths, namesRepository
}

func collectPaths(resourceJSON []byte, selects func(url, revision string) bool) sourcePaths {
	var content any
	_ = json.Unmarshal(resourceJSON, &content) // It was encoded by this program.
	c := pathCollector{selects: selects}
	c.visit(content)
	patterns := slices.Clone(c.directories)
	if c.hasRef {
		c.sources = append(c.sources, c.refFiles...)
	}
	for _, pattern := range c.sources {
		if len(c.directories) == 0 || !gitPathParameter().MatchString(pattern) {
			patterns = append(patterns, pattern)
			continue
		}
		for _, dir := range c.directories {
			patterns = append(patterns, gitPathParameter().ReplaceAllLiteralString(pattern, dir))
		}
	}
	paths := make(sourcePaths, len(patterns))
	for i, pattern := range patterns {
		paths[i] = compilePath(pattern)
	}
	return paths
}

func (c *pathCollector) visit(value any) {
	children, _ := value.([]any)
	if fields, isMap := value.(map[string]any); isMap {
		if _, isSource := fields["repoURL"]; isSource {
			c.addSource(fields)
		}
		children = slices.Collect(maps.Values(fields))
	}
	for _, child := range children {
		c.visit(child)
	}
}

// addSource takes the fields of an Application source or of a Git generator.
func (c *pathCollector) addSource(fields map[string]any) {
	dir := getString(fields, "path")
	isSelected := getString(fields, "chart") == "" && c.selects(getString(fields, "repoURL"), getString(fields, "targetRevision")+getString(fields, "revision"))
	helm, _ := fields["helm"].(map[string]any)
	for _, file := range slices.Concat(listPaths(helm["valueFiles"]), listPaths(helm["fileParameters"])) {
		switch ref, rest, _ := strings.Cut(file, "/"); {
		case strings.HasPrefix(ref, "$"):
			c.refFiles = append(c.refFiles, rest)
		case isSelected && ref == "":
			c.sources = append(c.sources, rest)
		case isSelected:
			c.sources = append(c.sources, path.Join(dir, file))
		}
	}
	if !isSelected {
		return
	}
	c.hasRef = c.hasRef || getString(fields, "ref") != ""
	if dir != "" {
		c.sources = append(c.sources, dir)
	}
	c.directories = append(c.directories, listPaths(fields["directories"])...)
	for _, file := range listPaths(fields["files"]) {
		c.directories = append(c.directories, path.Dir(file))
	}
}

func getString(fields map[string]any, key string) string {
	text, _ := fields[key].(string)
	return text
}

// listPaths returns the strings of a list, or the "path" of each of its maps that is not an exclusion.
func listPaths(value any) []string {
	var paths []string
	items, _ := value.([]any)
	for _, item := range items {
		text, _ := item.(string)
		if fields, isMap := item.(map[string]any); isMap && fields["exclude"] != true {
			text = getString(fields, "path")
		}
		if text != "" {
			paths = append(paths, text)
		}
	}
	return paths
}

// describePinnedReader names an Application that would read the file, but at a revision that does not follow the change, or returns "".
func describePinnedReader(side DiscoveredTree, name string) string {
	for _, m := range side.listMembers() {
		sources := m.GetSources()
		for _, pinned := range sources {
			if !side.Tree.IsSelf(pinned.RepoURL) || side.Tree.FollowsRevision(pinned.TargetRevision) {
				continue
			}
			spec, _ := json.Marshal(sources) // The sources were decoded from JSON.
			if collectPaths(spec, func(url, revision string) bool { return url == pinned.RepoURL && revision == pinned.TargetRevision }).covers(name) {
				return fmt.Sprintf("%s is pinned to %s; to preview the change there: --follow-revision %[2]s", m, pinned.TargetRevision)
			}
		}
	}
	return ""
}
