package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/ui/report"
)

// These leave the rest of a diff, and of a call, to its own page.
const maxShownDiff, maxShownDeeds = 60 << 10, 40

type runPage struct {
	report.Detail
	Turns     []report.Turn
	Related   []report.Row
	Diff      string
	DiffIsCut bool
	Graph     graph

	Verbs   []command.Verb
	Speaks  command.Verb // what the text box does; empty if there is none
	Draft   string       // in that box
	WhyIdle string       // the run takes no command
}

// AwaitsConsent puts what is to be approved, or was turned down, near the buttons.
func (p runPage) AwaitsConsent() bool {
	return p.Cause == run.Unapproved || p.Cause == run.AwaitingApproval || p.Cause == run.PlanRejected
}

// Judges are the calls under way that are no part of the builder's conversation.
func (p runPage) Judges() []store.CallRecord {
	return slices.DeleteFunc(p.CurrentCalls(), func(c store.CallRecord) bool {
		return slices.ContainsFunc(p.Turns, func(t report.Turn) bool { return t.Call != nil && t.Call.ID == c.ID })
	})
}

// Successor is the latest run that has taken this one's place on its issue or pull request, if any has.
func (p runPage) Successor() *report.Row {
	for _, other := range slices.Backward(p.Related) {
		if other.ID > p.ID && other.Number == p.Number && p.State.Ended() {
			return &other
		}
	}
	return nil
}

func (v visit) detail() (report.Detail, error) {
	return v.Run(v.ctx, number(v.r.PathValue("id")))
}

func (v visit) run() error {
	d, err := v.detail()
	if err != nil {
		return err
	}
	diff, err := v.Store.Artifact(v.ctx, d.ID, record.DiffArtifact)
	if err != nil {
		return err
	}
	p := runPage{
		Detail: d, Diff: markup.Cut(string(diff), maxShownDiff), DiffIsCut: len(diff) > maxShownDiff,
		Graph: epicGraph(d.Parts), Draft: v.r.PostFormValue("text"),
	}
	var failed [3]error
	p.Turns, failed[0] = v.Conversation(v.ctx, d, maxShownDeeds)
	p.Related, failed[1] = v.Related(v.ctx, d)
	if failed[2] = v.offer(&p); cmp.Or(failed[:]...) != nil {
		return cmp.Or(failed[:]...)
	}
	f := frame{Title: fmt.Sprintf("Run %d", d.ID), Section: "runs"}
	if !d.State.Ended() {
		f.Live = often
	} else if d.Work.PullRequest != nil && d.Flow.OpensPull() && d.Outcome == pr.StillOpen {
		f.Live = seldom
	}
	return show(v, "run", f, p)
}

// offer gives a page the commands that would not be refused.
func (v visit) offer(p *runPage) error {
	change := p.Entry.Change
	latest, err := v.Store.LatestRun(v.ctx, p.RepoID, change.Number)
	if err != nil || latest == nil || latest.ID != p.ID { // commands are about no other
		return err
	}
	presence, err := v.Store.Presence(v.ctx, p.RepoID)
	verbs := p.Detail.Verbs()
	switch {
	case err != nil || len(verbs) == 0:
		return err
	case presence != run.Installed:
		p.WhyIdle = "Colony cannot work on this repository just now."
		return nil
	case p.State.Ended() && v.isClosed(change):
		p.WhyIdle = fmt.Sprintf("#%d is closed. To try again, reopen it on GitHub first.", change.Number)
		return nil
	case p.TakesAnswer():
		p.Speaks = command.Answer
	case latest.Listens():
		p.Speaks = command.Say
	}
	p.Verbs = verbs
	return nil
}

// isClosed is false if GitHub is slow to say.
func (v visit) isClosed(change run.Change) bool {
	ctx, cancel := context.WithTimeout(v.ctx, 2*time.Second)
	defer cancel()
	open, err := v.Requests.GitHub.IsOpen(ctx, change.Repo, change.Number)
	return err == nil && !open
}

// cancellation is the page that asks first, with the form that it was reached by.
type cancellation struct {
	report.Row
	Stops, Text string
}

// command sends a button the way of a comment.
func (v visit) command() error {
	d, err := v.detail()
	if err != nil {
		return err
	}
	back, stops := fmt.Sprint("/runs/", d.ID), v.r.PostFormValue("stops")
	press := intake.Press{Key: v.key(), Sender: v.Login, Shown: d.Entry, Stops: int(number(stops))}
	press.Verb = command.Verb(v.r.PathValue("verb"))
	speaks := press.Verb == command.Answer || press.Verb == command.Say
	switch press.Text, err = v.typed(back); {
	case !speaks && !slices.Contains(
		[]command.Verb{command.Approve, command.Resume, command.Retry, command.Pause, command.Cancel}, press.Verb):
		return notices().NotFound
	case err != nil:
		return err
	case speaks && press.Text == "":
		return notices().Empty.with("", back)
	case press.Verb == command.Cancel && v.r.PostFormValue("sure") == "":
		return show(v, "cancel", frame{Title: "Cancel the run?", Section: "runs"}, cancellation{d.Row, stops, press.Text})
	}
	var reply run.Notice
	if err := v.awaitIntake(back, func(ctx context.Context) (err error) {
		reply, err = v.Requests.Command(ctx, press)
		return err
	}); err != nil {
		return err
	}
	if reply.Reaction == run.Declined {
		return notices().Declined.with(reply.Body, back)
	}
	// Trying again may have begun a new run.
	if latest, err := v.Store.LatestRun(v.ctx, d.RepoID, d.Entry.Change.Number); err == nil && latest != nil {
		back = fmt.Sprint("/runs/", latest.ID)
	}
	return redirect(v.w, v.r, back)
}

type callPage struct {
	store.CallRecord
	store.CallTexts
	Turn report.Turn
	Run  report.Row
}

func (v visit) call() error {
	d, err := v.detail()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(d.Calls, func(c store.CallRecord) bool { return c.ID == number(v.r.PathValue("call")) })
	if i < 0 {
		return notices().NotFound
	}
	p, f := callPage{CallRecord: d.Calls[i], Run: d.Row}, frame{Title: d.Calls[i].Name, Section: "runs"}
	if p.CallTexts, err = v.Store.CallTexts(v.ctx, d.ID, p.ID); err != nil {
		return err
	}
	if p.Turn.Account, err = v.Account(v.ctx, p.ID, store.MaxDeeds); err != nil {
		return err
	}
	if d.IsUnderway(p.CallRecord) {
		f.Live = seldom
	}
	return show(v, "call", f, p)
}

type filePage struct {
	Run    report.Row
	Name   string
	IsDiff bool
	Text   string
}

// file shows a log or the diff, or serves it as plain text.
func (v visit) file() error {
	d, err := v.detail()
	name := v.r.PathValue("name")
	if err != nil || (name != record.DiffArtifact && !slices.Contains(d.Logs, name)) {
		return cmp.Or[error](err, notices().NotFound)
	}
	content, err := v.Store.Artifact(v.ctx, d.ID, name)
	if err != nil {
		return err
	}
	if !v.r.URL.Query().Has("raw") {
		return show(v, "file", frame{Title: name, Section: "runs"},
			filePage{d.Row, name, name == record.DiffArtifact, string(content)})
	}
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	http.ServeContent(v.w, v.r, "", time.Time{}, bytes.NewReader(content))
	return nil
}
