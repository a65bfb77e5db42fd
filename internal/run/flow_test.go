package run

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/vcs"
)

// The seed is fixed so that a run of the tests is repeatable. -rapid.seed tries others.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "4000"),
		flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// adversary plays every phase, and every person, as badly as the types allow.
// It keeps its own account of what was verified, approved and waived, so that
// the run's claims are checked against something other than the run.
type adversary struct {
	*rapid.T
	commits   int
	trees     map[evidence.Subject]*account
	waived    []evidence.Violation
	salvaged  bool
	spokeLate bool // once a write had begun

	planRejected, planApproved bool
}

// account is the latest that was found of one tree.
type account struct {
	gates            evidence.GateStatus
	unmet            bool
	guards           []evidence.Violation
	approved, gotAGo bool
}

func (a *adversary) of(r Run) *account {
	if a.trees[r.Work.Subject()] == nil {
		a.trees[r.Work.Subject()] = &account{}
	}
	return a.trees[r.Work.Subject()]
}

func pick[T any](t *rapid.T, label string, options ...T) T {
	return rapid.SampledFrom(options).Draw(t, label)
}

func (a *adversary) mostly(label string) bool { return rapid.IntRange(0, 4).Draw(a.T, label) < 4 }

// edit can leave a new tree, an earlier one or the one that the run started from.
func (a *adversary) edit(r Run) Edit {
	a.commits++
	return Edit{
		Head: vcs.Commit{
			SHA: fmt.Sprint("commit-", a.commits), Tree: pick(a.T, "tree", "a", "b", "c", "d", r.Work.Start.Tree),
		},
	}
}

func (a *adversary) prepare(r Run) Prepared {
	p := Prepared{Policy: r.Policy, Informed: Informed{Base: onBase}}
	if r.Work.Overtaken == 0 {
		p.Policy = Policy{
			MaxFixes: pick(a.T, "max fixes", 2, 0, 1, 3), PlanApproval: !a.mostly("no approval"),
			Route:   pick(a.T, "route", AutoRoute, FullRoute, PlannedRoute, QuickRoute, ""),
			Records: Records{Changelog: !a.mostly("no records")},
			Phases: Switches{
				Research: !a.mostly("no research"), Plan: a.mostly("plan"), PlanReview: a.mostly("plan review"),
				Implement: a.mostly("implement"), Review: a.mostly("review"), Deliver: a.mostly("deliver"),
				Learn: a.mostly("learn"),
			},
		}
	}
	if r.Flow.OnPull() {
		p.Start = vcs.Commit{SHA: fmt.Sprint("start-", r.Work.Overtaken), Tree: fmt.Sprint("start-", r.Work.Overtaken)}
	}
	if r.Flow == BuildFlow && r.Work.Overtaken > 0 {
		p.MergeBase = vcs.Commit{SHA: fmt.Sprint("base-", r.Work.Overtaken), Tree: fmt.Sprint("base-", r.Work.Overtaken)}
		p.Start = p.MergeBase
	}
	p.RemarksRead = len(r.Work.Remarks)
	if r.Flow == OnboardFlow && a.mostly("unready") {
		p.Unready = "There are no gates."
	}
	if r.Flow == SyncFlow {
		p.Incoming = p.MergeBase
	}
	return p
}

func (a *adversary) outcome(r Run) Outcome {
	subject, found := r.Work.Subject(), a.of(r)
	switch r.Phase {
	case PreparePhase:
		return a.prepare(r)
	case AnswerPhase:
		return Answered{Text: "So."}
	case ResearchPhase:
		return Researched{}
	case PlanPhase:
		a.planRejected, a.planApproved = r.Policy.Phases.PlanReview, false
		return Planned{
			Plan: Plan{Tasks: make([]Task, pick(a.T, "tasks", 1, 2, 3))},
			Spec: Spec{Verification: pick(a.T, "verification", nil, []string{"x"})},
		}
	case PlanReviewPhase:
		a.planRejected = !a.mostly("plan passes")
		return PlanReviewed{Critique{Approve: !a.planRejected}}
	case ImplementPhase:
		if r.MayAskForPlan() && !a.mostly("needs no plan") {
			a.planRejected = true // until there is one
			return NeedsPlan{}
		}
		return Implemented{Edit: a.edit(r)}
	case DiagnosePhase:
		return Diagnosed{}
	case ResolvePhase:
		resolved := Resolved{Edit: a.edit(r), Conflicts: pick(a.T, "conflicts", nil, []string{"x"})}
		if r.Flow == BuildFlow && resolved.Conflicts == nil {
			before := a.trees[r.Work.Carried.Subject()]
			r.Work.Head = resolved.Head
			a.of(r).approved, a.of(r).gotAGo = before.approved, before.gotAGo
		}
		return resolved
	case FixPhase:
		return Fixed{Edit: a.edit(r)}
	case VerifyPhase:
		v := evidence.Verification{
			Subject: subject, Partial: r.BetweenTasks(),
			Gates: []evidence.GateResult{
				{
					Status: pick(a.T, "gate", evidence.Passed, evidence.Failed, evidence.Passed, evidence.Inherited,
						evidence.Unverified),
				},
			},
		}
		if !v.Partial {
			v.Criteria = []evidence.CriterionResult{{Holds: r.Flow != BuildFlow || a.mostly("holds")}}
			if r.Work.Changed() {
				v.Violations = pick(a.T, "violations", nil, nil, nil, []evidence.Violation{{Guard: evidence.SecretGuard}},
					[]evidence.Violation{{Guard: evidence.ProtectedGuard, Content: subject.Tree}}, []evidence.Violation{
						{Guard: evidence.TamperGuard, Content: subject.Tree},
					})
			}
			found.gates, found.unmet, found.guards = v.Gates[0].Status, !v.Criteria[0].Holds, v.Violations
		}
		return Verified{v}
	case ReviewPhase:
		found.approved = a.mostly("approves")
		return Reviewed{evidence.Round{Subject: subject, Findings: []evidence.Finding{{Blocker: !found.approved}}}}
	case DecidePhase:
		if foregone := r.ForegoneDecision(evidence.Subject{}); foregone != nil {
			if found.gotAGo = foregone.Go; foregone.Go && (r.Work.Full() || (r.Reviews() && !found.approved)) {
				a.Fatalf("code gives a GO to %+v on the route %q", found, r.Work.Route)
			}
			return Decided{*foregone}
		}
		found.gotAGo = a.mostly("go")
		return Decided{evidence.Decision{Subject: subject, Go: found.gotAGo}}
	case RecordPhase:
		r.Work.Head = vcs.Commit{SHA: "recorded", Tree: subject.Tree + "+records"}
		a.of(r).approved, a.of(r).gotAGo = found.approved, found.gotAGo
		return Recorded{r.Work.Head}
	case DeliverPhase:
		if r.Work.Changed() && !a.mostly("first to push") {
			return Overtaken{}
		}
		return Delivered{PullRequest{Number: 1}}
	case MergePhase:
		return Concluded{Cause: Merged}
	case LearnPhase:
		return Learnt{}
	default:
		return a.propose(r)
	}
}

func (a *adversary) propose(r Run) Outcome {
	if r.Flow != OnboardFlow {
		return Drafted{}
	} else if !a.mostly("the settings work") {
		return Rehearsed{Failure: "They do not."}
	}
	r.Work.Head = a.edit(r).Head
	*a.of(r) = account{gates: evidence.Passed}
	return Rehearsed{Head: r.Work.Head}
}

func (a *adversary) work(r Run) Run {
	if r.State == Waiting {
		return r.Wake().Run
	}
	switch {
	case r.Phase == DeliverPhase && r.Unheard(): // as the store refuses its first write
		return r.Advance(Stopped{}).Run
	case r.Work.Behind() && r.Phase.Builds() && !r.Work.Delivered:
		read := r
		read.Inform(Reading{})
		return r.Advance(read.Informed()).Run
	}
	a.checkEvidence(r)
	if r.Phase == DeliverPhase || r.Phase == MergePhase {
		if r.Stopping() && a.mostly("nothing has landed") {
			return r.Advance(Stopped{}).Run
		}
		r.Work.Writing = true
	}
	switch pick(a.T, "fate", append(make([]string, 20), "fails", "crashes", "outage", "cap", "halts")...) {
	case "fails":
		return Breaker{}.Fail(r, errors.New("broken"), time.Time{}).Run
	case "crashes":
		return r.Crash().Run
	case "outage":
		return Breaker{}.Fail(r, &fault.Outage{Err: errors.New("down")}, time.Time{}).Run
	case "cap":
		return Breaker{}.Fail(r, &money.CapError{
			Cap: pick(a.T, "cap", money.RunCap, money.CallCap, money.TokenCap, money.RepositoryCap, money.ServerCap),
		}, time.Time{}).Run
	case "halts":
		return r.Advance(Halted{Cause: pick(a.T, "cause", Question, Obstacle, NotReady)}).Run
	}
	return r.Advance(a.outcome(r)).Run
}

func (a *adversary) checkEvidence(r Run) {
	found := a.of(r)
	green := found.gates != "" && found.gates != evidence.Failed && !found.unmet
	ready := green && found.gates != evidence.Unverified && found.gotAGo && (found.approved || !r.Reviews())
	switch pushing := r.Phase == DeliverPhase && r.Work.Changed(); {
	case r.Phase == ImplementPhase && (a.planRejected || (r.Policy.PlanApproval && !a.planApproved)):
		a.Fatalf("implementing a plan that was rejected (%t), or not approved", a.planRejected)
	case (r.Phase == FixPhase || r.Phase == ResolvePhase) && !r.MayPush():
		a.Fatalf("a %s run is changing files", r.Flow)
	case (r.Phase == ReviewPhase || r.Phase == DecidePhase) && (found.gates == "" || (r.Work.Changed() && !green)):
		a.Fatalf("%s of %+v", r.Phase, found)
	case r.Phase == MergePhase && !ready:
		a.Fatalf("merging %+v", found)
	case r.Phase == DeliverPhase && r.Flow == BuildFlow && !pushing:
		a.Fatalf("delivering nothing")
	case !pushing:
	case found.gates == "":
		a.Fatalf("pushing a tree that was never verified")
	case r.Flow == OnboardFlow: // a person is its reviewer
	case slices.ContainsFunc(found.guards, func(v evidence.Violation) bool { return !slices.Contains(a.waived, v) }):
		a.Fatalf("pushing past the guards: %v", found.guards)
	case !a.salvaged && (!green || !found.gotAGo || !r.Policy.Phases.Deliver):
		a.Fatalf("pushing unasked: %+v", found)
	case !r.Draft() && !ready:
		a.Fatalf("pushing as ready: %+v", found)
	}
}

func (a *adversary) intervene(r Run) Run {
	var move Move
	var err error
	switch pick(a.T, "command", "retry", "answer", "approve", "deliver", "waive", "budget", "resume", "pause",
		"cancel", "revive", "remark", "remark") {
	case "retry":
		move, err = r.Retry("")
	case "answer":
		move, err = r.Answer(Remark{Number: 1})
	case "remark":
		a.spokeLate = a.spokeLate || r.Work.Writing || r.Work.Delivered
		move = r.Hear(Remark{Key: fmt.Sprint(len(r.Work.Remarks)), Number: 1, Text: "?", Question: !a.mostly("a request")})
	case "approve":
		move, err = r.Approve("maintainer")
		a.planApproved = a.planApproved || err == nil
	case "deliver":
		move, err = r.DeliverAsIs("")
		a.salvaged = a.salvaged || err == nil
	case "waive":
		if move, err = r.Waive("", ""); err == nil {
			a.waived = append(a.waived, a.of(r).guards...)
		}
	case "budget":
		move, err = r.SetBudget("", money.Dollar, 0)
	case "resume":
		move, err = r.Resume("")
	case "pause":
		move, err = r.Pause("")
	case "cancel":
		move, err = r.Cancel("", "")
	case "revive":
		if !r.Revivable() {
			return r
		}
		deliver := !a.mostly("retry")
		move, err = r.Revive("", time.Time{}, deliver)
		a.salvaged = a.salvaged || (deliver && err == nil)
	}
	if err != nil {
		return r
	}
	return move.Run
}

func TestNoSequenceOfOutcomesLoopsOrDeliversAnUnverifiedCommit(t *testing.T) {
	// Without a person, three tasks and three fixes of each kind need fewer phases than this.
	const mostPhases = 100
	reached := map[Cause]int{}

	rapid.Check(t, func(t *rapid.T) {
		a := &adversary{T: t, trees: map[evidence.Subject]*account{}}
		flow := pick(t, "flow", BuildFlow, BuildFlow, FixCIFlow, ReviseFlow, SyncFlow, ReviewFlow, MergeFlow,
			SpecFlow, LearnFlow, OnboardFlow)
		r := Start(flow, Request{Fix: a.mostly("fix"), Decide: a.mostly("decide")}).Run
		for range 12 {
			for first := r.Step; r.State.Scheduled() && rapid.IntRange(0, 30).Draw(t, "left alone") < 30; {
				if r = a.work(r); r.Step-first > mostPhases || r.Streak.Failures > MaxFailures {
					t.Fatalf("still going after %d phases and %d failures", r.Step-first, r.Streak.Failures)
				}
			}
			if opened := r.Flow == BuildFlow && r.Work.Delivered; opened && r.State == Cancelled {
				t.Fatalf("a build that opened its pull request is cancelled")
			}
			if r.State == Done && len(r.Work.Pending()) > 0 && r.Work.Delivered && !a.spokeLate && r.MayPush() {
				t.Fatalf("delivered with %v unread", r.Work.Pending())
			}
			reached[r.Cause]++
			r = a.intervene(r)
		}
	})

	for _, cause := range []Cause{
		Opened, Pushed, Posted, Merged, NotMerged, Proposed, Empty, PlanOnly,
		PlanRejected, Unapproved, RedGates, Unmet, Unsafe, Held, NoGo, DeliveryOff, Question, OverBudget,
	} {
		if reached[cause] == 0 && !t.Failed() {
			t.Errorf("no sequence ended as %s, so the property says nothing about it", cause)
		}
	}
}
