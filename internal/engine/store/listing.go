package store

import (
	"cmp"
	"context"
	"fmt"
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

// Listed is a run in a list.
type Listed struct {
	Entry
	Cost             money.Amount
	Outcome          pr.Outcome // of the pull request that it opened
	Created, Updated time.Time
}

// List returns the first runs that a filter chooses.
func (s *Store) List(ctx context.Context, f Filter) ([]Listed, error) {
	q, where := s.read(ctx), f.where()
	order := map[Order]string{
		Newest: `run_id DESC`, LatestFirst: `updated_ms DESC`,
		QuestionsFirst: `(state = 'blocked' AND result = 'waiting') DESC, run_id DESC`,
	}[f.Order]
	ids := column[int64](q, fmt.Sprintf(`SELECT run_id FROM listing WHERE %s ORDER BY %s LIMIT %d`, where, order, f.Limit),
		where.args...)
	return q.listed(ids...), q.Err()
}

// Related lists the runs on a run's issue and on its pull request, and its epic, oldest first and with itself.
func (s *Store) Related(ctx context.Context, e Entry) ([]Listed, error) {
	q, repoID, numbers := s.read(ctx), e.Change.Repo.ID, []int64{int64(e.Change.Number)}
	if pull := e.Run.Work.PullRequest; pull != nil && pull.Number > 0 {
		numbers = append(numbers, int64(pull.Number))
	}
	if pull := q.loadPull(repoID, e.Change.Number); pull != nil && pull.Origin != 0 {
		numbers = append(numbers, int64(q.loadRun(pull.Origin).Request.Number))
	}
	var ids []int64
	if e.Change.Number != run.WholeRepository { // whose runs have nothing to do with each other
		ids = column[int64](q, `SELECT id FROM run WHERE change_id IN (
			SELECT id FROM change WHERE repository_id = $1 AND `+among("number", numbers)+`) ORDER BY id DESC LIMIT 50`, repoID)
	}
	ids = append(ids, e.Run.Account())
	slices.Sort(ids)
	return q.listed(slices.Compact(ids)...), q.Err()
}

// Listed returns a run by its ID.
func (s *Store) Listed(ctx context.Context, id int64) (Listed, error) {
	q := s.read(ctx)
	if found := q.listedWhere(`id = $1`, id); len(found) > 0 {
		return found[0], q.Err()
	}
	return Listed{}, cmp.Or(q.Err(), ErrNoRun)
}

// listed keeps the order of the IDs.
func (q *reader) listed(ids ...int64) []Listed {
	all := q.listedWhere(among("id", ids))
	slices.SortFunc(all, func(a, b Listed) int { return slices.Index(ids, a.Run.ID) - slices.Index(ids, b.Run.ID) })
	return all
}

func (q *reader) listedWhere(condition string, args ...any) []Listed {
	into := func(l *Listed) fields {
		more := fields{asMillis(&l.Created), asMillis(&l.Updated), &l.Cost, &l.Outcome}
		return slices.Concat(runFields(&l.Run), more, changeFields(&l.Change))
	}
	all := list(q, into, withChanges(`, created_ms, updated_ms,
		(SELECT `+totalCost+` FROM ledger WHERE run_id = run.id AND NOT in_flight),
		coalesce((SELECT fate FROM outcome WHERE origin_id = run.id), '')`, condition), args...)
	for i := range all {
		q.addWait(&all[i].Entry)
	}
	return all
}

// Count is how many runs a filter chooses, whatever its limit.
func (s *Store) Count(ctx context.Context, f Filter) (int, error) {
	q, where := s.read(ctx), f.where()
	return one[int](q, `SELECT count(*) FROM listing WHERE `+where.String(), where.args...), q.Err()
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
	return among(column, s.ids)
}

// among is a condition that a column has one of some numbers.
func among(column string, numbers []int64) string {
	texts := []string{"NULL"}
	for _, n := range numbers {
		texts = append(texts, strconv.FormatInt(n, 10))
	}
	return column + " IN (" + strings.Join(texts, ", ") + ")"
}
