package pr

import (
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// behaviourAfter is State.Behaviour once a run has delivered. An approval outlasts only a merge that git made alone.
func (p State) behaviourAfter(r run.Run) []string {
	v, w := r.Work.CurrentVerification(), r.Work
	switch {
	case v == nil || v.OldTests == nil:
		return p.Behaviour
	case len(v.BehaviourChanges()) == 0:
		return nil
	case slices.Contains(p.Behaviour, w.Start.SHA) && (!w.Changed() || w.Merging() && len(w.Conflicts)+w.Fixes == 0):
		return collect.Unique(collect.Append(p.Behaviour, w.PullRequest.Head))
	}
	return []string{w.PullRequest.Head}
}

// WhyHeld says why Colony may not merge the pull request, if it may not. asked is whether a person has asked for that.
func (p State) WhyHeld(s Status, asked bool) string {
	approved := slices.ContainsFunc(s.ApprovedHeads,
		func(head string) bool { return slices.Contains(p.Behaviour, head) })
	if p.Hold != "" || asked || p.MergeHead != "" || approved || len(p.Behaviour) == 0 {
		return p.Hold
	}
	return "It changes behaviour that the old tests check, so a person must approve it, or say `/colony merge`."
}
