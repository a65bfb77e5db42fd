package store

import (
	"context"
	"database/sql"
	"errors"

	"colony.example/colony/internal/job/record"
)

func saveArtifact(ctx context.Context, tx *sql.Tx, runID int64, a record.Artifact) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO artifact (run_id, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (run_id, name) DO UPDATE SET content = $3`, runID, a.Name, blob(a.Content))
	return err
}

// Artifact returns one of a run's files, or nil if it has none of that name.
func (s *Store) Artifact(ctx context.Context, runID int64, name string) ([]byte, error) {
	content, err := scanOne[[]byte](s.reads.QueryRowContext(ctx, `SELECT content FROM artifact WHERE run_id = $1 AND name = $2`, runID, name))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return content, err
}
