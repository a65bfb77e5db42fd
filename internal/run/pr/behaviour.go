package pr

import (
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Behaviour is the old tests that fail on a pull request.
type Behaviour struct {
	Changes []string `json:"changes"`
	Heads   []string `json:"heads"` // that have had all of those, so that an approval of any covers them
}

func (b Behaviour) at(head string, old evidence.OldTests) Behaviour {
	changes := collect.Texts(old.Changes, func(f evidence.CheckFinding) string { return f.Message })
	// A gate that fails as a whole, or a list that is cut short, may stand for more than it did.
	vague := old.More > 0 || slices.ContainsFunc(old.Changes, func(f evidence.CheckFinding) bool { return f.Path == "" })
	switch {
	case len(changes) == 0:
		return Behaviour{}
	case slices.Contains(b.Heads, head):
		return Behaviour{changes, b.Heads}
	case vague || len(collect.Without(changes, b.Changes, strings.Clone)) > 0:
		return Behaviour{changes, []string{head}}
	}
	return Behaviour{changes, collect.Append(b.Heads, head)}
}

// WhyHeld says why Colony may not merge the pull request, if it may not. asked is whether a person has asked for that.
func (p State) WhyHeld(s Status, asked bool) string {
	approved := slices.ContainsFunc(s.ApprovedHeads,
		func(head string) bool { return slices.Contains(p.Behaviour.Heads, head) })
	if p.Hold != "" || asked || p.MergeHead != "" || approved || len(p.Behaviour.Changes) == 0 {
		return p.Hold
	}
	return "It changes behaviour that the old tests check, so a person must approve it, or say `/colony merge`."
}
