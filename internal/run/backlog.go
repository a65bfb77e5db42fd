package run

import (
	"fmt"
	"slices"
	"strings"
)

// Ref names an issue or a pull request in any repository.
type Ref struct {
	Repo   Repo
	Number int
}

// UnnamedIssue stands for one whose repository the reader may not be allowed to see.
const UnnamedIssue = "an issue in another repository"

// Unnamed is the reference without its repository's name.
func (r Ref) Unnamed() Ref { return Ref{Repo: Repo{ID: r.Repo.ID}, Number: r.Number} }

// From writes the reference as GitHub does in some repository.
func (r Ref) From(here Repo) string {
	switch {
	case r.Repo.ID == here.ID:
		return fmt.Sprintf("#%d", r.Number)
	case r.Repo.Name == "":
		return UnnamedIssue
	}
	return fmt.Sprintf("%s#%d", r.Repo, r.Number)
}

// Source says who made one change wait for another.
type Source string

// The sources.
const (
	InSpec   Source = "spec"   // its Depends On section
	OnGitHub Source = "github" // a blocked-by link
	AsPart   Source = "epic"   // an epic waits for its sub-issues
)

// Links is all that a change waits for, according to one source.
type Links struct {
	Source   Source
	Blockers []Ref
	Public   []int64 // the IDs of their repositories that anyone can see
}

// MayName reports whether all who can read the issue may know a blocker's repository. GitHub shows a link to a
// private one only to those with access, but what the issue's own text says is no secret.
func (l Links) MayName(blocker Ref) bool {
	return l.Source == InSpec || slices.Contains(l.Public, blocker.Repo.ID)
}

// Resolution is what became of a blocker.
type Resolution string

// The resolutions. Work goes on once each of its blockers has landed or is excused.
const (
	Unresolved Resolution = "open"
	Landed     Resolution = "landed"
	Dropped    Resolution = "dropped" // closed without merging
	Excused    Resolution = "excused" // dropped, and a person has said to go on
)

// Blocker is something that a change waits for, or has waited for.
type Blocker struct {
	Ref
	Resolution Resolution
	Named      bool // see Links.MayName
}

// Closing is GitHub's account of whether, and how, an issue or a pull request has ended.
type Closing struct {
	Closed   bool
	Reopened bool
	Earned   bool // by a merge, a commit or Colony's audit, not just by someone's say-so
}

// Resolution also weighs the fate of Colony's latest pull request for the
// issue, since a repository may keep merges from closing issues.
func (c Closing) Resolution(pull Fate) Resolution {
	switch {
	case c.Closed && c.Earned, pull == WasMerged && !c.Reopened:
		return Landed
	case c.Closed, pull == WasClosed:
		return Dropped
	}
	return Unresolved
}

// CycleError refuses a dependency that could never be met. Its path starts and ends with the same change.
type CycleError struct{ Path []Ref }

func (e *CycleError) Error() string {
	return "That would make a cycle: " + Names(e.Path, e.Path[0].Repo, " waits for ") + "."
}

// Names joins references as they are written in some repository.
func Names(refs []Ref, here Repo, separator string) string {
	written := make([]string, len(refs))
	for i, ref := range refs {
		written[i] = ref.From(here)
	}
	return strings.Join(written, separator)
}

// Enlist begins a run that waits in the backlog for its blockers and its turn.
func Enlist(flow Flow, request Request) Move {
	r := Run{Flow: flow, Request: request, Work: Work{Grant: request.Grant, InLine: true}}
	r.proceed()
	return Move{Run: r, Event: "enlisted", Actor: request.Actor}
}

// endorsed holds work that was Colony's own idea.
func endorsed(r Run) *step {
	if !r.Request.Unendorsed {
		return nil
	}
	return block(Prepare, Unendorsed, "Colony proposed this issue, and builds nothing until it is approved.")
}

// admitted is a stage like any other, so that no command can lead round it.
func admitted(r Run) *step {
	if !r.Work.InLine {
		return nil
	}
	return &step{state: Backlogged, phase: Prepare}
}

// Admit starts a run whose blockers are out of the way and whose turn has come.
func (r Run) Admit() Move {
	r.Work.InLine = false
	r.proceed()
	return Move{Run: r, Event: "admitted"}
}

// Endorse takes a person's request for a proposed or shelved issue, as they saw it, in place of the errand's.
func (r Run) Endorse(request Request) Move {
	r.Request = request
	r.proceed()
	return Move{Run: r, Event: "approved", Actor: request.Actor}
}

// Reconsider has a waiting run ask a person while any of its blockers is
// dropped, and go back to waiting when none is. It reports whether the run moved.
func (r Run) Reconsider(dropped []Ref, here Repo) (Move, bool) {
	reason := "It waits for " + Names(dropped, here, ", ") + ", which ended without a merge."
	switch {
	case len(dropped) > 0 && (r.State == Backlogged || (r.Cause == Stranded && r.Reason != reason)):
		r.stop(Blocked, Stranded, reason)
		return Move{Run: r, Event: "stranded"}, true
	case len(dropped) == 0 && r.Cause == Stranded:
		r.proceed()
		return Move{Run: r, Event: "no longer stranded"}, true
	}
	return Move{}, false
}

// Shelve has a run that has not begun wait for the next `colony queue start`.
func (r Run) Shelve() Move {
	r.Request.Shelved, r.Request.Batch = true, 0
	return Move{Run: r, Event: "shelved"}
}

// Release undoes Shelve, under a batch's limits.
func (r Run) Release(batch int64) Move {
	r.Request.Shelved, r.Request.Batch = false, batch
	return Move{Run: r, Event: "released"}
}
