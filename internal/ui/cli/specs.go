package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gosimple/slug"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

func (r *runner) workThroughSpecs(ctx context.Context) (err error) {
	n := r.specs
	head, err := r.checkout.Head(ctx)
	if err != nil {
		return err
	}
	if n.Specs, err = r.checkout.ReadSpecs(n.Folder); err != nil {
		return err
	}
	if len(n.Specs) == 0 {
		return fmt.Errorf("%s has no spec in it: `colony spec` writes one", n.Folder)
	}
	folder, err := filepath.Abs(n.Folder)
	if err != nil {
		return err
	}
	n.Branch = r.policy.BranchPrefix + cmp.Or(slug.Make(filepath.Base(folder)), "specs")
	n.MaxCost, n.MaxTime = cmp.Or(r.cost, r.policy.Budget.LoopCost), cmp.Or(r.time, r.policy.Budget.LoopTime)
	if r.checkout.Unmerged(ctx, n.Branch) {
		head.Name = n.Branch + " (which lacks any newer commits of yours until you merge it or delete it)"
	}
	err = r.begin(ctx, intent{
		what: fmt.Sprintf("Work through %s in %s", words.Count(len(n.Specs), "spec"), n.Folder), from: head.Name,
		result: "one commit for each, on " + n.Branch,
		caps:   fmt.Sprintf("%s and %s in all, ", n.MaxCost, message.Duration(n.MaxTime)), onto: n.Branch, read: folder,
	})
	if err != nil {
		return err
	}
	defer local.StayAwake()()
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	batch, err := r.open.RunSpecs(ctx, n, func(ctx context.Context, id int64) error {
		if begun, err := r.open.Store.Run(ctx, id); err == nil && !r.interactive() {
			r.say("Run %d: %s", id, begun.Request.Title)
		}
		err := r.follow(ctx, id)
		if errors.Is(err, context.Canceled) { // the live view takes Ctrl-C as a key
			interrupt()
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.sumUp(context.WithoutCancel(ctx), batch)
}

type specsSummary struct {
	local.BatchResult
	Report    string `json:"report"`
	Arguments string `json:"-"`
}

func (r *runner) sumUp(ctx context.Context, batch local.BatchResult) error {
	page := filepath.Join(r.checkout.DataDir(r.config.DataDir), "report.html")
	if err := r.writeReport(ctx, r.open.Reader(), report.MonthOf(time.Now()), page); err != nil {
		return err
	}
	summary := specsSummary{batch, page, shellWords(os.Args[1:]...)}
	r.tell("specs", summary)
	err := r.result(summary)
	if err == nil && (batch.Count(local.Stuck, local.Waiting) > 0 || batch.Stopped == local.Interrupted) {
		return errSaid
	}
	return err
}
