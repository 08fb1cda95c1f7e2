package discover

import (
	"context"
	"encoding/json/v2"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// ListReferences returns the repositories that the roots name, from which the URL of a fork or an export is inferred. It stops at the
// first that is this repository.
func (s *Repository) ListReferences(ctx context.Context) ([]source.Reference, error) {
	environments, err := s.listPossibleRoots()
	if err != nil {
		return nil, err
	}
	var all []source.Reference
	foundSelf := func(objects []*Object) bool {
		return slices.ContainsFunc(objects, func(o *Object) bool {
			own := listReferences(o)
			all = append(all, own...)
			return slices.ContainsFunc(own, func(r source.Reference) bool { return s.Tree.IsSelf(r.URL) })
		})
	}
	if slices.ContainsFunc(environments, func(env *Environment) bool { return foundSelf(env.objects) }) {
		return all, nil
	}
	for _, env := range environments {
		current, _ := s.resolveSettings(env, &Fleet{Objects: env.objects})
		f := s.newFleet(env, current)
		for _, entry := range env.entries {
			if foundSelf(newRenderedObjects(nil, f.visitApplication(ctx, f.newEntryApplication(entry), nil).Objects)) {
				return all, nil
			}
		}
	}
	return all, nil
}

// listPossibleRoots returns environments with every root that the repository may have, without expanding any.
func (s *Repository) listPossibleRoots() ([]*Environment, error) {
	if !s.usesInference() {
		return s.buildNamedEnvironments()
	}
	n, err := s.newInference()
	if err != nil {
		return nil, err
	}
	likely, others := s.listCandidates(n.scanned)
	env := n.newCandidateEnvironment("", func(*Object) bool { return true }, likely...)
	if len(likely) == 0 && !slices.ContainsFunc(env.objects, func(o *Object) bool { return IsApplicationOrSet(o.Manifest) }) {
		env = n.newCandidateEnvironment("", isSharedObject, others...)
	}
	return []*Environment{env}, nil
}

func listReferences(o *Object) []source.Reference {
	if wardn.IsApp(o.Manifest) {
		app, err := wardn.ParseApp(o.Manifest, fleet.Name{})
		if err != nil {
			return nil
		}
		from := app.Source
		return []source.Reference{{URL: from.RepoURL, Revision: from.TargetRevision, Paths: []string{path.Clean(from.Path)}}}
	}
	var content map[string]any
	if !IsApplicationOrSet(o.Manifest) || json.Unmarshal(o.JSON, &content) != nil {
		return nil
	}
	return collectReferences(content["spec"], listRefFiles(o.JSON))
}

var (
	refFilePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"\$([\w-]+)/([^"]+)"`) })
	templateAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{.*?\}\}`) })
)

// listRefFiles returns the paths that an object reads through each $ref.
func listRefFiles(object []byte) map[string][]string {
	files := map[string][]string{}
	for _, match := range refFilePattern().FindAllSubmatch(object, -1) {
		files[string(match[1])] = append(files[string(match[1])], string(match[2]))
	}
	return files
}

// collectReferences finds the sources and Git generators at any depth of a spec.
func collectReferences(value any, refFiles map[string][]string) []source.Reference {
	var all []source.Reference
	children, _ := value.([]any)
	if fields, ok := value.(map[string]any); ok {
		if reference, ok := parseReference(fields, refFiles); ok {
			return []source.Reference{reference}
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			children = append(children, fields[key])
		}
	}
	for _, child := range children {
		all = append(all, collectReferences(child, refFiles)...)
	}
	return all
}

func parseReference(fields map[string]any, refFiles map[string][]string) (source.Reference, bool) {
	text := func(in any, key string) string {
		fields, _ := in.(map[string]any)
		value, _ := fields[key].(string)
		return value
	}
	reference := source.Reference{URL: text(fields, "repoURL"), Revision: text(fields, "targetRevision") + text(fields, "revision")}
	paths := slices.Concat([]string{text(fields, "path")}, refFiles[text(fields, "ref")])
	for _, key := range []string{"directories", "files"} {
		items, _ := fields[key].([]any)
		for _, item := range items {
			paths = append(paths, text(item, "path"))
		}
	}
	for _, name := range paths {
		// A path that is only a template action does not identify a repository.
		if pattern := templateAction().ReplaceAllString(name, "*"); pattern != "" && (pattern == name || strings.Trim(pattern, "*/") != "") {
			reference.Paths = append(reference.Paths, pattern)
		}
	}
	return reference, reference.URL != "" && !strings.Contains(reference.URL, "{{") && text(fields, "chart") == ""
}
