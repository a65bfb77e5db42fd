package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/ui/report"
)

const followInterval = 50 * time.Millisecond

// item is one run, or an external request that has none yet, as the commands show it.
type item struct {
	Repo     string    `json:"repository"`
	Number   int       `json:"number"` // zero while it has no issue
	Run      int64     `json:"run"`    // zero for an external request
	Title    string    `json:"title"`
	Flow     run.Flow  `json:"flow"`
	State    run.State `json:"state"`
	Priority int       `json:"priority"`
	Detail   string    `json:"detail"`

	failed bool
}

func itemOf(e store.Entry) item {
	r := e.Run
	it := item{
		Repo: e.Change.Repo.String(), Run: r.ID, Number: max(e.Change.Number, 0), Title: r.Request.Title,
		Flow: r.Flow, State: r.State, Priority: r.Request.Priority,
	}
	it.failed = r.Flow.OpensPull() && r.Failed() && r.Cause != run.OverBudget && r.State != run.Cancelled
	switch it.Detail = message.Headline(r) + "."; {
	case r.State == run.Backlogged:
		it.Detail = message.WaitsFor(e.Change, r, e.Wait)
	case r.Cause == run.Branched:
		it.Detail = r.Reason
	case r.Cause == run.AwaitingApproval && r.Request.Local != nil:
	// These have no comment in which to say why.
	case (r.Flow == run.ProposeFlow || r.Request.Local != nil) && !r.State.Scheduled():
		it.Detail += " " + r.Reason
	}
	if r.Work.Proposal != nil {
		it.Title = cmp.Or(r.Work.Proposal.Title, it.Title)
	}
	return it
}

func (it item) name() string {
	if it.Number == 0 && !strings.Contains(it.Repo, "/") && it.Run != 0 {
		return fmt.Sprint("run ", it.Run)
	}
	if it.Number == 0 {
		return it.Repo
	}
	return fmt.Sprintf("%s#%d", it.Repo, it.Number)
}

// await polls, since the work may be another process's.
func await(ctx context.Context, done func() (bool, error)) error {
	for ticks := time.Tick(followInterval); ; {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
	}
}

// batchReport is how a batch stands.
type batchReport struct {
	backlog.Batch
	Runs   []item `json:"runs"`
	Report string `json:"report"`
}

// followBatch reports on a batch until it is over. After Ctrl-C the batch starts nothing more.
func (c *backlogSession) followBatch(ctx context.Context, id int64) (now batchReport, err error) {
	said, lasting, watched := map[int64]string{}, context.WithoutCancel(ctx), map[int64]bool{}
	poll := func() (over bool, err error) {
		if over, err = c.store.BatchOver(lasting, id); err != nil {
			return false, err
		}
		if now.Batch, err = c.store.Batch(lasting, id); err != nil {
			return false, err
		}
		entries, err := c.store.BatchRuns(lasting, id)
		now.Runs = make([]item, len(entries))
		for i, e := range entries {
			it := itemOf(e)
			if now.Runs[i] = it; said[e.Run.ID] != it.Detail && (!c.attended() || e.Run.State != run.Running) {
				said[e.Run.ID] = it.Detail
				c.say("%s: %s", it.name(), it.Detail)
			}
		}
		if err == nil && c.attended() && ctx.Err() == nil {
			err = c.attend(ctx, entries, watched)
		}
		return over, err
	}
	if err = await(ctx, poll); errors.Is(err, context.Canceled) {
		if c.open != nil { // nothing would be left to finish its runs
			err = c.store.PauseAll(lasting, local.You)
		} else {
			err = c.store.InterruptBatch(lasting, id)
		}
		if err == nil {
			_, err = poll()
		}
	}
	return now, err
}

// sumUp tells what a batch has come to. It fails a checkout's as `colony run` would fail one of its builds.
// A server's builds speak for themselves on GitHub.
func (c *backlogSession) sumUp(ctx context.Context, title string, ended batchReport, next []report.Advice) error {
	ctx = context.WithoutCancel(ctx)
	batch, err := report.Reader{Store: c.store, Scope: store.Everything}.Batch(ctx, ended.Batch)
	if err != nil {
		return err
	}
	batch.Title, batch.Began, batch.Next = title, c.began, next
	if ended.Report, err = c.tellBatch(ctx, &batch); err == nil {
		err = c.result(ended)
	}
	failed := ended.Ended == backlog.Interrupted ||
		slices.ContainsFunc(ended.Runs, func(it item) bool { return it.failed })
	if err == nil && c.server == nil && failed {
		return errSaid
	}
	return err
}

func (c *backlogSession) attended() bool { return c.open != nil && c.interactive() }

// attend shows one of a checkout's running builds in the live view, or asks about a proposal.
func (c *backlogSession) attend(ctx context.Context, entries []store.Entry, asked map[int64]bool) error {
	for _, e := range entries {
		switch r := e.Run; {
		case r.State == run.Running:
			return c.follow(ctx, r.ID)
		case r.Cause == run.AwaitingApproval && !asked[r.ID]:
			asked[r.ID] = true
			c.print("\n%s\n", r.Request.Title)
			c.quote(r.Request.Body)
			c.print("")
			switch agreed, err := c.confirm(ctx, "Build it?", true); {
			case err != nil:
				return context.Canceled
			case agreed:
				return c.open.Resume(ctx, r.ID, local.Resumption{})
			}
			return c.open.Cancel(ctx, r.ID, "It was turned down.")
		}
	}
	return nil
}
