package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// graph is the test's own account of what waits for what.
type graph struct {
	*world
	random   *rand.Rand
	issues   []issue
	blockers map[issue][]issue
	fate     map[issue]backlog.Resolution
	excused  map[[2]issue]bool
	begun    map[issue]bool
	cycles   int
}

func (g *graph) any() issue { return g.issues[g.random.IntN(len(g.issues))] }

// holding lists the blockers that are still in an issue's way.
func (g *graph) holding(about issue) []issue {
	return slices.DeleteFunc(slices.Clone(g.blockers[about]), func(b issue) bool {
		return g.fate[b] == backlog.Landed || g.excused[[2]issue{about, b}]
	})
}

func (g *graph) reaches(from, to issue) bool {
	return from == to || slices.ContainsFunc(g.holding(from), func(b issue) bool { return g.reaches(b, to) })
}

func (g *graph) enlist(about issue) {
	blockers := []issue{g.any(), g.any(), g.any()}[:g.random.IntN(4)]
	circular := slices.ContainsFunc(blockers, func(b issue) bool { return g.reaches(b, about) })
	err := g.Transition(g.t.Context(), g.fence(about), enlisting(run.Request{Priority: g.random.IntN(4)}, blockers...))
	if _, refused := errors.AsType[*backlog.CycleError](err); refused != circular || (err != nil && !refused) {
		g.t.Fatalf("%v waiting for %v got %v; circular: %t", about, blockers, err, circular)
	}
	if circular {
		g.cycles++
		return
	}
	g.blockers[about] = blockers
}

// answerReminders does as intake does when the store asks what became of a blocker.
func (g *graph) answerReminders() {
	for events := g.due(); len(events) > 0; events = g.due() {
		event := events[g.random.IntN(len(events))]
		if event.RepoID < 0 { // that of a transition which was refused
			check(g.t, g.Dismiss(g.t.Context(), event))
			continue
		}
		about := issue{event.RepoID, event.Number}
		check(g.t, g.Transition(g.t.Context(), store.ByEvent(event, about.ref().Repo), resolving(g.fate[about])))
	}
}

func (g *graph) act() {
	about := g.any()
	settle := func(fate backlog.Resolution) {
		g.fate[about] = fate
		g.commit(about, resolving(fate))
	}
	switch r, dice := g.latest(about), g.random.IntN(10); {
	case r == nil && dice < 8 && g.fate[about] != backlog.Landed:
		g.enlist(about)
	case dice == 0:
		g.restart()
	case r != nil && r.State == run.Running:
		g.commit(about, concluding)
	case r != nil && r.State == run.Paused:
		g.control(about, run.Run.Resume)
	case r != nil && r.State == run.Backlogged && dice < 4:
		g.control(about, run.Run.Pause)
	case r != nil && r.Cause == run.Stranded && dice < 5:
		for _, b := range g.holding(about) {
			g.excused[[2]issue{about, b}] = g.fate[b] == backlog.Dropped
		}
		g.commit(about, func(store.Current) store.Next { return store.Next{Excuse: true} })
	case g.fate[about] == backlog.Landed:
	case g.fate[about] == backlog.Dropped:
		settle(backlog.Unresolved)
	case dice < 7 && (r == nil || r.State.Ended()):
		settle(backlog.Landed)
	case dice == 9:
		settle(backlog.Dropped)
	}
}

func (g *graph) expectOrder(settled bool) {
	full := len(g.running()) == g.room
	if len(g.running()) > g.room {
		g.t.Fatalf("%v are running, with room for %d", g.running(), g.room)
	}
	for about := range g.blockers {
		r, holding := g.latest(about), g.holding(about)
		dropped := slices.ContainsFunc(holding, func(b issue) bool { return g.fate[b] == backlog.Dropped })
		switch {
		case !r.Work.InBacklog:
			if !g.begun[about] && len(holding) > 0 {
				g.t.Fatalf("%v began before %v", about, holding)
			}
			g.begun[about] = true
		case !settled || r.State == run.Paused:
		case dropped != (r.Cause == run.Stranded):
			g.t.Fatalf("%v is %s (%s); a blocker is dropped: %t", about, r.State, r.Cause, dropped)
		case len(holding) == 0 && !full:
			g.t.Fatalf("%v is ready and there is room, but it is %s", about, r.State)
		}
	}
}

func TestNothingStartsBeforeItsBlockersAndNothingReadyWaits(t *testing.T) {
	newDatabase(t) // with none to be had, this skips the totals as well as the seeds
	var cycles, unblocked int
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := &graph{
				world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0)),
				blockers: map[issue][]issue{}, fate: map[issue]backlog.Resolution{}, excused: map[[2]issue]bool{},
				begun: map[issue]bool{},
			}
			g.join(1 + g.random.IntN(3))
			for number := range 4 + g.random.IntN(5) {
				about := issue{1 + g.random.Int64N(2), number + 1}
				g.issues, g.fate[about] = append(g.issues, about), backlog.Unresolved
			}
			for range 40 {
				g.act()
				g.expectOrder(false)
				g.answerReminders()
				g.expectOrder(true)
			}
			cycles += g.cycles
			for about := range g.begun {
				unblocked += min(len(g.blockers[about]), 1)
			}
		})
	}
	if cycles == 0 || unblocked == 0 {
		t.Errorf("the graphs had %d cycles and unblocked %d issues: they must have some of each", cycles, unblocked)
	}
}

// BenchmarkUnblock lands a blocker, which readies its one dependent, and then reopens it.
func BenchmarkUnblock(b *testing.B) {
	for _, blocked := range []int{1_000, 10_000} {
		w := newWorld(b)
		for number := 1; number <= blocked; number++ {
			check(b, w.Transition(b.Context(), w.fence(issue{1, number}), enlisting(run.Request{}, issue{2, number})))
			check(b, w.Dismiss(b.Context(), w.due()[0]))
		}
		b.Run(fmt.Sprint(blocked, " blocked"), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				blocker := issue{2, 1 + i*7%blocked}
				w.commit(blocker, resolving(backlog.Landed))
				w.commit(blocker, resolving(backlog.Unresolved))
			}
		})
	}
}
