// Package message words what Colony says: its comments, pull requests, reviews and check runs.
// It sends nothing. The texts themselves are in the templates folder.
package message

import (
	"fmt"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// Renderer writes Markdown that is safe to post, and short enough for GitHub.
type Renderer struct {
	Text markup.Text
}

// Status is the comment that Colony edits as a run goes on.
func (r Renderer) Status(p outbox.Publication) string { return r.render("status", viewOf(p)) }

// Announcement tells whoever asked that a run has stopped.
func (r Renderer) Announcement(change run.Change, stopped run.Run, report run.Report) string {
	return r.render("announcement", view{Run: stopped, Change: change, Report: report})
}

// Summary is the answer to /colony status.
func (r Renderer) Summary(p outbox.Publication) string { return r.render("summary", viewOf(p)) }

// Help is the answer to /colony help.
func (r Renderer) Help() string { return r.render("help", view{}) }

// Lessons is the answer to /colony lessons.
func (r Renderer) Lessons(lessons []run.Memory) string { return r.render("lessons", lessons) }

// Review is the body of a review. It lists the findings that are not inline comments, and counts those posted before.
func (r Renderer) Review(d pr.Delivery, unplaced []evidence.Finding, repeated int) string {
	return r.render("review", view{Run: d.Run, Head: d.Head.SHA, Unplaced: unplaced, Repeated: repeated})
}

// Finding is an inline comment of a review.
func (r Renderer) Finding(f evidence.Finding) string { return r.render("inline", f) }

// Replies are those of the builder's that a move has made it time to send.
func (r Renderer) Replies(change run.Change, before, after run.Run) (notices []run.Notice) {
	for _, i := range after.RepliesDue(before) {
		v := replyView{Reply: after.Work.Replies[i], view: view{Run: after, Change: change}}
		if pushed := after.Work.PullRequest; after.Work.Delivered && after.Work.Changed() && !v.AtOnce {
			v.Commit = pushed.Head
		}
		switch notice := (run.Notice{Key: replyKey(after, i), Number: v.Number, Thread: v.Thread}); {
		case v.Thread == 0 && v.Number == 0:
			notices = append(notices, run.Notice{Key: v.Remark, Body: v.plain(), Private: true})
		case !v.Silent():
			notice.Body = r.render("reply", v)
			notices = append(notices, notice)
		}
	}
	return notices
}

// FromDashboard repeats what somebody has typed there.
func (r Renderer) FromDashboard(sender string, verb command.Verb, text string) string {
	return r.render("from dashboard", struct {
		Sender, Text string
		Verb         command.Verb
	}{sender, text, verb})
}

// Noted tells somebody who has spoken to a run that it cannot answer yet.
func (r Renderer) Noted(held run.Run) string { return r.render("noted", view{Run: held}) }

// Confirm tells a reporter who has answered a run's question that a maintainer must too.
func (r Renderer) Confirm(asking run.Run) string { return r.render("confirm", view{Run: asking}) }

// Origin says where one of Colony's pull requests came from.
func (r Renderer) Origin(build run.Run, report run.Report) string {
	return r.render("origin", view{Run: build, Report: report})
}

// Check words the check run for work that has been verified.
func (r Renderer) Check(d pr.Delivery) (title, summary string) {
	return r.Text.Title(checkTitle(d.Run), 200), r.render("check", view{Run: d.Run, Head: d.Head.SHA})
}

func checkTitle(r run.Run) string {
	if caveats := r.Caveats(); len(caveats) > 0 {
		return caveats[0]
	}
	const noGo = "The pull request as a whole has no GO yet. "
	verdict := noGo + "No blockers"
	switch {
	case r.Approves():
		verdict = "GO"
	case r.Work.CurrentDecision() != nil:
		verdict = noGo + "GO for Colony's own commits"
	case r.Work.StartApproved:
		verdict = "No blockers"
	}
	gates := *r.Work.CurrentVerification()
	switch {
	case len(gates.Gates) == 0:
		return verdict + ", but there are no gates"
	case len(gates.Ran()) == 0:
		return verdict + ", but Colony ran no gate: " + gateSummary(gates)
	}
	return verdict + ": " + gateSummary(gates)
}

// MergeGroup is the summary of a check run that repeats a pull request's result for the merge queue.
func MergeGroup(pull pr.Facts) string {
	return fmt.Sprintf("This is the result for %s, the head of #%d. Colony has not run the gates on the merge group.",
		pull.Head, pull.Number)
}

// IssueBody is the text of an issue that Colony files. The origin must be safe already.
func (r Renderer) IssueBody(body, origin string) string {
	return fmt.Sprintf("<sub>Filed by Colony, %s.</sub>\n\n%s", origin, r.Text.Prose(body, maxBody-1000))
}
