package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// link makes a change wait for exactly these blockers, as far as their source
// goes. Each new one is looked at afterwards, in case it has ended already.
func link(ctx context.Context, tx *sql.Tx, changeID int64, links backlog.Links) error {
	stale, err := list(ctx, tx, scanOne[int64], `SELECT blocker_id FROM dependency WHERE change_id = $1 AND source = $2`, changeID, links.Source)
	if err != nil {
		return err
	}
	for _, blocker := range links.Blockers {
		blockerID, err := ensureChange(ctx, tx, blocker)
		if err != nil {
			return err
		}
		if i := slices.Index(stale, blockerID); i >= 0 {
			stale = slices.Delete(stale, i, i+1)
			_, err = tx.ExecContext(ctx, `UPDATE dependency SET named = $4 WHERE change_id = $1 AND blocker_id = $2 AND source = $3`,
				changeID, blockerID, links.Source, links.MayName(blocker))
		} else {
			err = addDependency(ctx, tx, changeID, blockerID, links.Source, links.MayName(blocker))
		}
		if err != nil {
			return err
		}
	}
	for _, blockerID := range stale {
		_, err := tx.ExecContext(ctx, `DELETE FROM dependency WHERE change_id = $1 AND blocker_id = $2 AND source = $3`, changeID, blockerID, links.Source)
		if err != nil {
			return err
		}
	}
	return nil
}

func addDependency(ctx context.Context, tx *sql.Tx, changeID, blockerID int64, source backlog.Source, named bool) error {
	if err := refuseCycle(ctx, tx, changeID, blockerID, named); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO dependency (change_id, blocker_id, source, named) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		changeID, blockerID, source, named)
	if err != nil {
		return err
	}
	return recheck(ctx, tx, blockerID)
}

// refuseCycle returns a *run.CycleError if the blocker waits, however indirectly,
// for the change. A blocker that has landed counts, since it can be reopened.
func refuseCycle(ctx context.Context, tx *sql.Tx, changeID, blockerID int64, named bool) error {
	type edge struct{ from, to int64 }
	scan := func(row scanner) (e edge, err error) {
		err = row.Scan(&e.from, &e.to)
		return e, err
	}
	edges, err := list(ctx, tx, scan, `
		WITH RECURSIVE reached (waiter, blocker) AS (
			SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT)
			UNION
			SELECT change_id, blocker_id FROM reached JOIN dependency ON change_id = blocker
			WHERE blocker <> $1 AND resolution <> 'excused'
		) SELECT waiter, blocker FROM reached`, changeID, blockerID)
	if err != nil {
		return err
	}
	waiter := map[int64]int64{}
	for _, e := range edges {
		if _, seen := waiter[e.to]; !seen {
			waiter[e.to] = e.from
		}
	}
	if _, reached := waiter[changeID]; !reached {
		return nil
	}
	cycle := &backlog.CycleError{}
	for id := changeID; ; id = waiter[id] {
		change, err := loadChange(ctx, tx, id)
		if err != nil {
			return err
		}
		cycle.Path = slices.Insert(cycle.Path, 0, change.Ref)
		if id == changeID && len(cycle.Path) > 1 {
			break
		}
	}
	for i, ref := range cycle.Path {
		if !named || ref.Repo.ID != cycle.Path[1].Repo.ID { // those further along may be private
			cycle.Path[i] = ref.Unnamed()
		}
	}
	return cycle
}

// recheck has intake ask GitHub what has become of a change, if anything waits for it.
func recheck(ctx context.Context, tx *sql.Tx, changeID int64) error {
	var letter InboxEvent
	err := tx.QueryRowContext(ctx, `
		SELECT repository_id, number FROM change WHERE id = $1 AND EXISTS (SELECT 1 FROM dependency WHERE blocker_id = $1)`,
		changeID).Scan(&letter.RepoID, &letter.Number)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return remind(ctx, tx, letter)
}

// recheckBlockers makes up for news that was missed: for one change or, given zero, for all that still wait.
// For all, it passes over a blocker whose last reminder is still open, or they would pile up while GitHub is down.
func recheckBlockers(ctx context.Context, tx *sql.Tx, changeID int64) error {
	open, err := list(ctx, tx, scanOne[int64], `
		SELECT DISTINCT blocker_id FROM dependency WHERE CAST($1 AS BIGINT) IN (0, change_id) AND resolution IN ('open', 'dropped')
		AND EXISTS (SELECT 1 FROM run WHERE run.change_id = dependency.change_id AND state NOT IN ('done', 'cancelled'))
		AND ($1 <> 0 OR NOT EXISTS (
			SELECT 1 FROM change JOIN inbox USING (repository_id, number) WHERE change.id = blocker_id AND handled_ms IS NULL AND length(signal) = 0))`, changeID)
	for _, blockerID := range open {
		err = errors.Join(err, recheck(ctx, tx, blockerID))
	}
	return err
}

// Blocks reports whether anything waits, or has waited, for an issue or a pull request.
func (s *Store) Blocks(ctx context.Context, repoID int64, number int) (bool, error) {
	return scanOne[bool](s.reads.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM change JOIN dependency ON blocker_id = change.id WHERE repository_id = $1 AND number = $2)`, repoID, number))
}

// resolve records what became of a blocker. Its one query finds all that this
// bears on, issues and epics alike, and nothing else however long the backlog.
func (s *Store) resolve(ctx context.Context, tx *sql.Tx, blockerID int64, resolution backlog.Resolution) error {
	dependents, err := list(ctx, tx, scanOne[int64], `
		UPDATE dependency SET resolution = $2 WHERE blocker_id = $1 AND resolution NOT IN ($2, 'excused') RETURNING change_id`, blockerID, resolution)
	if err != nil {
		return err
	}
	slices.Sort(dependents)
	for _, changeID := range slices.Compact(dependents) {
		if err := s.commit(ctx, tx, changeID, func(Current) Next { return Next{} }); err != nil {
			return err
		}
	}
	return nil
}

// blockers lists those of a change. One that two sources name is there once for each resolution.
func blockers(ctx context.Context, q querier, changeID int64) ([]backlog.Blocker, error) {
	scan := func(row scanner) (b backlog.Blocker, err error) {
		err = row.Scan(&b.Repo.ID, &b.Repo.Owner, &b.Repo.Name, &b.Number, &b.Resolution, &b.Named)
		return b, err
	}
	return list(ctx, q, scan, `
		SELECT r.id, r.owner, r.name, c.number, d.resolution, count(*) FILTER (WHERE d.named) > 0
		FROM dependency d JOIN change c ON c.id = d.blocker_id JOIN repository r ON r.id = c.repository_id
		WHERE d.change_id = $1 GROUP BY 1, 2, 3, 4, 5 ORDER BY r.id, c.number`, changeID)
}

// Excused lists the blockers that a person has told a change to go on without.
func (s *Store) Excused(ctx context.Context, changeID int64) ([]run.Ref, error) {
	all, err := blockers(ctx, s.reads, changeID)
	return having(backlog.Excused, published(all)), err
}

// published leaves out the names that an issue's readers may have no right to.
func published(all []backlog.Blocker) []backlog.Blocker {
	all = slices.Clone(all)
	for i, b := range all {
		if !b.Named {
			all[i].Ref = b.Unnamed()
		}
	}
	return all
}

func having(resolution backlog.Resolution, all []backlog.Blocker) (refs []run.Ref) {
	for _, b := range all {
		if b.Resolution == resolution {
			refs = append(refs, b.Ref)
		}
	}
	return refs
}
