package store

import (
	"context"

	"colony.example/colony/internal/run/backtest"
)

// Backtest is a result that the dashboard shows to those who can write to its repository.
type Backtest struct {
	RepoID int64
	backtest.Result
}

// SaveBacktest replaces any earlier state of the same one.
func (s *Store) SaveBacktest(ctx context.Context, b Backtest) error {
	return s.exec(ctx, `
		INSERT INTO backtest (repository_id, key, began_ms, brief, result) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (repository_id, key) DO UPDATE SET brief = $4, result = $5`,
		b.RepoID, b.ID, asMillis(&b.Began), asJSON(new(b.Brief())), asJSON(&b.Result))
}

// Backtests lists the latest in brief, the newest first.
func (s *Store) Backtests(ctx context.Context, scope Scope) ([]Backtest, error) {
	q := s.read(ctx)
	return list(q, backtestFields,
		`SELECT repository_id, brief FROM backtest WHERE `+scope.sql()+` ORDER BY began_ms DESC LIMIT 200`), q.Err()
}

// Backtest returns one whole, or nil.
func (s *Store) Backtest(ctx context.Context, repoID int64, id string) (*Backtest, error) {
	q := s.read(ctx)
	return find(q, backtestFields, `SELECT repository_id, result FROM backtest WHERE repository_id = $1 AND key = $2`,
		repoID, storable(id)), q.Err()
}

func backtestFields(b *Backtest) fields { return fields{&b.RepoID, asJSON(&b.Result)} }
