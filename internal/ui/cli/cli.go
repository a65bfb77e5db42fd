// Package cli is the colony command: one file for each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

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

func failed(err error) error {
	if _, wrong := errors.AsType[misuse](err); wrong || err == nil {
		return err
	}
	return failure{err}
}

// Main runs the command line and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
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
	root := &cobra.Command{
		Use:           "colony",
		Short:         "Label an issue, get a tested and reviewed pull request",
		Example:       "  colony demo                      watch a whole run, for free\n  colony run \"Add a --json flag\"   build something in this checkout\n  colony serve                     set Colony up on GitHub",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"In your checkout", []*cobra.Command{initCommand(), runCommand(), specCommand(), checkCommand(), gatesCommand(), reviewCommand(), ciFixCommand()}},
		{"In your checkout, or on the server", []*cobra.Command{
			autoCommand(), queueCommand(), statusCommand(), showCommand(), statsCommand(), ledgerCommand(), reportCommand(), doctorCommand(),
		}},
		{"The server", []*cobra.Command{serveCommand(), backupCommand(), restoreCommand(), moveCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(demoCommand(), versionCommand())
	return root
}
