package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gosimple/slug"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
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
	n.PlanOnly, n.OpenPull, n.Route = r.planOnly, r.openPull, r.route
	start, from, result := head.Name, head.Name, "one commit for each, on "+n.Branch
	if r.checkout.Unmerged(ctx, n.Branch) {
		start, from = n.Branch, n.Branch+" (which lacks any newer commits of yours until you merge it or delete it)"
	}
	if r.openPull {
		if err := r.checkPull(ctx, head.Name, start); err != nil {
			return err
		}
		result += ", and stacked pull requests on " + r.options.Origin.Repo.String()
	}
	if r.planOnly {
		result = "a plan for each"
	}
	began := time.Now()
	err = r.begin(ctx, intent{
		what: fmt.Sprintf("Work through %s in %s", words.Count(len(n.Specs), "spec"), n.Folder), from: from, result: result,
		caps: fmt.Sprintf("%s and %s in all, ", n.MaxCost, message.Duration(n.MaxTime)), onto: n.Branch, read: folder,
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
	batch.Title, batch.Began = "The specs in "+n.Folder, began
	return r.sumUp(context.WithoutCancel(ctx), batch, n.Branch)
}

type specsSummary struct {
	Branch string `json:"branch"`
	report.Batch
	Report string `json:"report"`
}

func (r *runner) sumUp(ctx context.Context, batch report.Batch, branch string) error {
	again := func(to string, drop []string, more ...string) {
		batch.Next = append(batch.Next, report.Advice{To: to, Command: sameCommand(drop, more...)})
	}
	const planOnly, approve = "--plan-only", "--approve"
	plans := collect.Filter(batch.Tasks, func(t report.Task) bool { return t.Of.Cause == run.Unapproved })
	if len(plans) > 0 {
		again("To approve "+words.Count(len(plans), "plan")+", and build", []string{planOnly, approve}, approve)
	}
	// Approval is for the plans that a person has been told of, so it is never part of going on.
	if batch.Stopped != "" {
		again("To carry on", []string{approve})
	} else if len(batch.With(report.Stuck)) > 0 {
		help := "committed what it needs"
		if r.checkout.Unmerged(ctx, branch) {
			help = "merged " + branch + " and " + help
		}
		again("To try a stuck spec afresh, once you have changed it, or "+help, []string{approve})
	}
	page, err := r.tellBatch(ctx, &batch)
	if err == nil {
		err = r.result(specsSummary{branch, batch, page})
	}
	if err == nil && (len(batch.With(report.Stuck)) > 0 || batch.Stopped == local.Interrupted ||
		slices.ContainsFunc(batch.Tasks, func(t report.Task) bool { return t.Of.Cause == run.PushRefused })) {
		return errSaid
	}
	return err
}
