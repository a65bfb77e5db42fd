package message

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/text/datafile"
	"colony.example/colony/internal/text/words"
)

//go:embed headlines.toml
var headlinesFile string

var causeHeadlines = datafile.Lazy[map[run.Cause]string](headlinesFile)

// Causes lists all that a run can stop or end for.
func Causes() []run.Cause { return slices.Sorted(maps.Keys(causeHeadlines())) }

// Headline says in a few words where a run stands.
func Headline(r run.Run) string {
	switch {
	case r.Cause == run.Opened && r.Work.PullRequest.Draft:
		return fmt.Sprintf("Colony opened #%d as a draft", r.Work.PullRequest.Number)
	case r.Cause == run.Opened || r.Cause == run.Adopted:
		return fmt.Sprintf("Colony opened #%d", r.Work.PullRequest.Number)
	case r.Cause == run.AlreadyOpen:
		return fmt.Sprintf("Colony already has #%d open", r.Work.PullRequest.Number)
	case r.Cause == run.Unapproved && r.Flow == run.EpicFlow:
		return "Colony's split is ready for approval"
	case r.Cause == run.Unapproved && r.Work.Plan == nil:
		return "Colony waits for approval to build this"
	case r.State == run.Backlogged && r.Underway():
		return "Colony is working through the sub-issues"
	case r.State == run.Backlogged:
		return "Colony has this in its backlog"
	case r.Cause != "":
		return causeHeadlines()[r.Cause]
	case r.Stopping():
		return "Colony is stopping"
	case r.State == run.Running:
		return "Colony is working: " + string(r.Phase)
	case r.State == run.Cancelled && r.Failed():
		return causeHeadlines()[r.Work.BlockedBy] + ", and its run was cancelled"
	case r.State == run.Cancelled:
		return "Colony's run was cancelled"
	}
	return "Colony is " + string(r.State)
}

// WaitsFor says what keeps a run in the backlog.
func WaitsFor(change run.Change, r run.Run, wait backlog.Wait) string {
	limit := words.Count(wait.MaxOpenPRs, "pull request")
	switch {
	case r.Request.OnHold:
		return "It waits for `colony queue start`."
	case r.Request.Checkout().Stacked:
		return "It waits for the build before it, to go on top of that."
	case len(wait.Blockers) > 0:
		return "It waits for " + run.Names(wait.Blockers, change.Repo, ", ") + " to be merged."
	case wait.Paced:
		return "It waits for reviewers: no build starts while Colony has " + limit +
			" open or under way here (`max_open_prs`)."
	}
	return fmt.Sprintf("It waits for its turn, at priority P%d: for a free worker, and for Colony to have fewer than "+
		"%s open here.", r.Request.Priority, limit)
}
