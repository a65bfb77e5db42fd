package store

import (
	"context"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

func (tx *txn) saveRepo(repo run.Repo) {
	tx.exec(`
		INSERT INTO repository (id, installation_id, owner, name) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET installation_id = $2, owner = $3, name = $4`,
		repo.ID, repo.Installation, repo.Owner, repo.Name)
}

func (tx *txn) ensureChange(ref run.Ref) int64 {
	tx.saveRepo(ref.Repo)
	return tx.changeNumbered(ref.Repo.ID, ref.Number)
}

func (tx *txn) changeNumbered(repoID int64, number int) int64 {
	return one[int64](tx, `
		INSERT INTO change (repository_id, number) VALUES ($1, $2)
		ON CONFLICT (repository_id, number) DO UPDATE SET number = $2 RETURNING id`, repoID, number)
}

// Repo returns a repository as GitHub last named it.
func (s *Store) Repo(ctx context.Context, id int64) (run.Repo, error) {
	q := s.read(ctx)
	return get(q, repoFields, `SELECT id, installation_id, owner, name FROM repository WHERE id = $1`, id), q.Err()
}

func repoFields(r *run.Repo) fields { return fields{&r.ID, &r.Installation, &r.Owner, &r.Name} }

// Repository is all that is kept about one.
type Repository struct {
	run.Repo
	Presence run.Presence
	Labelled bool
	Swept    time.Time       // zero before its first sweep
	Checkup  *checkup.Report // the last that ended
	checking time.Time
}

// BeingChecked reports whether a checkup was asked for in the last hour, and has yet to end.
func (r Repository) BeingChecked() bool { return time.Since(r.checking) < time.Hour }

const repositoryQuery = `SELECT id, installation_id, owner, name, presence, labelled, swept_ms, checkup, checking_ms
	FROM repository WHERE `

func repositoryFields(r *Repository) fields {
	return append(repoFields(&r.Repo), &r.Presence, &r.Labelled, asMillis(&r.Swept), asJSON(&r.Checkup),
		asMillis(&r.checking))
}

// Repositories lists those in a scope, by name.
func (s *Store) Repositories(ctx context.Context, scope Scope) ([]Repository, error) {
	q := s.read(ctx)
	return list(q, repositoryFields, repositoryQuery+scope.on("id")+` ORDER BY lower(owner), lower(name), id`), q.Err()
}

// Presence says whether Colony can work on a repository. One that it has yet to hear of counts as installed.
func (s *Store) Presence(ctx context.Context, repoID int64) (run.Presence, error) {
	q := s.read(ctx)
	return one[run.Presence](q, `SELECT coalesce(max(presence), $2) FROM repository WHERE id = $1`,
		repoID, run.Installed), q.Err()
}

// SetPresence records a repository's name and whether Colony can work on it, and has its runs and publishers follow.
func (s *Store) SetPresence(ctx context.Context, repo run.Repo, presence run.Presence) error {
	return s.writeAndAdmit(ctx, func(tx *txn) {
		tx.saveRepo(repo)
		// A repository that comes back is swept as a new one: what was said there meanwhile was not said to Colony.
		changed := tx.exec(`
			UPDATE repository SET presence = $2, swept_ms = CASE WHEN $3 THEN 0 ELSE swept_ms END
			WHERE id = $1 AND presence <> $2`,
			repo.ID, presence, presence == run.Removed)
		if !changed {
			return
		}
		follow := func(r run.Run) (run.Move, error) { return r.Follow(presence) }
		tx.moveRuns(follow, unfinished+` AND repository_id = $1`, repo.ID)
		do, which := tx.cancelPublisher, `publish_job_id IS NOT NULL`
		if presence == run.Installed {
			do, which = tx.ensurePublisher, `(id IN (SELECT change_id FROM notice WHERE sent_ms IS NULL)
				OR id IN (SELECT change_id FROM run WHERE repository_id = $1 AND (shown_stops < stops OR `+unfinished+`)))`
		}
		tx.forEach(do, `SELECT id FROM change WHERE repository_id = $1 AND `+which, repo.ID)
	})
}

// MarkLabelled records that a repository has Colony's labels.
func (s *Store) MarkLabelled(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `UPDATE repository SET labelled = TRUE WHERE id = $1`, repoID)
}

// SaveSweep stores what a sweep has found, and that it need not search before some time again.
func (s *Store) SaveSweep(ctx context.Context, repoID int64, found []InboxEvent, until time.Time) error {
	return s.write(ctx, func(tx *txn) {
		tx.exec(`UPDATE repository SET swept_ms = $2 WHERE id = $1`, repoID, asMillis(&until))
		tx.addToInbox(found...)
	})
}

// AskForCheckup queues one behind all runs, unless the repository is being checked.
func (s *Store) AskForCheckup(ctx context.Context, repoID int64) error {
	return s.write(ctx, func(tx *txn) {
		repo := get(tx, repositoryFields, repositoryQuery+`id = $1`, repoID)
		if repo.Presence == run.Installed && !repo.BeingChecked() {
			tx.fail(tx.queue.AddCheckup(ctx, tx.tx, repoID))
			tx.exec(`UPDATE repository SET checking_ms = $2 WHERE id = $1`, repoID, nowMillis())
		}
	})
}

// AskForWarming queues that for a repository in which a run has begun within some time, unless it is queued already.
func (s *Store) AskForWarming(ctx context.Context, repoID int64, active time.Duration) error {
	return s.write(ctx, func(tx *txn) {
		if tx.exec(`UPDATE repository SET warming_ms = $2 WHERE id = $1 AND warming_ms < $3
			AND EXISTS (SELECT 1 FROM run WHERE repository_id = $1 AND created_ms > $4)`,
			repoID, nowMillis(), millisAgo(time.Hour), millisAgo(active)) {
			tx.fail(tx.queue.AddWarm(ctx, tx.tx, repoID))
		}
	})
}

// BeginWarming returns the repository, for which a later push may now queue another.
func (s *Store) BeginWarming(ctx context.Context, repoID int64) (run.Repo, error) {
	if err := s.exec(ctx, `UPDATE repository SET warming_ms = 0 WHERE id = $1`, repoID); err != nil {
		return run.Repo{}, err
	}
	return s.Repo(ctx, repoID)
}

// SaveCheckup keeps a repository's latest checkup.
func (s *Store) SaveCheckup(ctx context.Context, repo run.Repo, found checkup.Report) error {
	return s.write(ctx, func(tx *txn) {
		tx.saveRepo(repo)
		tx.exec(`UPDATE repository SET checkup = $2, checking_ms = 0 WHERE id = $1`, repo.ID, asJSON(&found))
	})
}

// ForgetSweeps makes each repository's next sweep a first one, which takes up labels but no old commands.
// One of those may have held a merge, so all are held.
func (s *Store) ForgetSweeps(ctx context.Context) error {
	return s.write(ctx, func(tx *txn) {
		tx.exec(`UPDATE repository SET swept_ms = 0`)
		// Slack's requests since the backup may have been filed too.
		tx.exec(`DELETE FROM moment WHERE name = $1`, SlackRead)
		tx.holdMerges(pr.LostHold)
	})
}
