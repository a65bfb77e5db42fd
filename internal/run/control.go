package run

import (
	"fmt"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
)

// Steering is what people have told the run since it began.
type Steering struct {
	Answers    []Exchange        `json:"answers"`
	Remarks    []Remark          `json:"remarks,omitempty"`
	Aside      *Aside            `json:"aside,omitempty"`
	BuildAsked bool              `json:"build_asked,omitempty"`
	Waivers    []evidence.Waiver `json:"waivers"`
	Objected   bool              `json:"objected"` // they want what is held taken out, not waived
	Override   BudgetOverride    `json:"grant"`
	AsIs       bool              `json:"salvage"`            // they want the work as it is
	Released   bool              `json:"released,omitempty"` // where the settings leave delivery to them
}

// Retry gives a stopped or waiting run another go from where it stands.
func (r Run) Retry(actor string) (Move, error) {
	switch {
	case r.State == Paused:
		return r.Resume(actor)
	case r.Stopping():
		return Move{}, fault.Refusal("The run is stopping.")
	case r.State.Ended() || (r.State == Running && r.Streak == Streak{}):
		return Move{}, r.refuse("there is nothing to retry")
	case r.Cause.in(OverBudget, OverTokens, Held, DeliveryOff, Unapproved, AwaitingApproval, BadSpec):
		return Move{}, fault.Refusal("Trying again would stop the run at the same place.")
	}
	r.reopen()
	return r.goOn("retried", actor), nil
}

// Answer gives the agents a person's reply to what stopped the run, and carries on.
func (r Run) Answer(m Remark) (Move, error) {
	if !r.Cause.in(Question, Obstacle, PlanRejected, Unapproved, RedGates, Unmet, Unsafe, Circling, Held, NoGo) {
		return Move{}, r.refuse("it is not waiting for an answer")
	}
	exchange := Exchange{AskedBy: string(r.Phase), Question: r.Reason, AnsweredBy: m.Author, Answer: m.Text}
	r.Work.Answers = collect.Append(r.Work.Answers, exchange)
	m.Answers, m.Question, m.Done = true, false, m.Thread == 0 && !m.Review // a thread gets a reply too
	r.note(m)
	r.reopen()
	return r.goOn("answered", m.Author), nil
}

// reopen lifts whatever used up the run's tries. It always allows one more
// fix, even where the policy allows none: a person has asked for it.
func (r *Run) reopen() {
	switch r.Cause {
	case PlanRejected, Unapproved:
		r.replan()
	case RedGates, Unmet, Unsafe, Circling:
		none := min(0, r.Policy.MaxFixes-1)
		r.Work.GateFixes, r.Work.ReviewFixes, r.Work.Spinning, r.Work.AsIs = none, none, "", false
	case Unfinished:
		r.followUp()
	case Held:
		r.Work.Objected, r.Work.AsIs = true, false
	case NoGo:
		appealed := *r.Work.Decision
		appealed.Appealed = true
		r.Work.Decision, r.Work.GateFixes, r.Work.ReviewFixes = &appealed, 0, 0
	default:
	}
}

func (r *Run) replan() { r.Work.Replan, r.Work.Revised = r.Work.Plan != nil, false }

// Approve lets the plan be implemented.
func (r Run) Approve(actor string) (Move, error) {
	if r.Cause != Unapproved {
		return Move{}, r.refuse("no plan is waiting for approval")
	}
	r.Work.ApprovedBy = actor
	return r.goOn("approved", actor), nil
}

// DeliverAsIs delivers a stopped run's work as it is: a build's as a draft pull request.
func (r Run) DeliverAsIs(actor string) (Move, error) {
	switch {
	case r.State != Blocked && r.State != Paused:
		return Move{}, r.refuse("only a paused or stopped run can be delivered")
	case r.Work.Delivered:
		return Move{}, fault.Refusal("The work has been delivered already.")
	case !r.Work.Changed() || !r.MayPush():
		return Move{}, fault.Refusal("The run has not changed anything yet, so there is nothing to deliver.")
	case len(r.Work.Forbidden()) > 0 || r.Cause == Held:
		return Move{}, fault.Refusal("Delivering skips none of the checks on what is pushed.")
	}
	if r.Cause == DeliveryOff { // which is no fault of the work's
		r.Work.Released = true
		return r.goOn("salvaged", actor), nil
	}
	r.Work.AsIs, r.Work.Objected, r.Work.Aside = true, false, nil
	return r.goOn("salvaged", actor), nil
}

// Waive lets through the findings that hold the run, and no others.
func (r Run) Waive(actor, reason string) (Move, error) {
	if r.Cause != Held {
		return Move{}, r.refuse("nothing is waiting to be waived")
	}
	r.Work.Waivers = collect.Append(r.Work.Waivers,
		evidence.Waiver{Actor: actor, Reason: reason, Violations: r.Work.Unwaived()})
	return r.goOn("waived", actor), nil
}

// SetBudget gives the run a new cap for its whole life. If a cap had stopped
// the run, the new one takes its place and the run carries on.
func (r Run) SetBudget(actor string, limit, spent money.Amount) (Move, error) {
	switch {
	case r.State.Ended():
		return Move{}, r.refuse("it needs no budget")
	case limit <= spent:
		return Move{}, fault.Refusal(fmt.Sprintf("The run has already spent %s. The amount is its new total, "+
			"so it must be higher.", spent))
	}
	grant := &r.Work.Override
	grant.PerRun = limit
	grant.LiftsCallCap = grant.LiftsCallCap || r.Cause == OverCallCap
	grant.LiftsTokenCap = grant.LiftsTokenCap || r.Cause == OverTokens
	if r.Cause.in(OverBudget, OverCallCap, OverTokens) {
		r.proceed()
	}
	share := func(child Run) (Move, error) { return child.SetBudget(actor, limit, spent) }
	return Move{Run: r, Event: "budget set to " + limit.String(), Actor: actor}.reaching(share), nil
}

func (r Run) refuse(consequence string) fault.Refusal {
	return fault.Refusal(fmt.Sprintf("The run is %s: %s.", r.State, consequence))
}

// Exchange is a question and its answer.
type Exchange struct {
	AskedBy    string `json:"asked_by"`
	Question   string `json:"question"`
	AnsweredBy string `json:"answered_by"`
	Answer     string `json:"answer"`
}

// BudgetOverride is a person's amendment to a run's budget.
type BudgetOverride struct {
	PerRun        money.Amount `json:"per_run"`
	LiftsCallCap  bool         `json:"lifts_call_cap"`
	LiftsTokenCap bool         `json:"lifts_token_cap"`
}
