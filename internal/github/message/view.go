package message

import (
	"cmp"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/collect"
)

// view is what the templates see of a run.
type view struct {
	run.Run
	Change   run.Change
	Pull     *pr.State
	Others   []run.Run // on the same change
	Report   run.Report
	Wait     backlog.Wait
	Progress []backlog.PartProgress

	Head     string             // the commit on GitHub
	Template string             // the repository's own for a pull request, filled in and safe
	Unplaced []evidence.Finding // findings that cannot be inline comments
	Repeated int                // findings that an earlier review posted
}

func viewOf(p outbox.Publication) view {
	return view{
		Run: *cmp.Or(p.Run, &run.Run{}), Change: p.Change, Pull: p.Pull, Others: p.Others,
		Report: p.Report, Wait: p.Wait, Progress: p.Parts,
	}
}

// Total adds up the run's phases.
func (v view) Total() run.Spend { return run.TotalSpend(v.Report.Spend) }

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

// UnseenImages lists the task's images that could not be fetched.
func (v view) UnseenImages() []run.Image {
	return collect.Filter(v.Work.Images, func(i run.Image) bool { return i.Unseen != "" })
}

// SuggestedBudget is a round figure that leaves the run as much again as it was first given.
func (v view) SuggestedBudget() int64 {
	return int64((max(v.Report.Spent+v.Policy.Budget.PerRun, v.Cap()) + money.Dollar - 1) / money.Dollar)
}

// AllowLine is the setting that would let the run reach the hosts that it was refused.
func (v view) AllowLine() string {
	hosts := slices.Concat(v.Policy.AllowedHosts, v.Report.RefusedHosts)
	return `network: {allow: ["` + strings.Join(hosts, `", "`) + `"]}`
}

// replyView is an agent's reply, with the commit that Colony really pushed, if any.
type replyView struct {
	run.Reply
	Commit string
}

// Cap is the total that the run's spending counts towards.
func (v view) Cap() money.Amount {
	if epic := v.Report.Epic; epic != nil {
		return epic.Budget().PerRun
	}
	return v.Budget().PerRun
}

func (v view) WaitsFor() string {
	v.Wait.Blockers = v.Wait.Published
	return WaitsFor(v.Change, v.Run, v.Wait)
}
