package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/ui/report"
)

// given keeps those of some flags that are on the command line.
func given(cmd *cobra.Command, flags []string) []string {
	return collect.Filter(flags, cmd.Flags().Changed)
}

// oneOf lets a command take at most one of some flags.
func oneOf(cmd *cobra.Command, advice string, flags ...string) {
	for i, flag := range flags {
		excludes(cmd, advice, flag, flags[i+1:]...)
	}
}

// excludes refuses a flag beside any of some others. Call it once the command has its Args.
func excludes(cmd *cobra.Command, advice, flag string, others ...string) {
	cmd.Args = cobra.MatchAll(cmd.Args, func(cmd *cobra.Command, _ []string) error {
		if clashing := given(cmd, others); len(clashing) > 0 && cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s does not go with --%s: %s", flag, clashing[0], advice)
		}
		return nil
	})
}

// requires refuses any of some flags without the one that gives them their meaning.
func requires(cmd *cobra.Command, needed string, flags ...string) {
	cmd.Args = cobra.MatchAll(cmd.Args, func(cmd *cobra.Command, _ []string) error {
		if lone := given(cmd, flags); len(lone) > 0 && !cmd.Flags().Changed(needed) {
			return fmt.Errorf("--%s goes with --%s", lone[0], needed)
		}
		return nil
	})
}

// explainFlagError says what a flag takes, in place of what Go's parsers say.
func explainFlagError(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag, why := invalid.GetFlag(), invalid.Unwrap().Error()
	switch flag.Value.Type() {
	case "int", "int64", "intSlice":
		why = "expected a whole number"
	case "duration":
		why = "expected a time such as 10m or 1h30m"
	case "bool":
		why = "it takes no value"
	}
	return fmt.Errorf("--%s cannot be %s: %s", flag.Name, strconv.Quote(invalid.GetValue()), why)
}

// choiceFlag adds a flag that takes one of some words, and completes them.
func choiceFlag[T ~string](cmd *cobra.Command, into *T, name string, choices []T) {
	words := collect.Texts(choices, func(choice T) string { return string(choice) })
	cmd.Flags().Func(name, "", func(text string) error {
		if *into = T(strings.ReplaceAll(strings.ToLower(text), "_", "-")); !slices.Contains(choices, *into) {
			return errors.New("expected one of " + strings.Join(words, ", "))
		}
		return nil
	})
	complete := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // the flag exists
}

func monthFlag(cmd *cobra.Command, into *report.Month) {
	*into = report.MonthOf(time.Now())
	cmd.Flags().Func("month", "", func(text string) (err error) {
		*into, err = report.ParseMonth(text)
		return err
	})
}

func moneyFlag(cmd *cobra.Command, into *money.Amount, name string) {
	cmd.Flags().Func(name, "", func(text string) (err error) {
		if *into, err = money.Parse(text); err == nil && *into <= 0 {
			return errors.New("expected an amount above zero")
		}
		return err
	})
}
