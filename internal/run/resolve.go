package run

import (
	"fmt"
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

// Combination is how the run's work was put together with other people's.
type Combination struct {
	Conflicts []string     `json:"conflicts"`
	Combined  vcs.Commit   `json:"combined"` // git's own result, before any agent touched it
	Carried   *vcs.Carried `json:"carried"`
	Overtaken int          `json:"overtaken"`
}

// combined merges the base branch in, or puts the run's work on top of what a person has pushed.
func combined(r Run) *step {
	switch {
	case r.Work.Carried != nil:
		return enter(ResolvePhase, "Putting Colony's work on top of the new commits.")
	case r.Work.Merging() && !r.Work.Changed():
		return enter(ResolvePhase, "Merging %s into the branch.", r.Work.BaseBranch)
	}
	return nil
}

// Resolved is the outcome of resolve.
type Resolved struct {
	Edit
	Combined  vcs.Commit
	Conflicts []string
}

func (o Resolved) record(r *Run) {
	w := &r.Work
	// It is the change that was judged, and its pull request would have met that base anyway.
	if r.Flow.OpensPull() && len(o.Conflicts) == 0 {
		w.carryVerdicts(w.Carried.Subject(), o.Head)
	} else {
		o.apply(w)
	}
	w.Combined, w.Conflicts, w.Carried = o.Combined, o.Conflicts, nil
}

// maxOvertakes keeps a run from chasing a busy branch for ever.
const maxOvertakes = 3

// Overtaken is the outcome of deliver when the branch that the run stands on has
// moved in a way that bars its push. The run prepares again, and carries its work over.
type Overtaken struct{}

func (Overtaken) record(r *Run) {
	if r.Work.carryOver(); r.Work.Overtaken%maxOvertakes == 0 {
		r.stop(Blocked, Tripped, fmt.Sprintf("The branch has moved %d times while Colony worked on it.", r.Work.Overtaken))
	}
}

func (w *Work) carryOver() {
	if !w.Merging() { // a merge is simply made again
		w.Carried = &vcs.Carried{From: w.Start, To: w.Head}
	}
	w.MergeBase, w.Head, w.Incoming, w.Offer = vcs.Commit{}, w.Start, vcs.Commit{}, nil
	w.Overtaken++
}

// carryVerdicts moves the work to a head that no agent had a hand in, with the review and the decision that it had.
func (w *Work) carryVerdicts(from evidence.Subject, head vcs.Commit) {
	w.Head = head
	if w.Decision != nil && w.Decision.Subject == from {
		decision := *w.Decision
		decision.Subject, w.Decision = w.Subject(), &decision
	}
	if last := len(w.Rounds) - 1; last >= 0 && w.Rounds[last].Subject == from {
		w.Rounds = slices.Clone(w.Rounds)
		w.Rounds[last].Subject = w.Subject()
	}
}
