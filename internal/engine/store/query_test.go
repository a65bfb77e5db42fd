package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
)

func TestAFailedQueryDoomsItsTransaction(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "colony.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	err = s.write(t.Context(), func(tx *txn) {
		tx.exec(`INSERT INTO session (id, expires_ms) VALUES ('a', 1)`)
		tx.transition(404, func(Current) Next {
			t.Error("a decision was asked for on a change that could not be read")
			return Next{}
		})
		if tx.fail(ErrFenced); tx.exec(`DELETE FROM session`) || one[bool](tx, `SELECT TRUE`) {
			t.Error("a statement ran after the failure")
		}
	})
	if !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("got %v, want the first error", err)
	}
	if kept, err := s.HasSession(t.Context(), "a"); kept || err != nil {
		t.Errorf("the write before the failure was kept: %v, %v", kept, err)
	}
}

func TestTheFirstErrorCanBeExplainedButNotReplaced(t *testing.T) {
	var q reader
	for _, err := range []error{nil, ErrFenced, ErrNoRun, nil, fmt.Errorf("copying: %w", ErrFenced)} {
		q.fail(err)
	}
	if want := "copying: " + ErrFenced.Error(); fmt.Sprint(q.err) != want {
		t.Errorf("got %v, want %s", q.err, want)
	}
}
