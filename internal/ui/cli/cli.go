// Package cli is the colony command: one file for each subcommand.
package cli

import (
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
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{
			"In your checkout", []*cobra.Command{
				initCommand(), runCommand(), specCommand(), checkCommand(), gatesCommand(), reviewCommand(), ciFixCommand(),
			},
		},
		{"In your checkout, or on the server", []*cobra.Command{
			autoCommand(), queueCommand(), statusCommand(), showCommand(), statsCommand(), ledgerCommand(), reportCommand(),
			doctorCommand(),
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
	var all map[string]help
	if err := yaml.Unmarshal(helpFile, &all); err != nil {
		panic(err) // the file is Colony's own
	}
	addHelp(root, all)
	return root
}

//go:embed help.yaml
var helpFile []byte

type help struct{ Short, Long, Example string }

func addHelp(cmd *cobra.Command, all map[string]help) {
	text := all[cmd.CommandPath()]
	cmd.Short, cmd.Long = text.Short, text.Long+cmd.Long // which may say whose runs it is about
	for line := range strings.Lines(text.Example) {
		cmd.Example += "  " + line
	}
	for _, sub := range cmd.Commands() {
		addHelp(sub, all)
	}
}
