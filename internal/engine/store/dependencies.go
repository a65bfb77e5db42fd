package store

import (
	"cmp"
	"context"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// link makes a change wait for exactly these blockers, as far as their source
// goes. Each new one is checked afterwards, in case it has ended already.
func (tx *txn) link(changeID int64, links backlog.Links) {
	const fromSource = ` WHERE change_id = $1 AND source = $2`
	stale := column[int64](tx, `SELECT blocker_id FROM dependency`+fromSource, changeID, links.Source)
	for _, blocker := range links.Blockers {
		blockerID, named := tx.ensureChange(blocker), links.MayName(blocker)
		if i := slices.Index(stale, blockerID); i >= 0 {
			stale = slices.Delete(stale, i, i+1)
			tx.exec(`UPDATE dependency SET named = $4`+fromSource+` AND blocker_id = $3`,
				changeID, links.Source, blockerID, named)
		} else {
			tx.addDependency(changeID, blockerID, links.Source, named)
		}
	}
	for _, blockerID := range stale {
		tx.exec(`DELETE FROM dependency`+fromSource+` AND blocker_id = $3`, changeID, links.Source, blockerID)
	}
}

func (tx *txn) addDependency(changeID, blockerID int64, source backlog.Source, named bool) {
	tx.refuseCycle(changeID, blockerID, named)
	tx.exec(`INSERT INTO dependency (change_id, blocker_id, source, named) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		changeID, blockerID, source, named)
	tx.recheck(blockerID)
}

// refuseCycle fails with a *backlog.CycleError if the blocker waits, however indirectly,
// for the change. A blocker that has landed counts, since it can be reopened.
func (tx *txn) refuseCycle(changeID, blockerID int64, named bool) {
	waiter := map[int64]int64{}
	var to, from int64
	for range tx.rows(fields{&to, &from}, `
		WITH RECURSIVE reached (waiter, blocker) AS (
			SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT)
			UNION
			SELECT change_id, blocker_id FROM reached JOIN dependency ON change_id = blocker
			WHERE blocker <> $1 AND resolution <> 'excused'
		) SELECT blocker, waiter FROM reached`, changeID, blockerID) {
		waiter[to] = cmp.Or(waiter[to], from)
	}
	if _, reached := waiter[changeID]; !reached {
		return
	}
	cycle := &backlog.CycleError{}
	for id := changeID; ; id = waiter[id] {
		cycle.Path = slices.Insert(cycle.Path, 0, tx.loadChange(id).Ref)
		if id == changeID && len(cycle.Path) > 1 {
			break
		}
	}
	for i, ref := range cycle.Path {
		if !named || ref.Repo.ID != cycle.Path[1].Repo.ID { // those further along may be private
			cycle.Path[i] = ref.Unnamed()
		}
	}
	tx.fail(cycle)
}

// recheck has intake ask GitHub what has become of a change, if anything waits for it.
func (tx *txn) recheck(changeID int64) {
	about := find(tx, subjectFields, `SELECT repository_id, number FROM change
		WHERE id = $1 AND EXISTS (SELECT 1 FROM dependency WHERE blocker_id = $1)`, changeID)
	if about != nil {
		tx.addReminder(*about)
	}
}

// recheckBlockers makes up for news that was missed: for one change or, given zero, for all that still wait.
// For all, it passes over a blocker whose last reminder is still open, or they would pile up while GitHub is down.
func (tx *txn) recheckBlockers(changeID int64) {
	tx.forEach(tx.recheck, `
		SELECT DISTINCT blocker_id FROM dependency
		WHERE CAST($1 AS BIGINT) IN (0, change_id) AND resolution IN ('open', 'dropped') AND EXISTS (
			SELECT 1 FROM run WHERE run.change_id = dependency.change_id AND state NOT IN ('done', 'cancelled')
		) AND ($1 <> 0 OR NOT EXISTS (
			SELECT 1 FROM change JOIN inbox USING (repository_id, number)
			WHERE change.id = blocker_id AND handled_ms IS NULL AND length(signal) = 0))`, changeID)
}

// RecheckBlockers has intake ask after everything that is still waited for, in case the news of its end was missed.
func (s *Store) RecheckBlockers(ctx context.Context) error {
	return s.write(ctx, func(tx *txn) { tx.recheckBlockers(0) })
}

// Blocks reports whether anything waits, or has waited, for an issue or a pull request.
func (s *Store) Blocks(ctx context.Context, repoID int64, number int) (bool, error) {
	q := s.read(ctx)
	return one[bool](q, `
		SELECT EXISTS (SELECT 1 FROM change JOIN dependency ON blocker_id = change.id
			WHERE repository_id = $1 AND number = $2)`, repoID, number), q.Err()
}

// resolve records what became of a blocker. Its one query finds all that this
// bears on, issues and epics alike, and nothing else however long the backlog.
func (tx *txn) resolve(blockerID int64, resolution backlog.Resolution) {
	dependents := column[int64](tx, `
		UPDATE dependency SET resolution = $2 WHERE blocker_id = $1 AND resolution NOT IN ($2, 'excused')
		RETURNING change_id`, blockerID, resolution)
	slices.Sort(dependents)
	for _, changeID := range slices.Compact(dependents) {
		tx.move(changeID)
	}
}

// blockers lists those of a change. One that two sources name is there once for each resolution.
func (q *reader) blockers(changeID int64) []backlog.Blocker {
	into := func(b *backlog.Blocker) fields {
		return fields{&b.Repo.ID, &b.Repo.Owner, &b.Repo.Name, &b.Number, &b.Resolution, &b.Named}
	}
	return list(q, into, `
		SELECT r.id, r.owner, r.name, c.number, d.resolution, count(*) FILTER (WHERE d.named) > 0
		FROM dependency d JOIN change c ON c.id = d.blocker_id JOIN repository r ON r.id = c.repository_id
		WHERE d.change_id = $1 GROUP BY 1, 2, 3, 4, 5 ORDER BY r.id, c.number`, changeID)
}

// Excused lists the blockers that a person has told a change to go on without.
func (s *Store) Excused(ctx context.Context, changeID int64) ([]run.Ref, error) {
	q := s.read(ctx)
	return having(backlog.Excused, published(q.blockers(changeID))), q.Err()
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
