package slack

import (
	"context"
	"fmt"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
)

// progress is what a request's message says.
type progress struct {
	headline string // plain text
	detail   string // plain text, which may quote an agent
	next     string // Slack's markup: only Colony's own words and links
	pace     pace
}

// pace says how soon a request may move again.
type pace int

const (
	moving pace = iota
	idle        // it waits for a person, or for its turn
	over
)

var (
	filing  = progress{headline: "Colony is filing an issue"}
	delayed = progress{headline: "Colony has this request, but cannot file it yet", next: "It will try again by itself."}
)

func refused(why string) progress {
	return progress{headline: "Colony will not build this", detail: why, pace: over}
}

func (b *Bot) progressOf(ctx context.Context, r *store.SlackRequest) (progress, error) {
	if r.Stage == store.SlackRefused {
		return refused(string(r.Refusal)), nil
	}
	switch trace, err := b.Runs.Trace(ctx, r.Key()); {
	case err != nil || trace == nil:
		return filing, err
	case trace.Run != nil:
		return describe(*trace, b.GitHubURL+"/"+trace.Repo.String()), nil
	case trace.Failure != "":
		p := refused(trace.Failure)
		p.next = "*Next:* once that is fixed, ask again in a new message."
		return p, nil
	default:
		return filing, nil
	}
}

func describe(t store.Trace, repoURL string) progress {
	r := *t.Run
	p := progress{headline: message.Headline(r), detail: r.Reason, pace: idle}
	if r.State == run.Running {
		p.detail, p.pace = "", moving // the reason changes too often to be worth an edit
	} else if r.State.Ended() {
		p.pace = over
	}

	issue := fmt.Sprintf("<%s/issues/%d|issue #%[2]d>", repoURL, t.Number)
	switch pull := r.Work.PullRequest; {
	case pull != nil && r.State == run.Done:
		p.detail = ""
		p.next = fmt.Sprintf("*Next:* review <%s/pull/%d|pull request #%[2]d>, for %s. It cost %s.",
			repoURL, pull.Number, issue, t.Spent)
	case r.Cause == run.Question:
		p.next = "*Next:* comment `/colony answer` with your answer on " + issue + "."
	case r.Cause == run.Unapproved:
		p.next = "*Next:* read the plan on " + issue + ", and comment `/colony approve` there."
	case r.State.Ended() || r.State == run.Blocked || r.State == run.Paused:
		p.next = "*Next:* see " + issue + ", where Colony's comment says what you can do."
	default:
		p.next = "Follow it on " + issue + "."
	}
	return p
}
