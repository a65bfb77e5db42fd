package publish

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// view is what the templates see of a run.
type view struct {
	run.Run
	Change   run.Change
	Pull     *pr.State
	Others   []run.Run // on the same change
	Report   store.Report
	Total    run.Spend
	Wait     store.Wait
	Progress []store.PartProgress

	Head     string             // the commit on GitHub
	Template string             // the repository's own for a pull request, filled in and safe
	Strays   []evidence.Finding // findings that cannot be inline comments
	Repeated int                // findings that an earlier review posted
}

func newView(change run.Change, r run.Run, report store.Report) view {
	return view{Run: r, Change: change, Report: report, Total: run.TotalSpend(report.Spend)}
}

var causeHeadlines = map[run.Cause]string{
	run.Question:         "Colony has a question",
	run.Obstacle:         "Colony cannot go on",
	run.NotReady:         "Colony needs something mended",
	run.BadSpec:          "The spec needs mending",
	run.Tripped:          "Colony stopped after repeated failures",
	run.OverBudget:       "Colony reached its budget",
	run.OverCallCap:      "Colony reached its budget",
	run.OverTokens:       "Colony reached its budget",
	run.PlanRejected:     "Colony's plan did not pass its review",
	run.Unapproved:       "Colony's plan is ready for approval",
	run.RedGates:         "Colony could not get the gates to pass",
	run.Unmet:            "Colony could not meet the acceptance criteria",
	run.Unsafe:           "Colony will not push this work",
	run.Circling:         "Colony's fixes are going in a circle",
	run.Held:             "Colony is holding this work for you",
	run.NoGo:             "Colony decided NO-GO",
	run.DeliveryOff:      "Colony is ready to deliver",
	run.PushRefused:      "Colony could not push",
	run.Stranded:         "What this waits for was not merged",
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
	run.Impossible:       "Colony cannot put this right",
	run.Rerun:            "Colony is running CI again",
	run.Merged:           "Colony merged this pull request",
	run.Enqueued:         "Colony put this in the merge queue",
	run.MergeLater:       "Colony will merge this when it is ready",
	run.NotMerged:        "Colony did not merge this",
	run.Branched:         "Colony finished the work",
	run.Checked:          "Colony ran the gates",
	run.Suspension:       "Colony is suspended",
}

// Headline is for the templates.
func (v view) Headline() string {
	if v.MergeWithdrawn() {
		return "Colony is no longer waiting to merge this"
	}
	return Headline(v.Run)
}

// MergeWithdrawn reports whether a merge that the run put off has since been called off.
func (v view) MergeWithdrawn() bool {
	return v.Cause == run.MergeLater && !v.Request.Automatic && v.Pull != nil && v.Pull.MergeHead == ""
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

// Findings sums up the review of the work as it stands.
func (v view) Findings() string { return findingSummary(*v.Work.CurrentRound()) }

// UnseenImages lists the task's images that could not be fetched.
func (v view) UnseenImages() []run.Image {
	return slices.DeleteFunc(slices.Clone(v.Work.Images), func(i run.Image) bool { return i.Unseen == "" })
}

// Agent names the runner, its version and the model of a phase, if it has any.
func (v view) Agent(phase run.Phase) string {
	agent := v.Policy.Agents[phase]
	return strings.Join(strings.Fields(string(agent.Runner)+" "+agent.Version+" "+agent.Model), " ")
}

// SuggestedBudget is a round figure that leaves the run as much again as it was first given.
func (v view) SuggestedBudget() int64 {
	return int64((max(v.Report.Spent+v.Policy.Budget.PerRun, v.Cap()) + money.Dollar - 1) / money.Dollar)
}

// AllowLine is the setting that would let the run reach the hosts that it was refused.
func (v view) AllowLine() string {
	return `network: {allow: ["` + strings.Join(slices.Concat(v.Policy.AllowedHosts, v.Report.RefusedHosts), `", "`) + `"]}`
}

// criterionRow is a criterion with its results. Either may be nil.
type criterionRow struct {
	evidence.Criterion
	OnBase, OnHead *evidence.CriterionResult
}

// Criteria lists every criterion, in the order in which they were written.
func (v view) Criteria() []criterionRow {
	var onHead []evidence.CriterionResult
	if verification := v.Work.CurrentVerification(); verification != nil {
		onHead = verification.Criteria
	}
	if round := v.Work.CurrentRound(); round != nil {
		onHead = slices.Concat(onHead, round.Criteria)
	}
	find := func(results []evidence.CriterionResult, c evidence.Criterion) *evidence.CriterionResult {
		if i := slices.IndexFunc(results, func(r evidence.CriterionResult) bool { return r.Criterion == c }); i >= 0 {
			return &results[i]
		}
		return nil
	}
	var rows []criterionRow
	for _, c := range v.Work.Spec.Criteria {
		rows = append(rows, criterionRow{Criterion: c, OnBase: find(v.Work.Spec.OnBase, c), OnHead: find(onHead, c)})
	}
	return rows
}
