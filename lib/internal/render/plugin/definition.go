package plugin

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Definition is a sidecar's ConfigManagementPlugin. Its commands are never executed.
type Definition = settings.Plugin

func filterByName(definitions []Definition, name string) []Definition {
	return slices.DeleteFunc(slices.Clone(definitions), func(d Definition) bool { return d.Name != name })
}

// findCommonBuildOptions returns the flags of definitions, and false unless all are the same plain "kustomize build" command.
func findCommonBuildOptions(definitions []Definition) (options string, ok bool) {
	for i, d := range definitions {
		flags, plain := ParseBuildOptions(d)
		if !plain || i > 0 && flags != options {
			return "", false
		}
		options = flags
	}
	return options, len(definitions) > 0
}

// ParseBuildOptions returns the flags of d, and false unless d only runs "kustomize build" on the source's directory.
func ParseBuildOptions(d Definition) (options string, ok bool) {
	args := splitCommand(d.Generate)
	if len(d.Init) > 0 || len(args) < 2 || !isExecutable(args[0], "kustomize") || args[1] != "build" {
		return "", false
	}
	// Set the default explicitly so that argocd-cm's build options, which a sidecar does not receive, do not apply.
	flags := []string{"--load-restrictor=LoadRestrictionsRootOnly"}
	for _, arg := range args[2:] {
		if !isLiteral(arg) || strings.HasPrefix(arg, "--helm-command") {
			return "", false
		}
		if arg != "." && arg != "./" {
			flags = append(flags, arg)
		}
	}
	options = strings.Join(flags, " ")
	return options, kustomize.CheckBuildOptions(options) == nil
}

// splitCommand returns the words of the script if command is "sh -c SCRIPT", and otherwise command.
func splitCommand(command []string) []string {
	if len(command) == 3 && (isExecutable(command[0], "sh") || isExecutable(command[0], "bash")) && command[1] == "-c" {
		return slices.DeleteFunc(strings.Split(strings.TrimSpace(command[2]), " "), func(arg string) bool { return arg == "" })
	}
	return command
}

func isExecutable(arg, name string) bool {
	return arg == name || path.IsAbs(arg) && isLiteral(arg) && path.Base(arg) == name
}

// isLiteral reports whether arg is free of shell metacharacters.
func isLiteral(arg string) bool {
	return strings.Trim(strings.ToLower(arg), "abcdefghijklmnopqrstuvwxyz0123456789._=/,:-") == ""
}

// maxDiscoveryPaths limits the number of paths that one discovery rule is matched against.
const maxDiscoveryPaths = 10_000

// MatchingPlugins returns the names of the plugins whose static discovery rule matches a directory.
func MatchingPlugins(definitions []Definition, t tree.Tree, dir string) []string {
	var names []string
	for _, d := range definitions {
		if !slices.Contains(names, d.Name) && matchesDiscoveryRule(d, t, dir) {
			names = append(names, d.Name)
		}
	}
	return names
}

func matchesDiscoveryRule(d Definition, t tree.Tree, dir string) (matched bool) {
	rule, match := d.FileName, path.Match
	if rule == "" {
		rule, match = d.Glob, doublestar.Match
	}
	if rule == "" {
		return false
	}
	pattern := path.Clean("./" + rule)
	anyDepth := d.FileName == "" && strings.Contains(pattern, "**")
	pathCount := 0
	// A directory that cannot be listed fails the source's own plan.
	_ = tree.Walk(tree.Sub(t, dir), ".", func(name string, _ tree.Kind) error {
		matched, _ = match(pattern, name) // A malformed pattern matches nothing.
		switch pathCount++; {
		case matched || pathCount >= maxDiscoveryPaths:
			return fs.SkipAll
		case !anyDepth && strings.Count(name, "/") >= strings.Count(pattern, "/"):
			return fs.SkipDir
		}
		return nil
	})
	return matched
}
