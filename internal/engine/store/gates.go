package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

// GateKey is all that a gate's result depends on.
type GateKey struct {
	RepoID int64
	Tree   string
	Gate   evidence.Gate
	Checks run.Build // of which only what surrounds a gate counts
	Reach  []string  // names whatever else it could use: the sandbox, its programs, hosts, submodules and grants
	Base   string    `json:"-"`
}

func (k GateKey) digest() string {
	k.Checks.Gates, k.Checks.Format = nil, ""
	encoded, _ := json.Marshal(k) // strings and numbers
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// GateResult returns the result for a key or, failing that, one for which the gate was told of another base. It is nil if there is neither.
func (s *Store) GateResult(ctx context.Context, key GateKey) (result *evidence.GateResult, sameBase bool, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT result, base = $3 FROM gate_result WHERE repository_id = $1 AND key = $2 ORDER BY 2 DESC, saved_ms DESC LIMIT 1`,
		key.RepoID, key.digest(), key.Base).Scan(asJSON(&result), &sameBase)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	return result, sameBase, err
}

// SaveGateResult stores the result for a key.
func (s *Store) SaveGateResult(ctx context.Context, key GateKey, result evidence.GateResult) error {
	return s.exec(ctx, `INSERT INTO gate_result (repository_id, key, base, result, saved_ms) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (repository_id, key, base) DO UPDATE SET result = $4, saved_ms = $5`, key.RepoID, key.digest(), key.Base, asJSON(&result), nowMillis())
}

// ForgetGateResults has all of a repository's gates run again.
func (s *Store) ForgetGateResults(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `DELETE FROM gate_result WHERE repository_id = $1`, repoID)
}
