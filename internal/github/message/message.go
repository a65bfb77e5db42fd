// Package message words what Colony says: its comments, pull requests, reviews and check runs.
// It sends nothing. The texts themselves are in the templates folder.
package message

import (
	"fmt"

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

// PullBody describes a new pull request.
func (r Renderer) PullBody(d pr.Delivery, report run.Report) string {
	v := view{Run: d.Run, Change: d.Change, Report: report, Head: d.Head.SHA, Template: r.fillTemplate(d)}
	return r.render("pull request", v)
}

// Review is the body of a review. It lists the findings that are not inline comments, and counts those posted before.
func (r Renderer) Review(d pr.Delivery, unplaced []evidence.Finding, repeated int) string {
	return r.render("review", view{Run: d.Run, Head: d.Head.SHA, Unplaced: unplaced, Repeated: repeated})
}

// Finding is an inline comment of a review.
func (r Renderer) Finding(f evidence.Finding) string { return r.render("inline", f) }

// Reply is an agent's answer in a review thread.
func (r Renderer) Reply(d pr.Delivery, reply run.Reply) string {
	v := replyView{Reply: reply}
	if d.Run.Work.Changed() {
		v.Commit = d.Head.SHA
	}
	return r.render("reply", v)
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
