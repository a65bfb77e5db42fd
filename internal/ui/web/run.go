package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/ui/report"
)

// maxShownDiff leaves the rest of a diff to its own page.
const maxShownDiff = 60 << 10

type runPage struct {
	report.Detail
	Verbs     []command.Verb
	CanAnswer bool
	Diff      []diffLine
	DiffIsCut bool
	Graph     graph
}

// AwaitsConsent puts what is to be approved near its button.
func (p runPage) AwaitsConsent() bool {
	return p.Cause == run.Unapproved || p.Cause == run.AwaitingApproval
}

// IsUnderway tells a call that has yet to answer from one that never did.
func (p runPage) IsUnderway(c store.CallRecord) bool {
	return c.Finished.IsZero() && slices.Contains(p.CurrentCalls(), c)
}

// diffLine is a line of a patch, with its class for the style sheet.
type diffLine struct{ Class, Text string }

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
		Detail: d, Diff: diffLines(markup.Cut(string(diff), maxShownDiff)), DiffIsCut: len(diff) > maxShownDiff,
		Graph: epicGraph(d.Parts),
	}
	latest, err := v.Store.LatestRun(v.ctx, d.RepoID, d.Entry.Change.Number)
	if err != nil {
		return err
	}
	if latest != nil && latest.ID == d.ID { // commands are about no other
		p.Verbs, p.CanAnswer = d.Verbs(), d.TakesAnswer()
	}
	return show(v, "run", frame{Title: fmt.Sprintf("Run %d", d.ID), Section: "runs", Live: !d.State.Ended()}, p)
}

func diffLines(patch string) (lines []diffLine) {
	inHeader := false
	for line := range strings.Lines(patch) {
		class := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[line[0]]
		if inHeader = strings.HasPrefix(line, "diff --git ") || (inHeader && class != "hunk"); inHeader {
			class = "file"
		}
		starts := func(start string) bool { return strings.HasPrefix(line, start) }
		if !inHeader || !slices.ContainsFunc([]string{"index ", "--- ", "+++ "}, starts) {
			lines = append(lines, diffLine{class, line})
		}
	}
	return lines
}

// command sends a button the way of a comment.
func (v visit) command() error {
	d, err := v.detail()
	if err != nil {
		return err
	}
	back := fmt.Sprint("/runs/", d.ID)
	c := command.Command{
		Verb: command.Verb(v.r.PathValue("verb")),
		Text: strings.TrimSpace(strings.ReplaceAll(v.r.PostFormValue("text"), "\r\n", "\n")),
	}
	if !slices.Contains([]command.Verb{
		command.Approve, command.Resume, command.Retry, command.Pause, command.Cancel, command.Answer,
	}, c.Verb) {
		return notices().NotFound
	}
	if c.Verb == command.Answer && c.Text == "" {
		c.Problem = "The answer is empty."
	}
	ctx, cancel := context.WithTimeout(v.ctx, 15*time.Second)
	defer cancel()
	reply, err := v.Requests.Command(ctx, v.Login, d.Entry, int(number(v.r.PostFormValue("stops"))), c)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return notices().Pending.with("", back)
	case err != nil:
		return err
	case reply.Reaction == run.Declined:
		return notices().Declined.with(reply.Body, back)
	}
	// Trying again may have begun a new run.
	if latest, err := v.Store.LatestRun(ctx, d.RepoID, d.Entry.Change.Number); err == nil && latest != nil {
		back = fmt.Sprint("/runs/", latest.ID)
	}
	return redirect(v.w, v.r, back)
}

type callPage struct {
	store.CallRecord
	store.CallTexts
	Run report.Row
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
	texts, err := v.Store.CallTexts(v.ctx, d.ID, d.Calls[i].ID)
	if err != nil {
		return err
	}
	return show(v, "call", frame{Title: d.Calls[i].Name, Section: "runs"}, callPage{d.Calls[i], texts, d.Row})
}

// file serves a log or the diff as plain text.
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
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = v.w.Write(content) // a browser that has gone away is no fault
	return nil
}

const groupSize, pageSize = 10, 50

func (v visit) overview() error {
	status, err := v.Status(v.ctx, groupSize)
	if err != nil {
		return err
	}
	return show(v, "overview", frame{Title: "Overview", Section: "overview", Live: true}, status)
}

// listing is one page of runs.
type listing struct {
	Group  string
	Groups []report.Group
	Repo   int64
	Name   string // of that repository
	Runs   []report.Row
	Older  string // the next page, if there is one
}

func (v visit) runs() (err error) {
	l := listing{Group: v.r.FormValue("group"), Groups: report.NoStatus().Groups(), Repo: number(v.r.FormValue("repo"))}
	if l.Repo != 0 {
		repos, err := v.chosen(v.r.FormValue("repo"))
		if err != nil {
			return err
		}
		l.Name = repos[0].String()
	}
	l.Runs, err = v.Runs(v.ctx, number(v.r.FormValue("before")), pageSize+1, report.StatesOf(l.Group)...)
	if err != nil {
		return err
	}
	if len(l.Runs) > pageSize {
		l.Runs = l.Runs[:pageSize]
		l.Older = "/runs?" + url.Values{
			"group": {l.Group}, "repo": {v.r.FormValue("repo")}, "before": {strconv.FormatInt(l.Runs[pageSize-1].ID, 10)},
		}.Encode()
	}
	return show(v, "runs", frame{Title: "Runs", Section: "runs"}, l)
}
