package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

func saveRepo(ctx context.Context, tx *sql.Tx, repo run.Repo) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO repository (id, installation_id, owner, name) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET installation_id = $2, owner = $3, name = $4`,
		repo.ID, repo.Installation, repo.Owner, repo.Name)
	return err
}

func ensureChange(ctx context.Context, tx *sql.Tx, ref run.Ref) (int64, error) {
	if err := saveRepo(ctx, tx, ref.Repo); err != nil {
		return 0, err
	}
	return changeNumbered(ctx, tx, ref.Repo.ID, ref.Number)
}

func changeNumbered(ctx context.Context, tx *sql.Tx, repoID int64, number int) (int64, error) {
	return scanOne[int64](tx.QueryRowContext(ctx, `
		INSERT INTO change (repository_id, number) VALUES ($1, $2)
		ON CONFLICT (repository_id, number) DO UPDATE SET number = $2 RETURNING id`, repoID, number))
}

// Repo returns a repository as GitHub last named it.
func (s *Store) Repo(ctx context.Context, id int64) (repo run.Repo, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT id, installation_id, owner, name FROM repository WHERE id = $1`, id).
		Scan(&repo.ID, &repo.Installation, &repo.Owner, &repo.Name)
	return repo, err
}

// Repository is all that is kept about one.
type Repository struct {
	run.Repo
	Presence run.Presence
	Labelled bool
	Swept    time.Time // zero before its first sweep
	Checkup  *checkup.Report
}

const repositoryQuery = `SELECT id, installation_id, owner, name, presence, labelled, swept_ms, checkup FROM repository WHERE `

func scanRepository(row scanner) (r Repository, err error) {
	err = row.Scan(&r.ID, &r.Installation, &r.Owner, &r.Name, &r.Presence, &r.Labelled, asMillis(&r.Swept), asJSON(&r.Checkup))
	return r, err
}

// Repositories lists those in a scope, by name.
func (s *Store) Repositories(ctx context.Context, scope Scope) ([]Repository, error) {
	return list(ctx, s.reads, scanRepository, repositoryQuery+scope.on("id")+` ORDER BY lower(owner), lower(name), id`)
}

// Presence says whether Colony can work on a repository. One that it has yet to hear of counts as installed.
func (s *Store) Presence(ctx context.Context, repoID int64) (run.Presence, error) {
	return scanOne[run.Presence](s.reads.QueryRowContext(ctx, `SELECT coalesce(max(presence), $2) FROM repository WHERE id = $1`, repoID, run.Installed))
}

// SetPresence records a repository's name and whether Colony can work on it, and has its runs and its publishers follow suit.
func (s *Store) SetPresence(ctx context.Context, repo run.Repo, presence run.Presence) error {
	return s.writeAndAdmit(ctx, func(tx *sql.Tx) error {
		if err := saveRepo(ctx, tx, repo); err != nil {
			return err
		}
		// A repository that comes back is swept as a new one: what was said there meanwhile was not said to Colony.
		changed, err := list(ctx, tx, scanOne[int64], `
			UPDATE repository SET presence = $2, swept_ms = CASE WHEN $3 THEN 0 ELSE swept_ms END WHERE id = $1 AND presence <> $2 RETURNING id`,
			repo.ID, presence, presence == run.Removed)
		if err != nil || len(changed) == 0 {
			return err
		}
		follow := func(r run.Run) (run.Move, error) { return r.Follow(presence) }
		if err := s.moveRuns(ctx, tx, follow, unfinished+` AND repository_id = $1`, repo.ID); err != nil {
			return err
		}
		which, do := `publish_job_id IS NOT NULL`, s.dismissPublisher
		if presence == run.Installed {
			which, do = `(id IN (SELECT change_id FROM notice WHERE sent_ms IS NULL)
				OR id IN (SELECT change_id FROM run WHERE repository_id = $1 AND (shown_stops < stops OR `+unfinished+`)))`, s.ensurePublisher
		}
		changes, err := list(ctx, tx, scanOne[int64], `SELECT id FROM change WHERE repository_id = $1 AND `+which, repo.ID)
		for _, id := range changes {
			err = errors.Join(err, do(ctx, tx, id))
		}
		return err
	})
}

// Labelled records that a repository has Colony's labels.
func (s *Store) Labelled(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `UPDATE repository SET labelled = TRUE WHERE id = $1`, repoID)
}

// Swept stores what a sweep has found, and that it need not look before some time again.
func (s *Store) Swept(ctx context.Context, repoID int64, found []InboxEvent, until time.Time) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE repository SET swept_ms = $2 WHERE id = $1`, repoID, asMillis(&until))
		return errors.Join(err, post(ctx, tx, found...))
	})
}

// SaveCheckup keeps a repository's latest checkup.
func (s *Store) SaveCheckup(ctx context.Context, repo run.Repo, found checkup.Report) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := saveRepo(ctx, tx, repo); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE repository SET checkup = $2 WHERE id = $1`, repo.ID, asJSON(&found))
		return err
	})
}

// ForgetSweeps makes each repository's next sweep a first one, which takes up labels but no old commands.
// One of those may have held a merge, so all are held.
func (s *Store) ForgetSweeps(ctx context.Context) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE repository SET swept_ms = 0`)
		if err == nil { // Slack's requests since the backup may have been filed too
			_, err = tx.ExecContext(ctx, `DELETE FROM moment WHERE name = $1`, SlackRead)
		}
		return errors.Join(err, holdAll(ctx, tx, pr.LostHold))
	})
}
