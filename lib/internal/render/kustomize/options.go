package kustomize

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// planEdits turns the source's options into edits, and lists the files that they add.
func (p *planner) planEdits(root mountedDir) {
	options := p.source.Spec.Kustomize
	if options == nil {
		return
	}
	p.checkVersion(root)
	var env v1alpha1.Env
	if p.source.Env != nil {
		env = *p.source.Env
	}
	edits, err := buildEditCommands(options, env)
	p.recordError(root, err)
	p.job.Edits.Commands = edits

	if len(options.Patches) > 0 {
		patches, err := json.Marshal(options.Patches)
		p.recordError(root, err)
		p.job.Edits.Patches, p.job.HasPatches = string(patches), true
	}
	for _, patch := range options.Patches {
		p.newPlanningVisitor(root).visitFile(patch.Path)
	}

	for _, pattern := range options.Components {
		if options.IgnoreMissingComponents && !hasKustomization(p.source.View, path.Join(root.dir, pattern)) {
			continue
		}
		matches := expandComponentGlob(p.source.View, root.dir, pattern)
		p.newPlanningVisitor(root).visitAll(matches, roleResource)
		p.job.Edits.Components = append(p.job.Edits.Components, matches...)
	}
}

// buildEditCommands returns the edits that come before patches, in Argo CD's order.
func buildEditCommands(o *v1alpha1.ApplicationSourceKustomize, env v1alpha1.Env) ([]Command, error) {
	var all []Command
	add := func(verb, noun string, flags, args []string) {
		if len(args) > 0 {
			all = append(all, Command{verb, noun, flags, args})
		}
	}
	set := func(noun, value string) {
		if value != "" {
			add("set", noun, []string{"--"}, []string{value})
		}
	}
	var images, replicas []string
	for _, image := range o.Images {
		images = append(images, env.Envsubst(string(image)))
	}
	for _, replica := range o.Replicas {
		count, err := replica.GetIntCount()
		if err != nil {
			return nil, fmt.Errorf("kustomize.replicas of %s: %w", replica.Name, err)
		}
		replicas = append(replicas, fmt.Sprintf("%s=%d", replica.Name, count))
	}
	pairs := func(values map[string]string, substitute bool) (args []string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			value := values[key]
			if substitute {
				value = env.Envsubst(value)
			}
			args = append(args, key+":"+value)
		}
		return args
	}
	flag := func(name string, on bool) string { return fmt.Sprintf("--%s=%t", name, on) }

	set("nameprefix", o.NamePrefix)
	set("namesuffix", o.NameSuffix)
	add("set", "image", nil, images)
	add("set", "replicas", nil, replicas)
	add("add", "label", []string{
		flag("force", o.ForceCommonLabels), flag("without-selector", o.LabelWithoutSelector), flag("include-templates", o.LabelIncludeTemplates),
	}, pairs(o.CommonLabels, true))
	add("add", "annotation", []string{flag("force", o.ForceCommonAnnotations)}, pairs(o.CommonAnnotations, o.CommonAnnotationsEnvsubst))
	set("namespace", o.Namespace)
	return all, nil
}

func hasKustomization(v input.View, dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(base string) bool {
		_, kind, err := v.Stat(path.Join(dir, base))
		return err == nil && kind == tree.File
	})
}

// expandComponentGlob expands pattern relative to dir, as "kustomize edit add component" does. A pattern without matches is returned
// unchanged, for the build to resolve.
func expandComponentGlob(v input.View, dir, pattern string) []string {
	const wildcards = `*?[\`
	if !strings.ContainsAny(pattern, wildcards) || mayBeRemote(pattern) || path.IsAbs(pattern) {
		return []string{pattern}
	}
	matches := []string{"."}
	for element := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, match := range matches {
			if !strings.ContainsAny(element, wildcards) {
				if _, kind, _ := v.Stat(path.Join(dir, match, element)); kind != tree.Absent {
					next = append(next, path.Join(match, element))
				}
				continue
			}
			entries, _ := v.ReadDir(path.Join(dir, match)) // A non-directory has no matches.
			for _, entry := range entries {
				if ok, _ := path.Match(element, entry.Name); ok {
					next = append(next, path.Join(match, entry.Name))
				}
			}
		}
		matches = next
	}
	hidden := func(name string) bool { return strings.HasPrefix(path.Base(name), ".") }
	if !hidden(pattern) {
		matches = slices.DeleteFunc(matches, hidden)
	}
	if len(matches) == 0 {
		return []string{pattern}
	}
	return matches
}
