package report

import (
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// Verbs lists the commands that the run would not refuse.
func (d Detail) Verbs() (verbs []command.Verb) {
	r := d.Entry.Run
	takes := func(command func(string) (run.Move, error)) bool {
		_, refusal := command("")
		return refusal == nil
	}
	again := r.State.Ended() && !r.Succeeded() && !r.Flow.Merges() && d.Entry.Change.Number != run.WholeRepository &&
		(!r.Request.Remarked || r.Revivable())
	for _, offer := range []struct {
		verb    command.Verb
		applies bool
	}{
		{command.Approve, takes(r.Approve) || r.Cause == run.AwaitingApproval},
		{command.Resume, takes(r.Resume)},
		{command.Retry, again || (takes(r.Retry) && r.State != run.Paused && r.State != run.Backlogged)},
		{command.Pause, takes(r.Pause)},
		{command.Cancel, !r.State.Ended()},
	} {
		if offer.applies {
			verbs = append(verbs, offer.verb)
		}
	}
	return verbs
}

// TakesAnswer reports whether the run has stopped for something that a person's words can settle.
func (d Detail) TakesAnswer() bool {
	_, refusal := d.Entry.Run.Answer(run.Remark{})
	return refusal == nil
}
