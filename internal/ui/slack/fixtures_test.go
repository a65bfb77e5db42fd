package slack

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/engine/store"
)

// grantedScopes are those of the manifest, so that a scope missing from it fails a test.
func grantedScopes(t *testing.T) []string {
	var manifest struct {
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}
	if err := yaml.Unmarshal(must(os.ReadFile("../../../deploy/slack-manifest.yml")), &manifest); err != nil {
		t.Fatal(err)
	}
	return manifest.OAuth.Scopes.Bot
}

var (
	migrate  sync.Once // it takes longer than any test
	migrated []byte
)

func openStore(t *testing.T) *store.Store {
	path := filepath.Join(t.TempDir(), "colony.db")
	migrate.Do(func() {
		must(store.Open(t.Context(), path)).Close()
		migrated = must(os.ReadFile(path))
	})
	if err := os.WriteFile(path, migrated, 0o600); err != nil {
		t.Fatal(err)
	}
	return must(store.Open(t.Context(), path))
}
