package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

// Turn is a part of the conversation with a run's builder: what a person said, or one of the builder's calls.
type Turn struct {
	ID string // the same from one reading to the next
	At time.Time

	Remark  *run.Remark
	Unheard bool   // no call has begun since
	Reply   string // the builder's

	Call     *store.CallRecord
	Underway bool
	Account
}

// Account is what an agent did in a call, and its last word.
type Account struct {
	Deeds   []store.Deed
	Earlier bool // it did more before those
	Summary string
}

// Conversation lists the turns in their order, each call with so many of its latest deeds.
func (r Reader) Conversation(ctx context.Context, d Detail, deeds int) (turns []Turn, err error) {
	for _, call := range d.Calls {
		if !call.Phase.Builds() || call.Name != string(call.Phase) { // a persona's question is no part of it
			continue
		}
		turn := Turn{ID: fmt.Sprint("call-", call.ID), At: call.Started, Call: &call, Underway: d.IsUnderway(call)}
		if turn.Account, err = r.Account(ctx, call.ID, deeds); err != nil {
			return nil, err
		}
		turns = append(turns, turn)
	}
	for i, m := range d.Work.Remarks {
		if m.Text == "" {
			continue
		}
		heard := slices.ContainsFunc(turns, func(t Turn) bool { return t.Call != nil && t.At.After(m.At) })
		turn := Turn{ID: fmt.Sprint("remark-", i), At: m.At, Remark: &m, Unheard: !m.Done && !heard && d.Flow != run.EpicFlow}
		for _, reply := range d.Work.Replies {
			if reply.Remark == m.Key {
				turn.Reply = reply.Text
			}
		}
		turns = append(turns, turn)
	}
	slices.SortStableFunc(turns, func(a, b Turn) int { return a.At.Compare(b.At) })
	return turns, nil
}

// Account reads that of a call of a run that the reader may see. Lines that were printed together are one deed.
func (r Reader) Account(ctx context.Context, callID int64, most int) (a Account, _ error) {
	deeds, err := r.Store.Deeds(ctx, callID, most)
	if err != nil {
		return a, err
	}
	for _, deed := range deeds {
		if last := len(a.Deeds) - 1; last >= 0 && deed.Kind == run.Printed && a.Deeds[last].Kind == run.Printed {
			a.Deeds[last].Text += "\n" + deed.Text
		} else {
			a.Deeds = append(a.Deeds, deed)
		}
	}
	a.Earlier = len(deeds) > 0 && deeds[0].Seq > 1
	a.Summary, err = r.Store.Summary(ctx, callID)
	return a, err
}

// IsUnderway tells a call that has yet to answer from one that never did.
func (d Detail) IsUnderway(c store.CallRecord) bool {
	return c.Finished.IsZero() && slices.Contains(d.CurrentCalls(), c)
}
