// Package cli is the colony command. help.yaml describes each of its subcommands.
package cli

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"colony.example/colony/internal/text/markup"
)

// Exit codes.
const (
	exitOK     = 0
	exitFailed = 1
	exitMisuse = 2
)

// failure is an error of the work itself. Any other comes from cobra or from reading settings, and is misuse.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// misuse is an error that a command finds in its arguments only once it is at work.
type misuse struct{ error }

// errSaid is a failure of which the command's own output has told.
var errSaid = errors.New("it failed")

// action is what a command does. Its error is a failure, unless it is a misuse.
type action func(ctx context.Context, args []string) error

// newCommand takes as many arguments as its line of usage shows.
func newCommand(use string, do action) *cobra.Command {
	cmd := &cobra.Command{Use: use, RunE: func(cmd *cobra.Command, args []string) error {
		err := do(cmd.Context(), args)
		if err == nil || errors.As(err, new(misuse)) {
			return err
		}
		return failure{err}
	}}
	switch {
	case !strings.Contains(use, " "):
		cmd.Args = cobra.NoArgs
	case strings.HasSuffix(use, "]"):
		cmd.Args = cobra.MaximumNArgs(1)
	case !strings.HasSuffix(use, "..."):
		cmd.Args = cobra.ExactArgs(1)
	}
	return cmd
}

// Main runs the command line and returns its exit code. A test can put a clock in the context.
func Main(ctx context.Context) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	command, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	if errors.Is(err, errSaid) {
		return exitFailed
	}
	fmt.Fprintln(os.Stderr, "colony:", markup.VisibleCharacters(err.Error()))
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailed
	}
	fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
	return exitMisuse
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{Use: "colony", SilenceErrors: true, SilenceUsage: true}
	root.SetFlagErrorFunc(explainFlagError)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("In your checkout",
		initCommand(), runCommand(), specCommand(), checkCommand(), gatesCommand(), reviewCommand(), ciFixCommand(),
		learnCommand(), backtestCommand())
	group("In your checkout, or on the server", autoCommand(), queueCommand(),
		statusCommand(), showCommand(), statsCommand(), ledgerCommand(), reportCommand(), lessonsCommand(), forgetCommand(),
		doctorCommand())
	group("The server", serveCommand(), backupCommand(), restoreCommand(), moveCommand())
	root.AddCommand(demoCommand(), versionCommand())
	var all map[string]help
	if err := yaml.Unmarshal(helpFile, &all); err != nil {
		panic(err) // the file is Colony's own
	}
	addHelp(root, all)
	return root
}

//go:embed help.yaml
var helpFile []byte

type help struct {
	Short, Long, Example string
	Whose                string // runs it is about
	Flags                map[string]string
}

func addHelp(cmd *cobra.Command, all map[string]help) {
	text := all[cmd.CommandPath()]
	cmd.Short, cmd.Long = text.Short, strings.TrimSpace(text.Long+"\n\n"+text.Whose)
	for line := range strings.Lines(text.Example) {
		cmd.Example += "  " + line
	}
	describe := func(f *pflag.Flag) { f.Usage = cmp.Or(f.Usage, text.Flags[f.Name], all["colony"].Flags[f.Name]) }
	cmd.Flags().VisitAll(describe)
	cmd.PersistentFlags().VisitAll(describe)
	for _, sub := range cmd.Commands() {
		addHelp(sub, all)
	}
}
