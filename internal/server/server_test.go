package server

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestOneServerAtATimeUsesAFolder(t *testing.T) {
	t.Parallel()
	_, settings := simulated(t)
	first, err := Start(t.Context(), settings)
	check(t, err)
	atWork := filepath.Join(first.shop.data.folders.Scratch, "at-work")
	check(t, os.WriteFile(atWork, nil, 0o600))

	alias := settings
	alias.DataDir = filepath.Join(t.TempDir(), "alias")
	check(t, os.Symlink(settings.DataDir, alias.DataDir))
	if _, err := Start(t.Context(), alias); err == nil || !strings.Contains(err.Error(), "another Colony is using") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(atWork); err != nil {
		t.Errorf("the second server disturbed the first: %v", err)
	}

	check(t, first.Stop())
	start(t, alias)
	if _, err := os.Stat(atWork); err == nil {
		t.Error("the last server's scratch files are still there")
	}
}

func TestTheDataIsPrivateWhateverTheUmask(t *testing.T) {
	_, settings := simulated(t)
	check(t, os.Mkdir(settings.DataDir, 0o755)) // as a volume is mounted
	defer syscall.Umask(syscall.Umask(0))
	s := start(t, settings)
	tools, err := s.shop.Equip(settings)
	check(t, err)
	_, err = tools.Phases.Mirrors.Open(t.Context(), 1)
	check(t, err)

	names, err := fs.Glob(os.DirFS(settings.DataDir), "*")
	if err != nil || !strings.Contains(strings.Join(names, " "), "colony.db-wal") {
		t.Fatalf("the folder holds %v, %v", names, err)
	}
	for _, name := range names {
		info, err := os.Stat(s.shop.data.join(name))
		check(t, err)
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %s", name, info.Mode())
		}
	}
}

func TestAStartThatFailsSaysWhyAndFreesTheFolder(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"COLONY_GITHUB_APP_ID": func(c *Config) { c.AppID++ },
		"private key":          func(c *Config) { c.PrivateKey = "not a key" },
		"COLONY_CA_FILE":       func(c *Config) { c.ExtraCA = []byte("not a certificate") },
		"COLONY_PRICES_FILE":   func(c *Config) { c.Prices = []byte("not prices") },
		"no sandbox":           func(c *Config) { c.Sandbox = "unknown" },
		"already in use":       func(c *Config) { c.Listen = strings.TrimPrefix(c.GitHubURL, "http://") },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, settings := simulated(t)
			spoil(&settings)
			if _, err := Start(t.Context(), settings); err == nil || !strings.Contains(err.Error(), want) {
				t.Fatalf("got %v", err)
			}
			data, err := openDataDir(settings.DataDir)
			check(t, err)
			check(t, data.Close())
		})
	}
}

func TestAServerDoesNotStartWithoutGit(t *testing.T) {
	_, settings := simulated(t)
	t.Setenv("PATH", t.TempDir())
	if _, err := Start(t.Context(), settings); err == nil || !strings.Contains(err.Error(), "git must be installed") {
		t.Errorf("got %v", err)
	}
}

func TestAServerWarnsWhenNoAgentCanRun(t *testing.T) {
	for name, equipped := range map[string]bool{"with nothing": false, "with one agent and one provider": true} {
		t.Run(name, func(t *testing.T) {
			_, settings := simulated(t)
			output, err := os.Create(file(t, ""))
			check(t, err)
			defer output.Close()
			settings.Log, settings.Path = output, t.TempDir()
			if equipped {
				check(t, os.WriteFile(filepath.Join(settings.Path, "codex"), nil, 0o755))
				settings.OpenAI.BaseURL = "http://127.0.0.1:1/v1"
			}
			start(t, settings)
			logged, err := os.ReadFile(output.Name())
			check(t, err)
			for _, warning := range []string{"neither claude nor codex", "no agent can reach a model"} {
				if strings.Contains(string(logged), warning) == equipped {
					t.Errorf("looking for %q in %s", warning, logged)
				}
			}
		})
	}
}

func TestAServerStartsWhileGitHubIsDown(t *testing.T) {
	t.Parallel()
	hub, settings := simulated(t)
	hub.Inject(githubsim.Fault{Status: http.StatusServiceUnavailable})
	s := start(t, settings)
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusOK, "/": http.StatusUnauthorized} {
		response, err := http.Get(s.URL + path)
		check(t, err)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%s answers %d, want %d", path, response.StatusCode, want)
		}
	}
}

func TestNoCommandMigratesTheDatabaseUnderAnOlderServer(t *testing.T) {
	t.Parallel()
	settings := Config{DataDir: t.TempDir()}
	dump, err := os.ReadFile("../../testdata/formats/format1.sql")
	check(t, err)
	db, err := sql.Open("sqlite", settings.Database())
	check(t, err)
	_, err = db.Exec(string(dump))
	check(t, errors.Join(err, db.Close()))
	older, err := openDataDir(settings.DataDir)
	check(t, err)

	backup := filepath.Join(t.TempDir(), "backup.db")
	if err := Backup(t.Context(), settings, backup); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
	check(t, older.Close())
	check(t, Backup(t.Context(), settings, backup))
}
