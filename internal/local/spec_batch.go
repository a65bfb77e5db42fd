package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/ui/report"
)

// SpecBatch works through a folder of specs, one verified commit after another on one branch.
// It keeps no state of its own: what is done is in the branch's history, and what is half done is a paused run.
type SpecBatch struct {
	Folder string
	Branch string
	Specs  []Spec

	PlanOnly bool // each spec stops at its plan
	Approve  bool // the plans that wait, even if the settings ask for approval
	OpenPull bool
	Route    run.Route

	MaxSpecs  int // zero for no limit, like MaxTokens and Idle
	MaxTime   time.Duration
	MaxCost   money.Amount
	MaxTokens int64
	Idle      time.Duration
}

// Interrupted is why a batch stops at Ctrl-C.
const Interrupted = "it was interrupted"

// batchRun is a batch under way.
type batchRun struct {
	*Session
	SpecBatch
	result  report.Batch
	policy  run.Policy
	start   run.Request
	earlier map[string]run.Run // what other batches left unfinished, by its trailer
	tried   int
}

// RunSpecs carries a batch out. follow returns when a run has stopped, or with its context's error.
func (b *Session) RunSpecs(
	ctx context.Context, n SpecBatch, follow func(context.Context, int64) error,
) (report.Batch, error) {
	s := &batchRun{Session: b, SpecBatch: n}
	if err := s.begin(ctx); err != nil {
		return s.result, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer s.Store.Clock.AfterFunc(n.MaxTime, func() { cancel(context.DeadlineExceeded) }).Stop()
	lasting := context.WithoutCancel(ctx)
	for i := s.next(); i >= 0; i = s.next() {
		if s.result.Stopped = s.limit(ctx); s.result.Stopped != "" {
			break
		}
		id, err := s.take(lasting, i)
		if err == nil {
			err = follow(ctx, id)
		}
		if ctx.Err() != nil {
			err = s.Store.PauseAll(lasting, You)
		}
		if err = cmp.Or(err, s.settle(lasting, &s.result.Tasks[i], id)); err != nil {
			return s.result, err
		}
	}
	if ctx.Err() != nil && len(s.result.With(report.Begun)) > 0 {
		s.result.Stopped = s.limit(ctx)
	}
	s.explain()
	return s.result, nil
}

func (s *batchRun) begin(ctx context.Context) (err error) {
	if s.start, err = s.Request(ctx); err != nil {
		return err
	}
	if s.policy, err = s.Policy(); err != nil {
		return err
	}
	tip := "HEAD"
	if s.Unmerged(ctx, s.Branch) {
		tip = "refs/heads/" + s.Branch
	}
	done, err := s.specsDone(ctx, tip, "HEAD")
	if err != nil {
		return err
	}
	if tip != "HEAD" { // otherwise it has been merged, and simply moves on to the current commit
		s.start.Base = s.Branch
	}
	unfinished, err := s.Store.Unfinished(ctx, repoID)
	s.earlier = map[string]run.Run{}
	for _, e := range unfinished {
		s.earlier[e.Run.Request.Checkout().Trailer] = e.Run
	}
	for _, spec := range s.Specs {
		account := report.Task{Name: spec.Name, Fate: report.NotReached, Commit: done[s.path(spec)]}
		switch {
		case account.Commit != "" || spec.Marked:
			account.Fate = report.DoneBefore
			if left, found := s.earlier[specTrailer+s.path(spec)]; found {
				err = errors.Join(err, s.Cancel(ctx, left.ID, "Its spec is done."))
			}
		case spec.FirstError() != "":
			account.Fate, account.Detail = report.Stuck, "The spec has an error. "+spec.FirstError()
		}
		s.result.Tasks = append(s.result.Tasks, account)
	}
	if err != nil {
		return err
	}
	batch, err := s.Store.EnsureBatch(ctx, "specs-"+rand.Text(), s.MaxCost)
	if s.result.ID = batch.ID; err != nil || s.MaxTokens == 0 {
		return err
	}
	return s.Store.LimitTokens(ctx, s.result.ID, s.MaxTokens)
}

// Unmerged reports whether a branch exists, and has commits that the current one lacks. A batch then goes on from it.
func (c Checkout) Unmerged(ctx context.Context, branch string) bool {
	return c.hasBranch(ctx, branch) && !c.contains(ctx, "HEAD", "refs/heads/"+branch)
}

// path is a spec's name from the checkout's root.
func (s *batchRun) path(spec Spec) string {
	file, _ := filepath.Abs(filepath.Join(s.Folder, spec.Name))
	folder, _ := filepath.EvalSymlinks(filepath.Dir(file))
	file, _ = filepath.Rel(s.Dir, filepath.Join(folder, filepath.Base(file))) // both are absolute
	return strings.Join(strings.Fields(filepath.ToSlash(file)), " ")
}

// waitsFor lists what a spec depends on that is not done, and has none of some other fates.
func (s *batchRun) waitsFor(i int, others ...report.Fate) []string {
	ready := s.result.With(append(others, report.Built, report.DoneBefore)...)
	return collect.Filter(s.Specs[i].After, func(name string) bool {
		return !slices.ContainsFunc(ready, func(t report.Task) bool { return t.Name == name })
	})
}

// next is the most urgent spec that can be begun, or -1.
// One that will stop at its plan needs only the plans of those that it depends on, so that all can be read together.
func (s *batchRun) next() int {
	for i, task := range s.result.Tasks {
		var enough []report.Fate
		approved := s.earlier[specTrailer+s.path(s.Specs[i])].Work.ApprovedBy != ""
		if (s.PlanOnly || s.policy.PlanApproval || !s.policy.Phases.Implement) && !approved {
			enough = []report.Fate{report.Waiting, report.Planned}
		}
		if task.Fate == report.NotReached && len(s.waitsFor(i, enough...)) == 0 {
			return i
		}
	}
	return -1
}

func (s *batchRun) limit(ctx context.Context) string {
	switch {
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		return "it reached --max-hours"
	case ctx.Err() != nil:
		return Interrupted
	case s.result.Stopped == "" && s.MaxSpecs > 0 && s.tried >= s.MaxSpecs:
		return "it reached -n"
	}
	return s.result.Stopped
}

// take carries on with a spec's earlier run if that still fits, and otherwise starts one.
func (s *batchRun) take(ctx context.Context, i int) (int64, error) {
	spec, request, here := s.Specs[i], s.start, *s.start.Local
	here.Onto, here.Trailer = s.Branch, specTrailer+s.path(spec)
	here.Idle, here.OpenPull, here.Route = s.Idle, s.OpenPull, s.Route
	for _, name := range s.waitsFor(i) {
		here.After = append(here.After, s.path(Spec{Name: name}))
	}
	request.Title, request.Body, request.Local = spec.Title, markup.Visible(spec.Text), &here
	request.Batch, request.Approval = s.result.ID, s.PlanOnly

	earlier, found := s.earlier[here.Trailer]
	asked := earlier.Request
	same := found && asked.Body == request.Body && asked.Checkout().Onto == here.Onto
	approves := earlier.Cause == run.Unapproved && len(here.After) == 0 && !s.PlanOnly &&
		(s.Approve || !earlier.Policy.PlanApproval)
	pastItsPlan := earlier.Prepared() && (!asked.Approval || earlier.Work.ApprovedBy != "")
	// Only the person's own commits could be what a stuck spec lacked, and only once the branch has them.
	helped := !slices.Equal(asked.Checkout().Pins, here.Pins) &&
		(request.Base == here.Home || s.contains(ctx, "refs/heads/"+request.Base, here.Pins[0].SHA))
	switch {
	case same && (approves || earlier.CanCarryOn() && (!s.PlanOnly || !pastItsPlan)):
		s.tried++
		return earlier.ID, s.carryOn(ctx, earlier.ID, request, approves)
	case same && (!earlier.Failed() && earlier.Cause != run.Question || !helped):
		return earlier.ID, nil // it would only be paid for again
	case found:
		if err := s.Cancel(ctx, earlier.ID, "The spec or the branch has changed since."); err != nil {
			return 0, err
		}
	}
	s.tried++
	return s.Begin(ctx, s.Repo(), run.BuildFlow, request)
}

// carryOn has a run go on as if it were this batch's request, on top of what has been built since it began.
func (s *batchRun) carryOn(ctx context.Context, id int64, request run.Request, approve bool) error {
	base, err := request.Local.Pins[0], error(nil)
	if request.Base != request.Local.Home {
		if base, err = s.Pin(ctx, request.Base); err != nil {
			return err
		}
	}
	return s.Store.Control(ctx, id, func(r run.Run, _ money.Amount) (run.Move, error) {
		moved := r.Prepared() && r.Work.MergeBase.SHA != base.SHA && !r.MayHavePushed()
		r.Request.Batch, r.Request.Local, r.Request.Approval = request.Batch, request.Local, request.Approval
		r.Policy.Timeouts.Idle = cmp.Or(s.Idle, r.Policy.Timeouts.Idle)
		if !r.Prepared() {
			r.Request.Base = request.Base
		}
		move, err := r.CarryOn(You), error(nil)
		if approve {
			move, err = r.Approve(You)
		}
		if moved {
			move = move.Onto(request.Base)
		}
		return move, err
	})
}

// settle notes what a run that has stopped came to.
func (s *batchRun) settle(ctx context.Context, task *report.Task, id int64) error {
	detail, err := s.Reader().Run(ctx, id)
	if err != nil {
		return err
	}
	batch, err := s.Store.Batch(ctx, s.result.ID)
	*task = report.TaskOf(task.Name, detail)
	s.result.Spent, s.result.Reported = batch.Spent, s.result.Reported || detail.Reported
	stop := func(why string) { task.Fate, task.Failing, s.result.Stopped = report.Begun, nil, why }
	switch r := detail.Entry.Run; {
	case r.Work.Delivered:
		s.start.Base = s.Branch
	case r.Cause == run.BadSpec && strings.HasPrefix(r.Reason, run.HoldsAlready):
		task.Fate, task.Detail = report.DoneBefore, "Its acceptance criteria hold already."
		err = errors.Join(err, s.Cancel(ctx, id, task.Detail))
	case r.State == run.Paused && !s.PlanOnly:
		stop(fmt.Sprintf("run %d was paused", id))
	case r.Cause == run.PushRefused: // so would every other spec be, once it had been paid for
		stop("the work could not be pushed")
	case r.Cause == run.OverBudget && batch.Spent >= batch.MaxCost:
		stop("it reached --max-budget")
	case r.Cause == run.OverBudget && batch.OutOfTokens():
		stop("it reached --max-tokens")
	}
	return err
}

// explain says of each spec that is left what it was waiting for.
func (s *batchRun) explain() {
	for i := range s.result.Tasks {
		task := &s.result.Tasks[i]
		if task.Fate != report.NotReached && task.Fate != report.Waiting {
			continue
		}
		if task.After = s.waitsFor(i); task.Fate == report.NotReached && len(task.After) > 0 {
			task.Detail = "It depends on " + strings.Join(task.After, ", ") + "."
			if s.result.Stopped == "" {
				task.Fate = report.HeldUp
			}
		}
	}
}
