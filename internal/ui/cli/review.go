package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gosimple/slug"
	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/words"
)

func reviewCommand() *cobra.Command {
	b := &session{}
	var base string
	var fix, decide bool
	cmd := newCommand("review [BRANCH]", b.run(func(ctx context.Context, args []string) error {
		request, err := b.checkout.Comparison(ctx, strings.Join(args, ""), cmp.Or(base, b.policy.Base))
		if err != nil {
			return err
		}
		branch, outcome := request.Local.Branch, "findings, here"
		if b.checkout.Ahead(ctx, request) == 0 {
			return fmt.Errorf("%s has no commit that %s lacks: commit your work on a branch, or name another base with --base",
				branch, request.Base)
		}
		if request.Fix, request.Decide = fix, decide; fix {
			request.Local.Onto = b.checkout.FreeBranch(ctx, b.policy.BranchPrefix+slug.Make(branch)+"-fixes")
			outcome += ", and any fixes on the new branch " + request.Local.Onto
		}
		if err := b.begin(ctx, intent{
			what: "Review " + branch + " against " + request.Base, from: branch, result: outcome, onto: request.Local.Onto,
		}); err != nil {
			return err
		}
		d, err := b.work(ctx, b.checkout.Repo(), run.ReviewFlow, request)
		if err != nil {
			return err
		}
		return b.summarise(ctx, d)
	}))
	cmd.ValidArgsFunction = completeBranches
	b.addFlags(cmd)
	baseFlag(cmd, &base)
	cmd.Flags().BoolVar(&fix, "fix", false, "")
	cmd.Flags().BoolVar(&decide, "decide", false, "")
	return cmd
}

func baseFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "base", "", "")
	_ = cmd.RegisterFlagCompletionFunc("base", completeBranches) // the flag exists
}

func completeBranches(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return local.Checkout{Dir: "."}.Branches(cmd.Context()), cobra.ShellCompDirectiveNoFileComp
}

func gatesCommand() *cobra.Command {
	b := &session{}
	var base string
	cmd := newCommand("gates", b.run(func(ctx context.Context, _ []string) error {
		request, err := b.checkout.Comparison(ctx, "", cmp.Or(base, b.policy.Base))
		if errors.Is(err, local.ErrNoTrunk) { // the gates can still run
			request, err = b.checkout.Comparison(ctx, "", "HEAD")
		}
		if err == nil {
			err = b.start(ctx)
		}
		if err != nil {
			return err
		}
		if dirty := b.checkout.Uncommitted(ctx, ""); dirty > 0 {
			b.print("This leaves out your uncommitted changes to %s.", words.Count(dirty, "file"))
		}
		d, err := b.work(ctx, b.checkout.Repo(), run.GatesFlow, request)
		if err == nil && !d.State.Ended() { // there is nothing in it to come back to
			err = b.open.Cancel(context.WithoutCancel(ctx), d.ID, d.Reason)
		}
		if err == nil && d.Cause == run.Checked && len(d.Work.Verification.Gates) == 0 {
			return fmt.Errorf("no gate is configured or detected: name some in %s", local.SettingsFile)
		}
		if err != nil {
			return err
		}
		return b.summarise(ctx, d)
	}))
	b.addJSONFlag(cmd)
	b.addSandboxFlag(cmd)
	baseFlag(cmd, &base)
	cmd.Flags().BoolVar(&b.strict, "strict", false, "")
	return cmd
}
