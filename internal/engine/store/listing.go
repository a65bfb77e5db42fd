package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// Entry is one run in a listing.
type Entry struct {
	Change run.Change
	Run    run.Run
	Wait   backlog.Wait
}

// Unfinished lists the runs that have not ended, in one repository or, for zero, in all.
func (s *Store) Unfinished(ctx context.Context, repoID int64) ([]Entry, error) {
	q := s.read(ctx)
	return q.entries(unfinished+` AND `+inRepo, repoID), q.Err()
}

func (q *reader) entries(condition string, id int64) []Entry {
	into := func(e *Entry) fields { return append(runFields(&e.Run), changeFields(&e.Change)...) }
	all := list(q, into, withChanges(``, condition), id)
	for i := range all {
		q.addWait(&all[i])
	}
	return all
}

// withChanges is a query for the runs that meet a condition, with some more columns and then their changes.
func withChanges(columns, condition string) string {
	return `SELECT chosen.*, change.number, repository.id, installation_id, owner, name
		FROM (SELECT ` + runColumns + columns + `, change_id FROM run WHERE ` + condition + `) AS chosen
		JOIN change ON change.id = change_id JOIN repository ON repository.id = change.repository_id ORDER BY chosen.id`
}

func (q *reader) addWait(e *Entry) {
	if e.Run.State == run.Backlogged {
		e.Wait = q.waitOf(e.Change)
	}
}

// Filter chooses runs for a list.
type Filter struct {
	Scope  Scope
	States []run.State // none for any
	Before int64       // a run's ID, or zero
	Limit  int
}

func (f Filter) sql() string {
	var states []string
	for _, state := range f.States {
		states = append(states, "'"+strings.ReplaceAll(string(state), "'", "''")+"'")
	}
	if len(states) == 0 {
		return f.Scope.sql()
	}
	// Adding 0 leaves the choice of index to the states.
	return fmt.Sprintf("state IN (%s) AND %s", strings.Join(states, ", "), f.Scope.on("repository_id + 0"))
}

// newest is a subquery for the IDs of the runs that a filter chooses, in which $1 is below.
func (f Filter) newest() string {
	return fmt.Sprintf("(SELECT id FROM run WHERE id < $1 AND %s ORDER BY id DESC LIMIT %d)", f.sql(), f.Limit)
}

func (f Filter) below() int64 { return cmp.Or(f.Before, math.MaxInt64) }

// Listed is a run in a list.
type Listed struct {
	Entry
	Cost             money.Amount
	Outcome          pr.Outcome // of the pull request that it opened
	Created, Updated time.Time
}

// List returns the newest runs that a filter chooses, newest first.
func (s *Store) List(ctx context.Context, f Filter) ([]Listed, error) {
	return s.listed(ctx, `id IN `+f.newest(), f.below())
}

// Listed returns a run by its ID.
func (s *Store) Listed(ctx context.Context, id int64) (Listed, error) {
	found, err := s.listed(ctx, `id = $1`, id)
	if len(found) == 0 {
		return Listed{}, cmp.Or(err, ErrNoRun)
	}
	return found[0], err
}

func (s *Store) listed(ctx context.Context, condition string, id int64) ([]Listed, error) {
	into := func(l *Listed) fields {
		more := fields{asMillis(&l.Created), asMillis(&l.Updated), &l.Cost, &l.Outcome}
		return slices.Concat(runFields(&l.Run), more, changeFields(&l.Change))
	}
	q := s.read(ctx)
	all := list(q, into, withChanges(`, created_ms, updated_ms,
		(SELECT `+totalCost+` FROM ledger WHERE run_id = run.id AND NOT in_flight),
		coalesce((SELECT fate FROM outcome WHERE origin_id = run.id), '')`, condition)+` DESC`, id)
	for i := range all {
		q.addWait(&all[i].Entry)
	}
	return all, q.Err()
}

// Count is how many runs a filter with states chooses, whatever its limit.
func (s *Store) Count(ctx context.Context, f Filter) (int, error) {
	q := s.read(ctx)
	return one[int](q, `SELECT count(*) FROM run WHERE `+f.sql()), q.Err()
}

// Scope is the repositories that someone may see. The zero Scope has none.
type Scope struct {
	all bool
	ids []int64
}

// Everything is the operator's scope.
var Everything = Scope{all: true}

// Only is the scope of some repositories.
func Only(repoIDs ...int64) Scope { return Scope{ids: repoIDs} }

// Has reports whether a repository is in the scope.
func (s Scope) Has(repoID int64) bool { return s.all || slices.Contains(s.ids, repoID) }

// IsEverything tells the operator's scope from a person's.
func (s Scope) IsEverything() bool { return s.all }

// sql is a condition on a row's repository_id.
func (s Scope) sql() string { return s.on("repository_id") }

func (s Scope) on(column string) string {
	if s.all {
		return "TRUE"
	}
	ids := []string{"NULL"}
	for _, id := range s.ids {
		ids = append(ids, strconv.FormatInt(id, 10))
	}
	return column + " IN (" + strings.Join(ids, ", ") + ")"
}
