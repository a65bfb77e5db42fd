package store

import (
	"context"
	"time"
)

// InboxRetention outlasts all that could bring an event again: GitHub's redeliveries, and a sweep.
const InboxRetention = 30 * 24 * time.Hour

// Prune removes old events, cached results and conversations, and the long texts and commits of runs that ended
// before some time. It leaves the ledger, the runs and their audit trails. Its transactions are short.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	events := millisAgo(InboxRetention)
	const runs = `(SELECT id FROM run WHERE NOT pruned AND updated_ms < $1 AND state IN ('done', 'cancelled')
		ORDER BY updated_ms, id LIMIT 20)`
	for _, step := range []struct {
		before     int64
		statements []string // repeated until the last of them changes nothing
	}{
		{events, []string{`DELETE FROM inbox WHERE id IN (SELECT id FROM inbox WHERE handled_ms < $1 LIMIT 1000)`}},
		{events, []string{`DELETE FROM slack_request WHERE due_ms = 0 AND stage = 'refused' AND asked_ms < $1`}},
		{before.UnixMilli(), []string{`DELETE FROM conversation WHERE saved_ms < $1`}},
		{before.UnixMilli(), []string{`DELETE FROM gate_result WHERE saved_ms < $1`}},
		{before.UnixMilli(), []string{
			`DELETE FROM activity WHERE call_id IN (SELECT id FROM agent_call WHERE run_id IN ` + runs + `)`,
			`UPDATE agent_call SET prompt = '', transcript = '', withheld = '', bundle = NULL WHERE run_id IN ` + runs,
			`DELETE FROM artifact WHERE run_id IN ` + runs,
			`UPDATE run SET pruned = TRUE WHERE id IN ` + runs,
		}},
	} {
		for changed := true; changed; {
			err := s.write(ctx, func(tx *txn) {
				for _, statement := range step.statements {
					changed = tx.exec(statement, step.before)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
