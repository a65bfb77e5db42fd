package call

import (
	"cmp"
	"context"
	"errors"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// maxAnswers is how many an agent may give that do not fit.
const maxAnswers = 3

// A turn is one process's part in a conversation.
type turn struct {
	past       *record.Conversation // nil to start afresh
	changed    []string             // since the builder last saw the files
	refusal    error                // of the answer just given
	whole      bool                 // the program is always given the whole prompt, whatever it keeps
	correcting bool                 // past ends with that answer

	had    []string // by the end of the turn
	served bool     // the provider has answered in it
}

// converse has the agent answer, in the builder's conversation if it is the builder, and correct what does not fit.
func (c call) converse(ctx context.Context, onTraffic func()) (record.CallResult, error) {
	where, err := c.checkout()
	if err != nil {
		return record.CallResult{}, err
	}
	t, err := c.recall(ctx)
	t.whole = c.context().Agent.Runner == run.Command
	for answers := 0; err == nil; {
		resumed := t.past != nil && !t.whole
		result, failure := c.once(ctx, where, t, onTraffic)
		switch unfit, isUnfit := errors.AsType[agent.UnfitError](failure); {
		case isUnfit:
			if answers++; answers == maxAnswers {
				return result, job.Halt(run.Tripped, "The agent gave %d answers to %q that did not fit. The last:\n%s",
					answers, c.key().Name, markup.Fence(markup.Cut(unfit.Error(), 2000), ""))
			}
			t.refusal, t.correcting = unfit, t.served && t.past != nil && !t.whole
		case failure != nil && resumed && !t.served && ctx.Err() == nil && !turnedAway(failure):
			t.past, t.correcting = nil, false // the program or the provider will not take it
		default:
			return result, failure
		}
	}
	return record.CallResult{}, err
}

func turnedAway(err error) bool {
	return fault.IsOutage(err) || job.IsExit(err) || errors.As(err, new(*money.CapError))
}

func (c call) isBuilder() bool { return c.by.Run.Phase.Builds() && c.prompt.Persona == "" }

func (c call) context() record.Context {
	return record.Context{
		Agent: c.by.Run.Policy.Agents[c.by.Run.Phase], Shared: prompt.Digest(c.prompt.Shared()),
		Tree: c.by.Run.Work.Head.Tree, Granted: c.by.Run.Work.Granted,
	}
}

// recall finds the builder's conversation, if it is worth going on with. After two failures, it may be their cause.
func (c call) recall(ctx context.Context) (*turn, error) {
	if !c.isBuilder() || usesLogin(c.by.Tools, c.context().Agent.Runner) || c.by.Run.Streak.Failures >= 2 {
		return &turn{}, nil
	}
	past, err := c.by.Store.Conversation(ctx, c.by.Change, c.by.Run)
	if err != nil || !past.Resumable(c.context(), c.by.Clock.Now()) {
		return &turn{}, err
	}
	changes, err := c.by.Mirror.Changes(ctx, vcs.Commit{Tree: past.Tree}, c.by.Run.Work.Head)
	if err != nil { // its edits were dropped, or this machine never had them, so nothing can say what is out of date
		return &turn{}, ctx.Err()
	}
	return &turn{past: past, changed: workspace.Paths(changes)}, nil
}

// message is what the agent is told, besides the shared text.
func (t *turn) message(p *prompt.Prompt) (text string) {
	var refusal string
	if t.refusal != nil {
		refusal = "\n## Your last try\n\nYou have done this job once already, and any edits are still in the checkout. " +
			"Only your answer was refused. Give one that fits the schema.\n\n" + markup.Fence(t.refusal.Error(), "") + "\n"
	}
	switch {
	case t.correcting:
	case t.past == nil || t.whole:
		text, t.had = p.Message(nil, nil)
	default:
		text, t.had = p.Message(t.past.Had, t.changed)
	}
	return text + refusal
}

// shown is the prompt as people can read it later.
func (t *turn) shown(process agent.Call) string {
	if t.past != nil && !t.whole {
		return "(This goes on from the agent's earlier calls.)\n\n" + process.Prompt
	}
	return process.Shared + "\n" + process.Prompt
}

// remember keeps the conversation for a correction, and has the builder's stored with the result.
func (c call) remember(t *turn, left *agent.Conversation, result *record.CallResult) {
	if t.past = nil; left == nil {
		if c.isBuilder() { // an older one would lack this call's work
			result.Conversation = &record.Conversation{Saved: c.by.Clock.Now()}
		}
		return
	}
	t.past = &record.Conversation{Context: c.context(), Content: left.Content, Saved: c.by.Clock.Now()}
	t.past.ID, t.past.Had = left.ID, t.had
	if c.isBuilder() {
		stored := *t.past
		stored.Content = []byte(c.by.Redact(string(left.Content)))
		stored.Tree = cmp.Or(result.Head.Tree, stored.Tree)
		result.Conversation = &stored
	}
}
