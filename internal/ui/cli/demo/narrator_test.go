package demo

import (
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// The demo's story covers the rest of narration.tmpl.
func TestWhatOnlyARealAgentsDemoSays(t *testing.T) {
	got := narration("introduction", introduction{Runner: "claude", Repo: "acme/bill", Title: "Cents", Number: 1}) +
		narration("plan-review", nil) + narration("comments", []githubsim.Comment{{Body: "Which cents?\n"}})
	const want = `This is the real Colony server. GitHub is simulated, on this machine.
The agent is claude with a real model, which costs money.
Bubblewrap is not available, so the script and the gates run without a sandbox.

A maintainer puts the label "colony" on acme/bill#1: Cents


━━ Colony's comment on the issue

Which cents?
`
	if got != want {
		t.Errorf("it says:\n%s", got)
	}
}
