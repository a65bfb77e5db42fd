package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

// maxPrompt leaves room in an issue's body.
const maxPrompt = 32 << 10

type queue struct {
	backlogSession
	limits
	issues []int
}

func queueCommand() *cobra.Command {
	q := &queue{}
	add, start := newCommand("add [PROMPT]...", q.run(q.add)), newCommand("start", q.run(q.start))
	add.Args = q.checkPrompts
	add.Flags().IntSliceVar(&q.issues, "issue", nil, "")
	q.limits.addFlags(start, "max-cost")
	q.addWorkFlags(start)
	var cmd *cobra.Command
	cmd = newCommand("queue", func(context.Context, []string) error { return cmd.Help() })
	q.backlogSession.addFlags(cmd)
	cmd.AddCommand(add, start, newCommand("status", q.run(q.status)), newCommand("clear", q.run(q.clear)))
	return cmd
}

func (q *queue) checkPrompts(_ *cobra.Command, prompts []string) error {
	switch {
	case len(prompts)+len(q.issues) == 0:
		return errors.New("give a prompt, or --issue")
	case slices.ContainsFunc(prompts, func(p string) bool { return local.TitleOf(p) == "" || len(p) > maxPrompt }):
		return fmt.Errorf("a prompt must have some text, and at most %d KiB", maxPrompt>>10)
	}
	return nil
}

type tally struct {
	Count int `json:"count"`
}

// add takes an issue's text as it is now: that is what the operator stands behind.
func (q *queue) add(ctx context.Context, prompts []string) error {
	if err := q.needRepo(); err != nil {
		return err
	}
	var here run.Request
	if q.server == nil {
		var err error
		if here, err = q.checkout.Request(ctx); err != nil {
			return err
		}
	}
	var requests []backlog.ExternalRequest
	add := func(task run.Request) {
		requests = append(requests, backlog.ExternalRequest{
			Key: "queue-" + rand.Text(), Number: task.Number, Title: task.Title, Body: task.Body, Via: local.QueueVia,
			OnHold: true, Local: here.Local, Comments: task.Comments, Withheld: task.Withheld,
		})
	}
	for _, number := range q.issues {
		task, err := q.issue(ctx, number)
		if err != nil {
			return err
		}
		add(task)
	}
	for _, prompt := range prompts {
		add(run.Request{Title: local.TitleOf(prompt), Body: prompt})
	}
	if err := q.store.AddRequests(ctx, q.repo, requests...); err != nil {
		return err
	}
	q.say("Added %s. `colony queue start` builds what has been added.", words.Count(len(requests), "item"))
	return q.result(tally{len(requests)})
}

func (q *queue) issue(ctx context.Context, number int) (run.Request, error) {
	if q.server == nil {
		return q.task(ctx, number, "")
	}
	issue, err := q.server.GitHub.Issue(ctx, q.repo, number)
	if err == nil && (!issue.Open() || issue.IsPull()) {
		err = fmt.Errorf("%s#%d is not an open issue, so nothing was added", q.repo, number)
	}
	return run.Request{Number: number, Title: issue.Title, Body: issue.Body}, err
}

func (q *queue) start(ctx context.Context, _ []string) error {
	batch, err := q.newBatch(ctx, q.limits)
	if err == nil {
		err = q.ensureWorkers(ctx, "Build what has been queued", batch)
	}
	if err == nil && q.open != nil {
		err = q.open.RequeuePaused(ctx)
	}
	if err != nil {
		return err
	}
	err = await(ctx, func() (bool, error) {
		open, err := q.store.OpenRequests(ctx, q.repo.ID)
		return !slices.ContainsFunc(open, func(t store.Trace) bool { return t.Request.OnHold && t.Failure == "" }), err
	})
	if err != nil {
		return err
	}
	batch.Deadline = time.Now().Add(cmp.Or(q.time, q.policy.Budget.LoopTime)) // a person may have been slow to agree
	id, err := q.store.StartQueue(ctx, batch)
	if err != nil {
		return err
	}
	ended, err := q.followBatch(ctx, id)
	if err != nil {
		return err
	}
	q.say("The queue %s after %s, and has spent %s of %s.",
		ended.Ended, words.Count(len(ended.Runs), "build"), ended.Spent, ended.MaxCost)
	var next []report.Advice
	if ended.Ended != backlog.Finished {
		next = []report.Advice{{To: "To carry on", Command: sameCommand(nil)}}
	}
	return q.sumUp(ctx, "The queue", ended, next)
}

func (q *queue) status(ctx context.Context, _ []string) error {
	items, err := q.unfinished(ctx)
	if err != nil {
		return err
	}
	if q.json {
		return q.result(items)
	}
	if len(items) == 0 {
		q.say("Nothing is waiting or under way.")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, it := range items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.50s\t%.300s\n", it.name(), it.Flow, it.State,
			markup.OneLine(it.Title), markup.OneLine(it.Detail))
	}
	return table.Flush()
}

func (q *queue) unfinished(ctx context.Context) ([]item, error) {
	entries, err := q.store.Unfinished(ctx, q.repo.ID)
	if err != nil {
		return nil, err
	}
	items := []item{}
	for _, e := range entries {
		items = append(items, itemOf(e))
	}
	slices.SortStableFunc(items,
		func(a, b item) int { return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Priority, b.Priority)) })
	requests, err := q.store.OpenRequests(ctx, q.repo.ID)
	for _, t := range requests {
		it := item{
			Repo: t.Repo.String(), Number: t.Request.Number, Title: t.Request.Title, Flow: run.BuildFlow,
			State: "added", Priority: spec.Normal, Detail: "It waits for `colony queue start`.",
		}
		if t.Failure != "" {
			it.State, it.Detail = "failed", t.Failure
		}
		items = append(items, it)
	}
	return items, err
}

func (q *queue) clear(ctx context.Context, _ []string) error {
	cleared, err := q.store.ClearQueue(ctx, q.repo.ID)
	if err != nil {
		return err
	}
	q.say("Withdrew %s. Issues that were filed stay open.", words.Count(cleared, "item"))
	return q.result(tally{cleared})
}
