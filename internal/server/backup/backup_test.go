package backup

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"colony.example/colony/internal/server/datadir"
)

func TestNoCommandMigratesTheDatabaseUnderAnOlderServer(t *testing.T) {
	t.Parallel()
	data := datadir.Location{DataDir: t.TempDir()}
	dump, err := os.ReadFile("../../../testdata/formats/format1.sql")
	check(t, err)
	db, err := sql.Open("sqlite", data.Database())
	check(t, err)
	_, err = db.Exec(string(dump))
	check(t, errors.Join(err, db.Close()))
	older, err := datadir.Lock(data.DataDir)
	check(t, err)

	backup := filepath.Join(t.TempDir(), "backup.db")
	if err := Write(t.Context(), data, backup); !errors.Is(err, datadir.ErrInUse) {
		t.Errorf("got %v", err)
	}
	check(t, older.Close())
	check(t, Write(t.Context(), data, backup))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
