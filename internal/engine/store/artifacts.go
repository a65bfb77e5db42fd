package store

import (
	"context"

	"colony.example/colony/internal/job/record"
)

func (tx *txn) saveArtifact(runID int64, a record.Artifact) {
	tx.exec(`INSERT INTO artifact (run_id, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (run_id, name) DO UPDATE SET content = $3`, runID, a.Name, blob(a.Content))
}

// Artifact returns one of a run's files, or nil if it has none of that name.
func (s *Store) Artifact(ctx context.Context, runID int64, name string) ([]byte, error) {
	content, err := one[[]byte](s.read(ctx), `SELECT content FROM artifact WHERE run_id = $1 AND name = $2`, runID, name)
	return content, noRowMeans(nil, err)
}

// Logs lists the names of a run's artifacts that hold gates' output, oldest first.
func (s *Store) Logs(ctx context.Context, runID int64) ([]string, error) {
	return column[string](s.read(ctx), `SELECT name FROM artifact WHERE run_id = $1 AND name LIKE '%.log' ORDER BY name`,
		runID)
}
