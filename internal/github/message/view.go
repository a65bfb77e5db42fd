package message

import (
	"cmp"
	"fmt"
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
	Opened   *pr.State
	Others   []run.Run // on the same change
	Report   run.Report
	Wait     backlog.Wait
	Progress []backlog.PartProgress

	Head     string             // the commit on GitHub
	Unplaced []evidence.Finding // findings that cannot be inline comments
	Repeated int                // findings that an earlier review posted
}

func viewOf(p outbox.Publication) view {
	return view{
		Run: *cmp.Or(p.Run, &run.Run{}), Change: p.Change, Pull: p.Pull, Opened: p.Opened, Others: p.Others,
		Report: p.Report, Wait: p.Wait, Progress: p.Parts,
	}
}

// Total adds up the run's phases.
func (v view) Total() run.Spend { return run.TotalSpend(v.Report.Spend) }

func (v view) Headline() string {
	if v.MergeWithdrawn() {
		return "Colony is no longer waiting to merge this"
	}
	if v.PullEnded() {
		return fmt.Sprintf("Colony's #%d was %s", v.Opened.Number, v.Opened.Outcome)
	}
	return Headline(v.Run)
}

// PullEnded reports whether the pull request that the run opened has been merged or closed.
func (v view) PullEnded() bool {
	return v.State == run.Done && v.Opened != nil && v.Opened.Outcome != pr.StillOpen
}

// MergeWithdrawn reports whether a merge that the run put off has since been called off.
func (v view) MergeWithdrawn() bool {
	return v.Cause == run.MergeLater && !v.Request.Automatic && v.Pull != nil && v.Pull.MergeHead == ""
}

// unread is something that agents were not shown.
type unread struct{ Name, Link, Address, Author, Why string }

// Unread lists all of that.
func (v view) Unread() []unread { return v.unread(func(run.Withheld) bool { return true }) }

func (v view) unread(wanted func(run.Withheld) bool) (all []unread) {
	for _, a := range v.Work.Attachments {
		if a.Unseen != "" {
			all = append(all, unread{Address: a.Address, Why: a.Unseen})
		}
	}
	for _, w := range collect.Filter(v.Request.Withheld, wanted) {
		u := unread{Name: "A comment", Link: fmt.Sprint("#", cmp.Or(w.Kind, "issuecomment-"), w.ID), Author: w.Author}
		if u.Why = w.Why; w.ID == 0 {
			u.Name, u.Link = fmt.Sprint("Issue ", w.Number), ""
		}
		if w.Number != 0 && w.Number != v.Change.Number {
			u.Link = fmt.Sprint("../issues/", w.Number, u.Link)
		}
		all = append(all, u)
	}
	return all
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
	view
	run.Reply
	Commit string
}

// Unread is narrowed to the reply's thread, if it has one.
func (v replyView) Unread() []unread {
	return v.unread(func(w run.Withheld) bool { return v.Thread == 0 || w.Thread == v.Thread })
}

// plain is for Slack.
func (v replyView) plain() string {
	if v.Changed && v.Commit != "" {
		return strings.TrimSpace(fmt.Sprintf("%s\n\nPushed %.7s.", v.Text, v.Commit))
	}
	return strings.TrimSpace(v.Text)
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
