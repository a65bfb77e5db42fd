package run

import (
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// A Setback is a draft of settings that did not work.
type Setback struct {
	Settings string `json:"settings"`
	Failure  string `json:"failure"`
}

// onboarded asks for settings until some have been seen to work.
func onboarded(r Run) *step {
	switch w := r.Work; {
	case w.Unready == "":
		return finish(PreparePhase, NothingToDo, "The repository is ready: its setup and all of its gates pass.")
	case w.CurrentVerification() == nil && len(w.Setbacks) > r.Policy.MaxFixes:
		return finish(ProposePhase, Impossible,
			"None of the agent's settings worked from a clean start. With the last:\n\n"+w.Setbacks[len(w.Setbacks)-1].Failure)
	case w.CurrentVerification() == nil:
		return enter(ProposePhase, "Finding settings with which setup and the gates run.")
	case r.Request.Local != nil:
		return finish(ProposePhase, Proposed, w.Proposal.Summary)
	}
	return nil
}

// Rehearsed is the outcome of trying an agent's settings.
type Rehearsed struct {
	Proposal Proposal
	Failure  string
	Head     vcs.Commit // has them in its settings file
	Gates    evidence.Gates
}

// OnboardingTitle is that of the commit and the pull request.
const OnboardingTitle = "Tell Colony how to set up and test this repository"

func (o Rehearsed) record(r *Run) {
	w := &r.Work
	if o.Failure != "" {
		w.Setbacks = collect.Append(w.Setbacks, Setback{o.Proposal.Text, o.Failure})
		return
	}
	w.Proposal, w.Head, w.Description = &o.Proposal, o.Head, Description{OnboardingTitle, o.Proposal.Summary}
	w.Verification = &evidence.Verification{Subject: w.Subject(), Gates: o.Gates}
}
