package message

import (
	"fmt"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/text/words"
)

var causeHeadlines = map[run.Cause]string{
	run.Question:         "Colony has a question",
	run.Obstacle:         "Colony cannot go on",
	run.NotReady:         "Colony cannot continue until this is fixed",
	run.BadSpec:          "The issue's spec has a problem",
	run.Tripped:          "Colony stopped after repeated failures",
	run.OverBudget:       "Colony reached its budget",
	run.OverCallCap:      "Colony reached its budget",
	run.OverTokens:       "Colony reached its budget",
	run.PlanRejected:     "Colony's plan did not pass its review",
	run.Unapproved:       "Colony's plan is ready for approval",
	run.RedGates:         "Colony could not get the gates to pass",
	run.Unmet:            "Colony could not meet the acceptance criteria",
	run.Unsafe:           "Colony will not push this work",
	run.Circling:         "Colony's fixes keep undoing each other",
	run.Held:             "This work has changes that a maintainer must allow",
	run.NoGo:             "Colony decided NO-GO: the work is not ready",
	run.DeliveryOff:      "Colony is ready to deliver",
	run.PushRefused:      "Colony could not push",
	run.Stranded:         "Something that this depends on was not merged",
	run.AwaitingApproval: "Colony proposes this",
	run.Unfinished:       "Colony's audit still finds gaps",
	run.Completed:        "Colony's audit found this epic complete",
	run.Empty:            "Colony made no change",
	run.PlanOnly:         "Colony wrote a plan",
	run.Proposed:         "Colony has a proposal",
	run.Pushed:           "Colony pushed to this pull request",
	run.Offered:          "Colony has a patch",
	run.Posted:           "Colony reviewed this pull request",
	run.Needless:         "Colony had nothing to do",
	run.Impossible:       "Colony cannot fix this",
	run.Rerun:            "Colony is running CI again",
	run.Merged:           "Colony merged this pull request",
	run.Enqueued:         "Colony put this in the merge queue",
	run.MergeLater:       "Colony will merge this when it is ready",
	run.NotMerged:        "Colony did not merge this",
	run.Branched:         "Colony finished the work",
	run.Checked:          "Colony ran the gates",
	run.Suspension:       "Colony is suspended",
}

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
	case r.State == run.Backlogged && r.Underway():
		return "Colony is working through the sub-issues"
	case r.State == run.Backlogged:
		return "Colony has this in its backlog"
	case r.Cause != "":
		return causeHeadlines[r.Cause]
	case r.Stopping():
		return "Colony is stopping"
	case r.State == run.Running:
		return "Colony is working: " + string(r.Phase)
	case r.State == run.Cancelled && r.Failed():
		return causeHeadlines[r.Work.BlockedBy] + ", and its run was cancelled"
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
	case len(wait.Blockers) > 0:
		return "It waits for " + run.Names(wait.Blockers, change.Repo, ", ") + " to be merged."
	case wait.Paced:
		return "It waits for reviewers: no build starts while Colony has " + limit +
			" open or under way here (`max_open_prs`)."
	}
	return fmt.Sprintf("It waits for its turn, at priority P%d: for a free worker, and for Colony to have fewer than "+
		"%s open here.", r.Request.Priority, limit)
}
