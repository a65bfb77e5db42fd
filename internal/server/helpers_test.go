package server

import (
	"os"
	"path/filepath"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server/settings"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// simulated returns a GitHub, and the configuration of a server that works with it.
func simulated(t *testing.T) (*githubsim.Server, Config) {
	t.Helper()
	hub, err := githubsim.Start(t.TempDir(), githubsim.Options{})
	check(t, err)
	t.Cleanup(hub.Close)
	config := settings.Defaults()
	config.DataDir, config.Listen = filepath.Join(t.TempDir(), "data"), "127.0.0.1:0"
	config.Sandbox, config.Path = sandbox.None, os.Getenv("PATH")
	config.GitHubURL, config.GitHubAPIURL = hub.URL, hub.APIURL
	config.AppID, config.PrivateKey, config.WebhookSecret = hub.AppID, string(hub.PrivateKey), hub.WebhookSecret
	return hub, config
}

func start(t *testing.T, config Config) *Server {
	t.Helper()
	s, err := Start(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, s.Stop()) })
	return s
}
