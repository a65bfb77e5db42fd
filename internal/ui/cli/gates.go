package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/words"
)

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
		return b.summarise(d)
	}))
	b.addJSONFlag(cmd)
	b.addSandboxFlag(cmd)
	baseFlag(cmd, &base)
	return cmd
}
