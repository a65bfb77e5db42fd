package run

import (
	"strings"
	"time"
)

// OnCheckout is what a request made in a terminal says besides.
type OnCheckout struct {
	Home     string        `json:"home"`             // the branch that stands for the default one
	Branch   string        `json:"branch"`           // the one to review or check, in place of a pull request
	Pins     []Pin         `json:"pins"`             // where the person's branches were when they asked
	Onto     string        `json:"onto"`             // the branch that gets the work
	Trailer  string        `json:"trailer"`          // a spec's last line for its one commit, which may have no caveat
	Until    Phase         `json:"until"`            // pause once this phase is over
	SkipPlan bool          `json:"skip_plan"`        // the request is the plan
	Idle     time.Duration `json:"idle"`             // in place of timeouts.idle
	Route    Route         `json:"route,omitempty"`  // in place of the setting
	After    []string      `json:"after,omitempty"`  // the specs that it depends on, and that were only planned
	Folder   string        `json:"folder,omitempty"` // for the spec that it drafts
	// Prompts stand in for the default branch's and Colony's own, by name.
	Prompts  map[string]string `json:"prompts,omitempty"`
	OpenPull bool              `json:"open_pull"`
	Stacked  bool              `json:"stacked,omitempty"` // it waits for the build before it, and goes on top of that
}

// Pin gives a commit the name of a branch.
type Pin struct {
	Name string `json:"name"`
	SHA  string `json:"sha"`
}

// Checkout is Local, or its zero value.
func (r Request) Checkout() OnCheckout {
	if r.Local == nil {
		return OnCheckout{}
	}
	return *r.Local
}

// IsPast reports whether a phase is over, with the fixes and the checks between tasks that are part of it.
func (r Run) IsPast(phase Phase) bool {
	partOfIt := r.Phase == FixPhase || (r.Phase == VerifyPhase && r.BetweenTasks())
	return !partOfIt && r.Phase.Compare(phase) > 0
}

// pauseIfFarEnough also holds where the settings skip the phase that was named.
func (r *Run) pauseIfFarEnough() {
	here := r.Request.Checkout()
	if here.Until == "" || r.State != Running || !r.IsPast(here.Until) {
		return
	}
	r.stop(Paused, "", "Paused after "+string(here.Until)+", as asked.")
	here.Until, r.Request.Local = "", &here
}

// CanCarryOn reports whether a run was paused, or stopped by something that may have passed, and not by its own work.
func (r Run) CanCarryOn() bool {
	return r.State == Paused || r.Cause.in(OverBudget, Tripped, NotReady, BadSpec, PushRefused)
}

// CarryOn goes on with such a run.
func (r Run) CarryOn(actor string) Move { return r.goOn("taken up again", actor) }

// MayHavePushed reports whether a branch's newer commits could be the run's own.
func (r Run) MayHavePushed() bool {
	return r.Work.Delivered || r.Work.Writing || (r.Phase == DeliverPhase && !r.Cause.in(DeliveryOff, Held))
}

// InTurn has a stacked build that goes on wait for any other that is under way.
func (m Move) InTurn() Move {
	if r := &m.Run; r.Request.Checkout().Stacked && r.Flow.OpensPull() && r.State == Running &&
		!r.Work.Delivered && !r.Work.Writing {
		r.Work.InBacklog = true
		r.proceed()
	}
	return m
}

// Onto has a run that goes on first put its work, or only its plan, on a branch that has got other commits meanwhile.
func (m Move) Onto(base string) Move {
	if r := &m.Run; r.Prepared() && r.State == Running {
		r.Request.Base = base
		r.Work.carryOver()
		r.proceed()
	}
	return m
}

// flawless keeps a commit with a caveat off a branch on which other work will be built.
func flawless(r Run) *step {
	if caveats := r.Caveats(); r.Request.Checkout().Trailer != "" && len(caveats) > 0 {
		return block(DecidePhase, NoGo, strings.Join(caveats, " "))
	}
	return nil
}

func checked(Run) *step { return finish(VerifyPhase, Checked, "The gates have run.") }
