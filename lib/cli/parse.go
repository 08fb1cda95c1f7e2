package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// commandLine is a parsed command line. It replaces cli.App.Run, which stops at
// the first positional argument, rejects kubectl's -ojson, and takes the next
// flag as a value when a shell variable expands to nothing.
type commandLine struct {
	// command is the selected command, path the subcommand names that select it, and flags the flags that it accepts.
	command *Command
	path    []string
	flags   []Flag
	// assignments are the given flags in order, and values has the last value of each. Both use primary names.
	assignments []assignment
	values      map[string]string
	arguments   []string
}

type assignment struct{ name, value string }

// parseCommandLine parses args for root, binding the renderer's flags to request.
// It continues after an error, and returns the first one with all that it parsed.
func parseCommandLine(root *Command, request *fleet.Request, args []string) (*commandLine, error) {
	line := &commandLine{command: root, values: map[string]string{}}
	// A flag may precede its subcommand, so the flags of every subcommand are recognised.
	knownFlags := root.listFlagsRecursively(request)
	var firstErr error
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		index := slices.IndexFunc(line.command.Subcommands, func(subcommand *Command) bool { return subcommand.Name == arg })
		switch {
		case arg == "--":
			line.arguments, args = append(line.arguments, args...), nil
		case arg != "-" && strings.HasPrefix(arg, "-"):
			var err error
			args, err = line.parseFlag(knownFlags, arg, args)
			firstErr = cmp.Or(firstErr, err)
		case len(line.arguments) == 0 && index >= 0:
			line.command, line.path = line.command.Subcommands[index], append(line.path, arg)
		default:
			line.arguments = append(line.arguments, arg)
		}
	}
	line.flags = line.command.listFlags(request)
	for _, provided := range line.assignments {
		if _, found := findFlag(line.flags, provided.name); !found {
			firstErr = cmp.Or(firstErr, fmt.Errorf("--%s is not a flag of this command", provided.name))
		}
	}
	return line, firstErr
}

// parseFlag parses the flag arg, taking its value from rest if necessary, and returns the remaining arguments.
func (l *commandLine) parseFlag(knownFlags []Flag, arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	matched, found := findFlag(knownFlags, name)
	if short, isShort := findFlag(knownFlags, arg[1:2]); !found && isShort && short.takesValue() {
		// As in kubectl's -ojson.
		matched, found, value, hasValue = short, true, arg[2:], true
	}
	switch {
	case !found:
		return rest, newUnknownFlagError(knownFlags, arg, name)
	case hasValue:
	case !matched.takesValue():
		value = "true"
	case len(rest) == 0 || strings.HasPrefix(rest[0], "--"):
		return rest, fmt.Errorf("%s needs a value", arg)
	default:
		value, rest = rest[0], rest[1:]
	}
	name = matched.declaration.Name
	l.assignments, l.values[name] = append(l.assignments, assignment{name, value}), value
	return rest, nil
}

// setFlags sets the flags from their environment variables and then from the
// assignments. It continues after an invalid value, and returns the first error.
func (l *commandLine) setFlags() (firstErr error) {
	flagSet := flag.NewFlagSet(l.command.Name, flag.ContinueOnError)
	for _, declared := range l.flags {
		firstErr = cmp.Or(firstErr, declared.declaration.Apply(flagSet))
	}
	for _, provided := range l.assignments {
		if err := flagSet.Set(provided.name, provided.value); errors.Is(err, errNotBoolean) {
			firstErr = cmp.Or(firstErr, fmt.Errorf("invalid value %q for --%s; %w", provided.value, provided.name, err))
		} else if err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("invalid value %q for --%s: %w", provided.value, provided.name, err))
		}
	}
	return firstErr
}

func newUnknownFlagError(knownFlags []Flag, arg, name string) error {
	arg, _, _ = strings.Cut(arg, "=")
	// SuggestFlag always returns a flag, however dissimilar, so the first two letters must match.
	if suggestion := cli.SuggestFlag(listHelpFlags(knownFlags), name, true); len(name) > 2 && strings.HasPrefix(suggestion, "--"+name[:2]) {
		return fmt.Errorf("unknown flag %s (did you mean %s?)", arg, suggestion)
	}
	return fmt.Errorf("unknown flag %s", arg)
}

// listHelpFlags returns the flags that are not hidden, as --help shows them.
func listHelpFlags(flags []Flag) (visible []cli.Flag) {
	for _, declared := range flags {
		if !declared.declaration.Hidden {
			visible = append(visible, declared.toHelpFlag())
		}
	}
	return visible
}

func findFlag(flags []Flag, name string) (Flag, bool) {
	for _, declared := range flags {
		if slices.Contains(declared.declaration.Names(), name) {
			return declared, true
		}
	}
	return Flag{}, false
}
