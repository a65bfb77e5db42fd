package store

import "context"

// RememberHosts adds to the hosts that a repository's setup has used.
func (s *Store) RememberHosts(ctx context.Context, repoID int64, hosts []string) error {
	return s.addHosts(ctx, `setup_host (repository_id, host)`, repoID, hosts)
}

// RecordRefusals notes hosts that a run's processes were not allowed to reach.
func (s *Store) RecordRefusals(ctx context.Context, runID int64, hosts []string) error {
	return s.addHosts(ctx, `refused_host (run_id, host)`, runID, hosts)
}

func (s *Store) addHosts(ctx context.Context, table string, ownerID int64, hosts []string) error {
	for _, host := range hosts {
		if err := s.exec(ctx, `INSERT INTO `+table+` VALUES ($1, $2) ON CONFLICT DO NOTHING`, ownerID, host); err != nil {
			return err
		}
	}
	return nil
}

// SetupHosts lists the hosts that a repository's setup has used.
func (s *Store) SetupHosts(ctx context.Context, repoID int64) ([]string, error) {
	q := s.read(ctx)
	return column[string](q, `SELECT host FROM setup_host WHERE repository_id = $1 ORDER BY host`, repoID), q.Err()
}
