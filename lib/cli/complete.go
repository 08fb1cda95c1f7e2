package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// completerPrefix is the prefix of the executable name that kubectl runs to get a plugin's completions. A plugin
// invoked under such a name prints completions.
const completerPrefix = "kubectl_complete-"

// discoveryTimeout limits the discovery that completes Application and environment names.
const discoveryTimeout = 5 * time.Second

// A directive tells the shell what to complete in addition to the candidates. The values mirror cobra.ShellCompDirective.
type directive int

const (
	completeFiles       directive = 0
	completeNothing     directive = 4
	completeDirectories directive = 16
)

// completer is a flag value that supports shell completion.
type completer interface {
	listCompletions(context.Context, *Invocation) ([]string, directive)
}

// pathValue is a flag value that the shell completes with files or directories.
type pathValue struct {
	requestValue
	directive directive
}

func (v pathValue) listCompletions(context.Context, *Invocation) ([]string, directive) { //nolint:unparam // It implements an interface.
	return nil, v.directive
}

// applicationsValue is a list that is completed with the names of discovered Applications.
type applicationsValue struct{ listValue }

func (applicationsValue) listCompletions(ctx context.Context, invocation *Invocation) ([]string, directive) {
	return invocation.listDiscovered(ctx, func(app *fleet.Application) string { return app.Name }), completeNothing
}

// environmentsValue is a list that is completed with the names of discovered environments.
type environmentsValue struct{ listValue }

func (environmentsValue) listCompletions(ctx context.Context, invocation *Invocation) ([]string, directive) {
	invocation.Request.Environments = nil
	return invocation.listDiscovered(ctx, func(app *fleet.Application) string { return app.Environment }), completeNothing
}

func isCompleter() bool { return strings.HasPrefix(filepath.Base(os.Args[0]), completerPrefix) }

// listCompletions returns the candidates for the last element of words, which may be empty.
func (c *Command) listCompletions(ctx context.Context, invocation *Invocation, args []string) ([]string, directive) {
	var partial string
	if last := len(args) - 1; last >= 0 {
		args, partial = args[:last], args[last]
	}
	line, _ := parseCommandLine(c, &invocation.Request, args) // An incomplete command line need not be valid.
	c = line.command

	var pendingFlag string
	if name, value, joined := strings.Cut(partial, "="); joined && strings.HasPrefix(name, "-") {
		pendingFlag, partial = name, value
	} else if len(args) > 0 && strings.HasPrefix(args[len(args)-1], "-") {
		pendingFlag = args[len(args)-1]
	}
	if flag, found := findFlag(line.flags, strings.TrimLeft(pendingFlag, "-")); found && flag.takesValue() {
		value, isCompleter := flag.declaration.Value.(completer)
		if !isCompleter {
			return nil, completeNothing
		}
		_ = line.setFlags() // Completion uses the values that are valid.
		candidates, directive := value.listCompletions(ctx, invocation)
		return filterByPrefix(candidates, partial), directive
	}
	if strings.HasPrefix(partial, "-") {
		return filterByPrefix(describeFlags(line.flags), partial), completeNothing
	}

	var arguments []string
	if len(line.arguments) == 0 {
		for _, sub := range c.Subcommands {
			arguments = append(arguments, sub.Name+"\t"+sub.Summary)
		}
	}
	switch {
	case len(line.arguments) >= c.MaxArguments:
		return filterByPrefix(arguments, partial), completeNothing
	case c.ListCandidates != nil:
		return filterByPrefix(append(arguments, c.ListCandidates()...), partial), completeNothing
	}
	return filterByPrefix(arguments, partial), completeFiles
}

func describeFlags(flags []Flag) (descriptions []string) {
	for _, flag := range flags {
		if d := flag.declaration; !d.Hidden {
			descriptions = append(descriptions, "--"+d.Name+"\t"+strings.ReplaceAll(d.Usage, "`", ""))
		}
	}
	return descriptions
}

// filterByPrefix returns the candidates that start with partial, or with its last item if partial is a comma-separated list.
func filterByPrefix(candidates []string, partial string) (matches []string) {
	completedItems := partial[:strings.LastIndex(partial, ",")+1]
	for _, candidate := range candidates {
		if strings.HasPrefix(completedItems+candidate, partial) {
			matches = append(matches, completedItems+candidate)
		}
	}
	return matches
}

// listDiscovered returns the distinct values of field for the Applications discovered within discoveryTimeout.
// Completion must not fetch or run plugins, so only the flags that locate the input are forwarded.
func (invocation *Invocation) listDiscovered(ctx context.Context, field func(*fleet.Application) string) []string {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	parsedRequest := invocation.Request
	request := fleet.Request{Path: parsedRequest.Path, Ref: parsedRequest.Ref, RepoMap: parsedRequest.RepoMap, CacheDir: parsedRequest.CacheDir, Fixtures: parsedRequest.Fixtures, List: true, Offline: true}
	request.Entries, request.DiscoverKustomize, request.Environments = parsedRequest.Entries, parsedRequest.DiscoverKustomize, parsedRequest.Environments

	var found []string
	stream, err := invocation.render(ctx, "", request)
	for err == nil {
		var record fleet.Record
		record, err = stream.Read()
		if app, ok := record.(*fleet.Application); ok && isShellSafe(field(app)) {
			found = append(found, field(app))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// isShellSafe reports whether name is non-empty and has no character that a shell or terminal interprets.
func isShellSafe(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-._/") == ""
}
