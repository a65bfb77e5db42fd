package store

import (
	"context"
)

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
