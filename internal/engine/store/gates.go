package store

import (
	"context"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run/evidence"
)

// GateResult returns the result for a key or, failing that, one for which the gate was told of another base.
// It is nil if there is neither.
func (s *Store) GateResult(
	ctx context.Context, key record.GateKey,
) (result *evidence.GateResult, sameBase bool, err error) {
	q := s.read(ctx)
	q.lookup(fields{asJSON(&result), &sameBase}, `SELECT result, base = $3 FROM gate_result
		WHERE repository_id = $1 AND key = $2 ORDER BY 2 DESC, saved_ms DESC LIMIT 1`,
		key.RepoID, key.Digest(), key.Base)
	return result, sameBase, q.Err()
}

// SaveGateResult stores the result for a key.
func (s *Store) SaveGateResult(ctx context.Context, key record.GateKey, result evidence.GateResult) error {
	return s.exec(ctx, `INSERT INTO gate_result (repository_id, key, base, result, saved_ms) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (repository_id, key, base) DO UPDATE SET result = $4, saved_ms = $5`,
		key.RepoID, key.Digest(), key.Base, asJSON(&result), nowMillis())
}

// ForgetGateResults has all of a repository's gates run again.
func (s *Store) ForgetGateResults(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `DELETE FROM gate_result WHERE repository_id = $1`, repoID)
}
