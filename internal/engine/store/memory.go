package store

import (
	"context"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

// What a repository keeps of each kind of memory. The one that was noted longest ago goes first.
var maxMemories = map[run.MemoryKind]int{run.Lesson: 40, run.PastVerdict: 200}

const (
	memoryQuery = `SELECT id, kind, text, paths, number FROM memory WHERE repository_id = $1 AND kind = $2`
	newestKept  = ` AND NOT forgotten ORDER BY noted_ms DESC, id DESC`
)

func memoryFields(m *run.Memory) fields {
	return fields{&m.ID, &m.Kind, &m.Text, asJSON(&m.Paths), &m.Number}
}

// Memories lists a repository's memories of one kind, the most recently noted first.
func (s *Store) Memories(ctx context.Context, repoID int64, kind run.MemoryKind) ([]run.Memory, error) {
	q := s.read(ctx)
	return list(q, memoryFields, memoryQuery+newestKept, repoID, kind), q.Err()
}

// Forget keeps one of a repository's memories from agents, and from being learnt again.
func (s *Store) Forget(ctx context.Context, repoID, id int64) error {
	return s.write(ctx, func(tx *txn) { tx.forget(repoID, id) })
}

func (tx *txn) forget(repoID, id int64) {
	tx.exec(`UPDATE memory SET forgotten = TRUE WHERE repository_id = $1 AND id = $2`, repoID, id)
}

// remember adds a memory, unless it is a lesson that the repository has, or has been told to forget.
func (tx *txn) remember(repoID int64, m run.Memory) {
	if m.Kind == run.Lesson {
		for _, old := range list(tx, memoryFields, memoryQuery, repoID, m.Kind) {
			if evidence.Alike(m.Text, old.Text) && evidence.Alike(old.Text, m.Text) {
				tx.exec(`UPDATE memory SET noted_ms = $1 WHERE id = $2`, nowMillis(), old.ID)
				return
			}
		}
	}
	tx.exec(`INSERT INTO memory (repository_id, kind, text, paths, number, noted_ms) VALUES ($1, $2, $3, $4, $5, $6)`,
		repoID, m.Kind, blob(m.Text), asJSON(&m.Paths), m.Number, nowMillis())
	tx.exec(`
		DELETE FROM memory WHERE repository_id = $1 AND kind = $2 AND NOT forgotten AND id NOT IN (
			SELECT id FROM memory WHERE repository_id = $1 AND kind = $2`+newestKept+` LIMIT $3)`,
		repoID, m.Kind, maxMemories[m.Kind])
}
