package cli

import (
	"fmt"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/ui/report"
)

// advice gives the commands that go on from where a run on a checkout stands. flags are for `colony run`.
func advice(d report.Detail, flags string) (all []report.Advice) {
	r := d.Entry.Run
	add := func(to, command string) { all = append(all, report.Advice{To: to, Command: command}) }
	resume := func(to, how string) { add(to, fmt.Sprintf("colony run --resume %d%s%s", d.ID, flags, how)) }
	const answer = ` --answer "…"`
	switch r.Cause {
	case run.Branched:
		add("To see it", fmt.Sprintf("git log -p %.12s..%s", r.Work.Start.SHA, shellWords(r.Work.PullRequest.Branch)))
	case run.Question, run.Obstacle, run.PlanRejected:
		resume("To answer", answer)
	case run.AwaitingApproval:
		resume("To build it", "")
	case run.Unapproved:
		if after := r.Request.Checkout().After; after != nil {
			add("`colony run --specs` with `--approve` builds it after "+strings.Join(after, ", "), "")
		} else {
			resume("To build it", "")
		}
		resume("To have the plan changed", answer)
	case run.OverBudget, run.OverCallCap, run.OverTokens:
		higher := (max(d.Spent, d.Cap)+r.Policy.Budget.PerRun)/money.Dollar + 1
		resume("To carry on with a higher cap", fmt.Sprint(" --budget ", int(higher)))
	case run.RedGates, run.Unmet, run.Circling, run.NoGo:
		resume("To give it more tries", "")
		resume("To have the work as it is", " --deliver")
	case run.Held:
		resume("To let exactly those changes through", ` --waive "why"`)
		resume("To have them undone", answer)
	case run.BadSpec:
	default:
		if !r.State.Ended() && r.Flow.CallsAgents() {
			resume("To carry on", "")
		}
	}
	return all
}

func adviceOnGuidance(runID int64) report.Advice {
	return report.Advice{
		To: "To apply the agent's proposal for AGENTS.md", Command: fmt.Sprint("colony learn --apply ", runID),
	}
}
