package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// SpecBatch works through a folder of specs, one verified commit after another on one branch.
// It keeps no state of its own: what is done is in the branch's history, and what is half done is a paused run.
type SpecBatch struct {
	Folder string
	Branch string
	Specs  []Spec

	MaxSpecs  int // zero for no limit, like MaxTokens and Idle
	MaxTime   time.Duration
	MaxCost   money.Amount
	MaxTokens int64
	Idle      time.Duration
}

// SpecStatus is what a batch made of a spec.
type SpecStatus string

// The statuses.
const (
	Built      SpecStatus = "built"
	DoneBefore SpecStatus = "already done"
	Stuck      SpecStatus = "stuck"
	Waiting    SpecStatus = "held up"   // by a spec that it depends on
	Begun      SpecStatus = "half done" // and paused
	NotReached SpecStatus = "not reached"
)

// SpecResult is the story of one spec.
type SpecResult struct {
	Spec   string       `json:"spec"`
	Status SpecStatus   `json:"fate"`
	Commit string       `json:"commit,omitempty"`
	Run    int64        `json:"run,omitempty"`
	Cost   money.Amount `json:"microdollars"`
	Detail string       `json:"detail,omitempty"`
}

// BatchResult is what a batch leaves.
type BatchResult struct {
	Branch   string       `json:"branch"`
	Stopped  string       `json:"stopped"` // why, if it was before the last spec
	Spent    money.Amount `json:"spent_microdollars"`
	Reported bool         `json:"cost_is_the_agents_own_report"`
	Results  []SpecResult `json:"specs"`
}

// Count counts the specs that have any of the statuses.
func (b BatchResult) Count(statuses ...SpecStatus) int {
	return len(collect.Filter(b.Results, func(r SpecResult) bool { return slices.Contains(statuses, r.Status) }))
}

// Interrupted is why a batch stops at Ctrl-C.
const Interrupted = "it was interrupted"

// batchRun is a batch under way.
type batchRun struct {
	*Session
	SpecBatch
	BatchResult
	start   run.Request
	earlier map[string]run.Run // what other batches left unfinished, by its trailer
	batch   int64
	tried   int
}

// RunSpecs carries a batch out. follow returns when a run has stopped, or with its context's error.
func (b *Session) RunSpecs(
	ctx context.Context, n SpecBatch, follow func(context.Context, int64) error,
) (BatchResult, error) {
	s := &batchRun{Session: b, SpecBatch: n, BatchResult: BatchResult{Branch: n.Branch}}
	if err := s.begin(ctx); err != nil {
		return s.BatchResult, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer s.Store.Clock.AfterFunc(n.MaxTime, func() { cancel(context.DeadlineExceeded) }).Stop()
	lasting := context.WithoutCancel(ctx)
	for i := s.next(); i >= 0; i = s.next() {
		if s.Stopped = s.limit(ctx); s.Stopped != "" {
			break
		}
		id, err := s.take(lasting, s.Specs[i])
		if err == nil {
			err = follow(ctx, id)
		}
		if ctx.Err() != nil {
			err = s.Store.PauseAll(lasting, You)
		}
		if err = cmp.Or(err, s.settle(lasting, &s.Results[i], id)); err != nil {
			return s.BatchResult, err
		}
	}
	s.explain()
	return s.BatchResult, nil
}

func (s *batchRun) begin(ctx context.Context) (err error) {
	if s.start, err = s.Request(ctx); err != nil {
		return err
	}
	tip := "HEAD"
	if s.Unmerged(ctx, s.SpecBatch.Branch) {
		tip = "refs/heads/" + s.SpecBatch.Branch
	}
	done, err := s.specsDone(ctx, tip, "HEAD")
	if err != nil {
		return err
	}
	if tip != "HEAD" { // otherwise it has been merged, and simply moves on to the current commit
		s.start.Base = s.SpecBatch.Branch
	}
	unfinished, err := s.Store.Unfinished(ctx, repoID)
	s.earlier = map[string]run.Run{}
	for _, e := range unfinished {
		s.earlier[e.Run.Request.Checkout().Trailer] = e.Run
	}
	for _, spec := range s.Specs {
		account := SpecResult{Spec: spec.Name, Status: NotReached, Commit: done[s.path(spec)]}
		switch {
		case account.Commit != "" || spec.Marked:
			account.Status = DoneBefore
			if left, found := s.earlier[specTrailer+s.path(spec)]; found {
				err = errors.Join(err, s.Cancel(ctx, left.ID, "Its spec is done."))
			}
		case spec.FirstError() != "":
			account.Status, account.Detail = Stuck, "The spec has an error. "+spec.FirstError()
		}
		s.Results = append(s.Results, account)
	}
	if err != nil {
		return err
	}
	batch, err := s.Store.EnsureBatch(ctx, "specs-"+rand.Text(), s.MaxCost)
	if s.batch = batch.ID; err != nil || s.MaxTokens == 0 {
		return err
	}
	return s.Store.LimitTokens(ctx, s.batch, s.MaxTokens)
}

// Unmerged reports whether a branch exists, and has commits that the current one lacks. A batch then goes on from it.
func (c Checkout) Unmerged(ctx context.Context, branch string) bool {
	_, err := c.git(ctx, "merge-base", "--is-ancestor", "refs/heads/"+branch, "HEAD")
	return err != nil && c.hasBranch(ctx, branch)
}

// path is a spec's name from the checkout's root.
func (s *batchRun) path(spec Spec) string {
	file, _ := filepath.Abs(filepath.Join(s.Folder, spec.Name))
	folder, _ := filepath.EvalSymlinks(filepath.Dir(file))
	file, _ = filepath.Rel(s.Dir, filepath.Join(folder, filepath.Base(file))) // both are absolute
	return strings.Join(strings.Fields(filepath.ToSlash(file)), " ")
}

// waitsFor lists what a spec depends on that is not done.
func (s *batchRun) waitsFor(i int) []string {
	return slices.DeleteFunc(slices.Clone(s.Specs[i].After), func(name string) bool {
		return slices.ContainsFunc(s.Results,
			func(a SpecResult) bool { return a.Spec == name && (a.Status == Built || a.Status == DoneBefore) })
	})
}

// next is the most urgent spec that can be begun, or -1.
func (s *batchRun) next() int {
	for i, account := range s.Results {
		if account.Status == NotReached && len(s.waitsFor(i)) == 0 {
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
	case s.Stopped == "" && s.MaxSpecs > 0 && s.tried >= s.MaxSpecs:
		return "it reached -n"
	}
	return s.Stopped
}

// take carries on with a spec's earlier run if that still fits, and otherwise starts one.
func (s *batchRun) take(ctx context.Context, spec Spec) (int64, error) {
	request, here := s.start, *s.start.Local
	here.Onto, here.Trailer, here.Idle = s.SpecBatch.Branch, specTrailer+s.path(spec), s.Idle
	request.Title, request.Body, request.Batch, request.Local = spec.Title, markup.Visible(spec.Text), s.batch, &here
	earlier, found := s.earlier[here.Trailer]
	asked := earlier.Request
	same := found && asked.Body == request.Body && asked.Checkout().Onto == here.Onto
	if same && !earlier.CanCarryOn() && slices.Equal(asked.Checkout().Pins, here.Pins) { // it would only be paid for again
		return earlier.ID, nil
	}
	s.tried++
	base, err := here.Pins[0], error(nil)
	if request.Base != here.Home {
		base, err = s.Pin(ctx, request.Base)
	}
	switch {
	case err != nil:
		return 0, err
	case same && earlier.CanCarryOn() && (!earlier.Prepared() || earlier.Work.MergeBase.SHA == base.SHA):
		return earlier.ID, s.Store.Control(ctx, earlier.ID, func(r run.Run, _ money.Amount) (run.Move, error) {
			if r.Request.Batch = s.batch; !r.Prepared() {
				r.Request.Base, r.Request.Local = request.Base, &here
			}
			r.Policy.Timeouts.Idle = cmp.Or(s.Idle, r.Policy.Timeouts.Idle)
			return r.CarryOn(You), nil
		})
	case found:
		if err := s.Cancel(ctx, earlier.ID, "The spec or the branch has changed since."); err != nil {
			return 0, err
		}
	}
	return s.Begin(ctx, s.Repo(), run.BuildFlow, request)
}

// settle notes what a run that has stopped came to.
func (s *batchRun) settle(ctx context.Context, account *SpecResult, id int64) error {
	detail, err := s.Reader().Run(ctx, id)
	if err != nil {
		return err
	}
	batch, err := s.Store.Batch(ctx, s.batch)
	r := detail.Entry.Run
	account.Run, account.Cost, account.Detail, s.Spent = id, detail.Cost, r.Reason, batch.Spent
	s.Reported = s.Reported || detail.Reported
	switch {
	case r.Work.Delivered:
		account.Status, account.Commit, account.Detail, s.start.Base = Built, r.Work.PullRequest.Head, "", s.SpecBatch.Branch
	case r.Cause == run.BadSpec && strings.HasPrefix(r.Reason, run.HoldsAlready):
		account.Status, account.Detail = DoneBefore, "Its acceptance criteria hold already."
		err = errors.Join(err, s.Cancel(ctx, id, account.Detail))
	case r.State == run.Paused:
		account.Detail = ""
	case r.Cause == run.PushRefused: // so would every other spec be, once it had been paid for
		s.Stopped = s.SpecBatch.Branch + " could not be written"
	case r.Cause == run.OverBudget && batch.Spent >= batch.MaxCost:
		s.Stopped = "it reached --max-budget"
	case r.Cause == run.OverBudget && batch.OutOfTokens():
		s.Stopped = "it reached --max-tokens"
	default:
		account.Status = Stuck
		if v := r.Work.CurrentVerification(); v != nil {
			for _, c := range v.Criteria.Unmet() {
				account.Detail += "\n- " + c.Text + " (" + c.Got + ")"
			}
		}
	}
	return err
}

// explain says of each spec that is left whether it was begun, or what it was waiting for.
func (s *batchRun) explain() {
	for i := range s.Results {
		if s.Results[i].Status == NotReached && s.Results[i].Run != 0 {
			s.Results[i].Status = Begun
		} else if waits := s.waitsFor(i); s.Results[i].Status == NotReached && len(waits) > 0 {
			s.Results[i].Detail = "It depends on " + strings.Join(waits, ", ") + "."
			if s.Stopped == "" {
				s.Results[i].Status = Waiting
			}
		}
	}
}
