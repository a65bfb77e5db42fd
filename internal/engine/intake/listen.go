package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// These decide whether plain words are meant for Colony. Most of what is said in a repository is not,
// and costs no request to GitHub.

// MaxRemark is the most of a person's words that a builder is given at once.
const MaxRemark = 32 << 10

func (r request) remark(text string) run.Remark {
	m := run.Remark{
		Key: r.Source, Author: r.Sender, Number: r.Number, Thread: r.Thread, Seen: r.Saw.Seen(), At: r.received,
		Text: markup.Cut(strings.TrimSpace(markup.Visible(text)), MaxRemark), Question: command.IsQuestion(text),
	}
	if m.Key == "" { // the dashboard's
		m.Key, m.Number = r.key, 0
	}
	return m
}

func (r request) said(ctx context.Context) (decision, error) {
	if m := r.Remark; m != nil {
		if policy, err := r.policy(); err != nil || (policy.OnlyMentions && m.Number == 0 && !m.Addressed) {
			return nil, err
		}
		return r.hear(ctx, *m)
	}
	self, err := r.GitHub.Identity(ctx)
	if err != nil {
		return nil, err
	}
	latest, err := r.latestRun(ctx)
	if err != nil {
		return nil, err
	}
	var active run.Run
	if latest != nil && !latest.State.Ended() {
		active = *latest
	}
	speech, m := command.Listen(r.Text, strings.TrimSuffix(self.Login, "[bot]")), r.remark(r.Text)
	m.Addressed, m.Passive, m.Question = speech.Addressed && !r.Passive, r.Passive, m.Question && !r.Passive
	// To a question, "looks good" is an answer.
	idle := speech.Courtesy && (speech.Thanks || r.Passive || !slices.Contains(answerable, active.Cause))
	switch {
	case idle || speech.ToOthers || m.Text == "" || (r.Passive && !active.Listens()):
		return nil, nil
	case speech.Command != nil && !r.Passive:
		r.Kind, r.Command = github.Commanded, *speech.Command
		return r.authorised(ctx, r.commanded)
	case m.Addressed:
		return r.authorised(ctx, func(ctx context.Context) (decision, error) { return r.heedSpeech(ctx, active, speech, m) })
	}
	if ours, err := r.overhears(ctx, latest, self.Login); err != nil || !ours {
		return nil, err
	}
	if policy, err := r.policy(); err != nil || (policy.OnlyMentions && !speech.Addressed) {
		return nil, err
	}
	if allowed, err := r.GitHub.CanWrite(ctx, r.Repo, r.Sender); err != nil || !allowed {
		return r.askToConfirm(latest), err
	}
	return r.heedSpeech(ctx, active, speech, m)
}

// answerable are the stops at which approving words mean something.
var answerable = []run.Cause{run.Question, run.Obstacle, run.Unapproved, run.Held}

// heedSpeech takes no plain words for a permission, which has a command.
func (r request) heedSpeech(ctx context.Context, active run.Run, s command.Speech, m run.Remark) (decision, error) {
	if hint, needed := map[run.Cause]string{
		run.Unapproved: "`/colony approve` has it built.", run.Held: "`/colony waive <reason>` lets those changes through.",
	}[active.Cause]; needed && s.Courtesy {
		return always(r.accept("Colony does not take that for permission. " + hint)), nil
	}
	if r.Swept {
		if served, err := r.served(ctx); err != nil || served {
			return nil, err
		}
	}
	return r.hear(ctx, m)
}

// overhears reports whether what is said here is for Colony even if it is not named.
func (r request) overhears(ctx context.Context, latest *run.Run, self string) (bool, error) {
	if !r.OnPull {
		pull, err := r.openPullOf(ctx, latest)
		return pull != nil || (latest != nil && !latest.State.Ended()), err
	}
	if r.Saw.Reporter == self || (latest != nil && latest.Listens() &&
		(!latest.Request.Remarked || r.Sender == latest.Request.Actor)) {
		return true, nil
	}
	pull, err := r.Store.Pull(ctx, r.Repo.ID, r.Number)
	if err != nil || pull == nil || r.Thread == 0 || r.Thread == r.CommentID {
		return false, err
	}
	threads, err := r.GitHub.Threads(ctx, r.Repo, r.Number)
	return slices.ContainsFunc(threads, func(t github.Thread) bool {
		i := slices.IndexFunc(t.Said, func(c github.ThreadComment) bool { return c.ID == r.CommentID })
		return i > 0 && t.Said[i-1].Author == self && message.IsMarked(t.Said[i-1].Body)
	}), err
}

// openPullOf returns the pull request that an issue's build has opened, unless that has been closed.
func (r request) openPullOf(ctx context.Context, build *run.Run) (*pr.State, error) {
	if build == nil || build.Work.PullRequest == nil || build.Listens() {
		return nil, nil
	}
	pull, err := r.Store.Pull(ctx, r.Repo.ID, build.Work.PullRequest.Number)
	if pull == nil || pull.Outcome != pr.StillOpen {
		return nil, err
	}
	return pull, err
}

// askToConfirm answers, once, a reporter without write access who has answered the question. It is otherwise nil.
func (r request) askToConfirm(asking *run.Run) decision {
	if asking == nil || asking.Cause != run.Question || r.Sender != r.Saw.Reporter || r.Passive {
		return nil
	}
	notice := run.Notice{
		Key: fmt.Sprintf("%s-confirm-%d", message.RunKey(*asking), asking.Stops), Body: r.Messages.Confirm(*asking),
	}
	return always(store.Next{Notices: []run.Notice{notice}})
}

// edited passes on to a build what a maintainer has changed in its issue.
func (r request) edited(ctx context.Context) (decision, error) {
	build, err := r.latestRun(ctx)
	if err != nil || build == nil || !build.Flow.OpensPull() || !build.Listens() ||
		build.Cause == run.BadSpec || build.Cause == run.AwaitingApproval { // each takes the text when it is asked again
		return nil, err
	}
	task := build.Request
	if markup.VisibleCharacters(r.Saw.Title) == task.Title && markup.Visible(r.Saw.Body) == task.Body {
		return nil, nil
	}
	if policy, err := r.policy(); err != nil || policy.OnlyMentions {
		return nil, err
	}
	title, body, err := r.GitHub.LastEdits(ctx, r.Repo, r.Number)
	m := run.Remark{Key: r.key, Number: r.Number, At: r.received}
	take := func(edit github.Edit, text string, into *string) {
		byPerson := edit.By != "" && !pr.IsBot(edit.By)
		if err != nil || text == *into || edit.At.Before(task.At.Truncate(time.Second)) || !byPerson {
			return
		}
		var allowed bool
		if allowed, err = r.GitHub.CanWrite(ctx, r.Repo, edit.By); allowed {
			*into, m.Author, m.Text = text, edit.By, "I have edited the issue. Go by its text as it now stands."
		}
	}
	take(title, markup.VisibleCharacters(title.Text), &task.Title)
	take(body, markup.Visible(body.Text), &task.Body)
	if err != nil || m.Author == "" {
		return nil, err
	}
	return func(c store.Current) store.Next {
		active := c.Active()
		if active == nil || active.ID != build.ID {
			return store.Next{}
		}
		edited := *active
		edited.Request.Title, edited.Request.Body = task.Title, task.Body
		return store.Next{Moves: []run.Move{edited.Hear(m)}}
	}, nil
}
