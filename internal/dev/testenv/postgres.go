package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres returns the URL of a new, empty database on the server that COLONY_TEST_POSTGRES names.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("COLONY_TEST_POSTGRES")
	address, err := url.Parse(server)
	if server == "" || err != nil {
		Missing(t, "PostgreSQL: the URL of a server in $COLONY_TEST_POSTGRES (.ci/run starts one)")
	}
	administer := func(statement string) {
		t.Helper()
		conn, err := pgx.Connect(context.Background(), server)
		if err == nil {
			_, err = conn.Exec(context.Background(), statement)
			err = errors.Join(err, conn.Close(context.Background()))
		}
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
	name := "colony_test_" + strings.ToLower(rand.Text())
	administer("CREATE DATABASE " + name)
	t.Cleanup(func() { administer("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}
