package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/outbox"
)

// Publication returns the change that a job may publish, or ErrFenced. What it
// returns is never older than its Version.
func (s *Store) Publication(ctx context.Context, jobID int64) (p outbox.Publication, err error) {
	q := s.read(ctx)
	var changeID int64
	if !q.lookup(fields{&changeID, &p.Version, asJSON(&p.Shown)},
		`SELECT id, version, shown FROM change WHERE publish_job_id = $1`, jobID) {
		q.fail(ErrFenced)
	}
	p.Change = q.loadChange(changeID)
	into := func(n *run.Notice) fields {
		return fields{&n.Key, &n.Body, &n.ReactTo, &n.Inline, &n.Reaction, &n.Number, &n.Thread}
	}
	p.Notices = list(q, into, `SELECT key, body, react_to, inline, reaction, number, thread FROM notice
		WHERE change_id = $1 AND sent_ms IS NULL ORDER BY id`, changeID)
	p.Pull = q.loadPull(p.Change.Repo.ID, p.Change.Number)
	if p.Run = q.latestRun(changeID); p.Run != nil {
		p.Report, p.Wait, p.Parts = q.report(*p.Run), q.waitOf(p.Change), q.progress(p.Change, *p.Run)
		p.Opened = q.openedBy(p.Change, *p.Run)
		p.Stopped = list(q, runFields, runQuery+`change_id = $1 AND shown_stops < stops ORDER BY id`, changeID)
		p.Others = list(q, runFields, runQuery+`change_id = $1 AND id <> $2 ORDER BY id DESC LIMIT 8`, changeID, p.Run.ID)
		slices.Reverse(p.Others)
	}
	return p, q.Err()
}

// Some refusals are for good, so the asking ends, and takes little of GitHub's limit on content meanwhile.
const (
	republishFor    = 7 * 24 * time.Hour
	republishAtOnce = 8
)

// Republish gives another go to a few of the publishers that gave up while a reply, or the news of a stop, was owed.
func (s *Store) Republish(ctx context.Context) error {
	q := s.read(ctx)
	changes := column[int64](q, `
		SELECT change.id FROM change JOIN repository r ON r.id = repository_id
		WHERE publish_job_id IS NULL AND presence = $1 AND number <> $2 AND (
			change.id IN (SELECT change_id FROM run WHERE shown_stops < stops AND updated_ms > $3)
			OR change.id IN (SELECT change_id FROM notice WHERE sent_ms IS NULL)
				AND (repository_id, number) IN (SELECT repository_id, number FROM inbox WHERE received_ms > $3))
		ORDER BY random() LIMIT $4`, run.Installed, run.WholeRepository, millisAgo(republishFor), republishAtOnce)
	err := q.Err()
	for _, id := range changes {
		err = errors.Join(err, s.write(ctx, func(tx *txn) { tx.ensurePublisher(id) }))
	}
	return err
}

// Announced records that a run's latest stop has been dealt with.
func (s *Store) Announced(ctx context.Context, r run.Run) error {
	return s.exec(ctx, `UPDATE run SET shown_stops = $1, shown_ms = $2 WHERE id = $3`, r.Stops, nowMillis(), r.ID)
}

// Sent records that a notice is on GitHub.
func (s *Store) Sent(ctx context.Context, changeID int64, n run.Notice) error {
	return s.exec(ctx, `UPDATE notice SET sent_ms = $1 WHERE change_id = $2 AND key = $3`, nowMillis(), changeID, n.Key)
}

// SavePublished saves what a publisher has shown. If the publisher is finished with
// p and the change has no newer version, it is released, and the result is true.
func (s *Store) SavePublished(ctx context.Context, jobID int64, p outbox.Publication, finished bool) (bool, error) {
	return writeFor(ctx, s, func(tx *txn) (released bool) {
		if !tx.lookup(fields{&released}, `
			UPDATE change SET shown = $1, publish_job_id = CASE WHEN $2 AND version = $3 THEN NULL ELSE publish_job_id END
			WHERE publish_job_id = $4 RETURNING publish_job_id IS NULL`, asJSON(&p.Shown), finished, p.Version, jobID) {
			tx.fail(ErrFenced)
		}
		return released
	})
}
