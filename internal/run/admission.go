package run

// Enqueue begins a run that waits in the backlog for its blockers and its turn.
func Enqueue(flow Flow, request Request) Move {
	r := Run{Flow: flow, Request: request, Work: Work{InBacklog: true}}
	r.Work.Override = request.Override
	return r.goOn("enlisted", request.Actor)
}

// requestApproved holds work that was Colony's own idea.
func requestApproved(r Run) *step {
	if !r.Request.AwaitingApproval {
		return nil
	}
	return block(PreparePhase, AwaitingApproval, "Colony proposed this issue, and builds nothing until it is approved.")
}

// admitted is a stage like any other, so that no command can lead round it.
func admitted(r Run) *step {
	if !r.Work.InBacklog {
		return nil
	}
	return &step{state: Backlogged, phase: PreparePhase}
}

// Admit starts a run whose blockers are out of the way and whose turn has come.
func (r Run) Admit() Move {
	r.Work.InBacklog = false
	return r.goOn("admitted", "")
}

// ApproveRequest takes a person's request for a proposed or held issue, as they saw it,
// in place of the external request.
func (r Run) ApproveRequest(request Request) Move {
	request.Source, request.Why = r.Request.Source, r.Request.Why
	r.Request = request
	return r.goOn("approved", request.Actor)
}

// Reconsider has a waiting run ask a person while any of its blockers is
// dropped, and go back to waiting when none is. It reports whether the run moved.
func (r Run) Reconsider(dropped []Ref, here Repo) (Move, bool) {
	reason := "It waits for " + Names(dropped, here, ", ") + ", which ended without a merge."
	switch {
	case len(dropped) > 0 && (r.State == Backlogged || (r.Cause == Stranded && r.Reason != reason)):
		r.stop(Blocked, Stranded, reason)
		return Move{Run: r, Event: "stranded"}, true
	case len(dropped) == 0 && r.Cause == Stranded:
		return r.goOn("no longer stranded", ""), true
	}
	return Move{}, false
}

// PutOnHold has a run that has not begun wait for the next `colony queue start`.
func (r Run) PutOnHold() Move {
	r.Request.OnHold, r.Request.Batch = true, 0
	return Move{Run: r, Event: "shelved"}
}

// Release undoes PutOnHold, under a batch's limits.
// On a checkout the batch also says how its builds are delivered, and where their branch has got to.
func (r Run) Release(batch int64, how *OnCheckout) Move {
	r.Request.OnHold, r.Request.Batch = false, batch
	if here := r.Request.Checkout(); how != nil && r.Request.Local != nil {
		if here.Stacked, here.OpenPull = how.Stacked, how.OpenPull; here.Stacked && !r.Prepared() {
			here.Home, here.Pins, r.Request.Base = how.Home, how.Pins, how.Home
		}
		r.Request.Local = &here
	}
	return Move{Run: r, Event: "released"}
}
