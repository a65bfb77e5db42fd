package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"colony.example/colony/internal/run"
)

// BaselineKey is all that the gates' results on a base commit depend on.
type BaselineKey struct {
	RepoID int64
	Tree   string
	Checks run.Checks
}

func (k BaselineKey) digest() string {
	checks, _ := json.Marshal(k.Checks) // plain data, which cannot fail
	return fmt.Sprintf("%x", sha256.Sum256(checks))
}

// Baseline returns the stored results for a key.
func (s *Store) Baseline(ctx context.Context, key BaselineKey) (results []run.GateResult, found bool, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT results FROM baseline WHERE repository_id = $1 AND tree = $2 AND checks = $3`,
		key.RepoID, key.Tree, key.digest()).Scan(asJSON(&results))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	return results, err == nil, err
}

// SaveBaseline stores the results for a key.
func (s *Store) SaveBaseline(ctx context.Context, key BaselineKey, results []run.GateResult) error {
	return s.exec(ctx, `INSERT INTO baseline (repository_id, tree, checks, results) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repository_id, tree, checks) DO UPDATE SET results = $4`,
		key.RepoID, key.Tree, key.digest(), asJSON(&results))
}

// RememberHosts adds to the hosts that a repository's setup has used.
func (s *Store) RememberHosts(ctx context.Context, repoID int64, hosts []string) error {
	for _, host := range hosts {
		if err := s.exec(ctx, `INSERT INTO setup_host (repository_id, host) VALUES ($1, $2) ON CONFLICT DO NOTHING`, repoID, host); err != nil {
			return err
		}
	}
	return nil
}

// SetupHosts lists the hosts that a repository's setup has used.
func (s *Store) SetupHosts(ctx context.Context, repoID int64) ([]string, error) {
	return list(ctx, s.reads, scanOne[string], `SELECT host FROM setup_host WHERE repository_id = $1 ORDER BY host`, repoID)
}
