// Package cli implements the code that the four plugins share: command-line parsing, input selection, the
// renderer subprocess, signal handling and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/report/terminal"
)

// Command is a plugin, or one of its subcommands.
type Command struct {
	// Name is the name of a subcommand, or the part of a plugin's name after "kubectl drydock-".
	Name string
	// Summary is one line. Help is the rest of the description, examples included.
	Summary, Help string
	// Arguments is for the usage line, as in "[OLD [NEW]]". More than MaxArguments are rejected.
	Arguments    string
	MaxArguments int
	// ListCandidates, if set, returns the completions for positional arguments. The default is file names.
	ListCandidates func() []string
	// Flags are specific to the command. It also accepts the renderer flags named in RendererFlags, or all of them if that is nil.
	Flags         []Flag
	RendererFlags []string
	// Run executes the command. An error other than an [ExitStatus] is printed and causes [ExitIncomplete]. Run is
	// nil for a command that only groups subcommands.
	Run         func(context.Context, *Invocation) error
	Subcommands []*Command
	// OnUsageError, if set, is called with the error and the parsed flag values when the command line is invalid.
	OnUsageError func(err error, flags map[string]string)
}

// Invocation is one run of a command.
type Invocation struct {
	// Request contains the values of the renderer flags. A command may modify it before it opens its input.
	Request   fleet.Request
	Arguments []string

	streams []*Stream
}

// ExitStatus is an exit code, returned as an error once its reason has been printed.
type ExitStatus int

// The exit codes other than 0.
const (
	// ExitFound means differences, error findings or failed tests.
	ExitFound ExitStatus = 1
	// ExitIncomplete means that part of the result could not be computed.
	ExitIncomplete ExitStatus = 2
)

func (s ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// shutdownTimeout is how long a command has to clean up after a signal.
const shutdownTimeout = time.Second

// Main runs the plugin and exits.
func Main(plugin *Command) {
	// A write to a closed pipe then returns an error, and the command cleans up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- plugin.execute(ctx, os.Args[1:]) }()
	select {
	case err := <-done:
		cancel()
		Exit(err)
	case received := <-signals:
		cancel()
		select {
		case <-done: //nolint:errcheck // The signal is the reason to report.
		case <-signals:
		case <-time.After(shutdownTimeout):
		}
		os.Exit(getSignalExitCode(received.(syscall.Signal)))
	}
}

// Exit terminates the process with the exit code for err, as if Run had returned err.
func Exit(err error) { os.Exit(reportExitCode(err)) }

// getSignalExitCode returns the exit code that a shell reports for a process terminated by s.
func getSignalExitCode(s syscall.Signal) int { return 128 + int(s) }

func reportExitCode(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[ExitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, syscall.EPIPE) {
		return getSignalExitCode(syscall.SIGPIPE)
	}
	fmt.Fprintln(os.Stderr, "error:", terminal.EscapeBlock(err.Error()))
	return int(ExitIncomplete)
}

// Notef prints a formatted line to standard error, with control characters escaped.
func Notef(format string, args ...any) {
	fmt.Fprintln(os.Stderr, terminal.EscapeBlock(fmt.Sprintf(format, args...)))
}

func (c *Command) execute(ctx context.Context, args []string) error {
	invocation := new(Invocation)
	defer invocation.close()
	if isCompleter() {
		candidates, directive := c.listCompletions(ctx, invocation, args)
		_, err := fmt.Println(strings.Join(append(candidates, fmt.Sprintf(":%d", directive)), "\n"))
		return err
	}
	line, err := parseCommandLine(c, &invocation.Request, args)
	pluginName := "kubectl drydock-" + c.Name
	commandName := strings.Join(slices.Concat([]string{pluginName}, line.path), " ")
	if err == nil {
		if requested, _ := strconv.ParseBool(line.values["version"]); requested {
			return printVersion(os.Stdout, pluginName)
		}
		if requested, _ := strconv.ParseBool(line.values["help"]); requested {
			return line.printHelp(commandName)
		}
		err = line.setFlags()
	}
	switch command := line.command; {
	case err != nil:
	case len(line.arguments) > command.MaxArguments:
		err = fmt.Errorf("unexpected argument %q", line.arguments[command.MaxArguments])
	case command.Run == nil:
		err = errors.New("a subcommand is needed")
	default:
		invocation.Arguments = line.arguments
		return command.Run(ctx, invocation)
	}
	if _, forwarded := line.values[ConsumerFlag]; forwarded {
		// The consumer accepted the same flags, so the versions must differ.
		err = fmt.Errorf("%w: %s is version %s, and the plugin that started it is another; install one version of both", err, os.Args[0], getOwnVersion())
	} else {
		err = fmt.Errorf("%w; see `%s --help`", err, commandName)
	}
	if c.OnUsageError != nil && len(line.path) == 0 {
		c.OnUsageError(err, line.values)
	}
	return err
}

// listFlags returns the flags that c accepts, with the renderer's bound to request.
func (c *Command) listFlags(request *fleet.Request) []Flag {
	flags := append(slices.Clone(c.Flags), BoolFlag("version", "print the versions of drydock, Argo CD, Helm and Kustomize", new(bool)))
	for _, declared := range declareRendererFlags(request) {
		if c.RendererFlags == nil || slices.Contains(c.RendererFlags, declared.declaration.Name) {
			flags = append(flags, declared)
		}
	}
	return append(flags, BoolFlag("help h", "show help", new(bool)))
}

func (c *Command) listFlagsRecursively(request *fleet.Request) []Flag {
	flags := c.listFlags(request)
	for _, subcommand := range c.Subcommands {
		flags = append(flags, subcommand.listFlagsRecursively(request)...)
	}
	return flags
}

// printHelp prints the help of the selected command, whose full name is name.
func (l *commandLine) printHelp(name string) error {
	app := &cli.App{
		Name: name, HelpName: name, Usage: l.command.Summary, Description: l.command.Help, Flags: listHelpFlags(l.flags), HideHelp: true,
		UsageText:             strings.TrimSpace(name + " [flags] " + l.command.Arguments),
		CustomAppHelpTemplate: strings.ReplaceAll(cli.AppHelpTemplate, "GLOBAL OPTIONS", "OPTIONS"),
	}
	for _, subcommand := range l.command.Subcommands {
		app.Commands = append(app.Commands, &cli.Command{Name: subcommand.Name, Usage: subcommand.Summary})
	}
	app.Setup()
	return cli.ShowAppHelp(cli.NewContext(app, nil, nil))
}
