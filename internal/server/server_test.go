package server

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/server/datadir"
)

func TestOneServerAtATimeUsesAFolder(t *testing.T) {
	t.Parallel()
	_, config := simulated(t)
	first, err := Start(t.Context(), config)
	check(t, err)
	atWork := filepath.Join(first.runtime.data.Scratch, "at-work")
	check(t, os.WriteFile(atWork, nil, 0o600))

	alias := config
	alias.DataDir = filepath.Join(t.TempDir(), "alias")
	check(t, os.Symlink(config.DataDir, alias.DataDir))
	if _, err := Start(t.Context(), alias); !errors.Is(err, datadir.ErrInUse) {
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
	_, config := simulated(t)
	check(t, os.Mkdir(config.DataDir, 0o755)) // as a volume is mounted
	defer syscall.Umask(syscall.Umask(0))
	s := start(t, config)
	tools, err := s.runtime.WorkerConfig(config)
	check(t, err)
	_, err = tools.Phases.Mirrors.Open(t.Context(), 1)
	check(t, err)

	names, err := fs.Glob(os.DirFS(config.DataDir), "*")
	if err != nil || !strings.Contains(strings.Join(names, " "), "colony.db-wal") {
		t.Fatalf("the folder holds %v, %v", names, err)
	}
	for _, name := range names {
		info, err := os.Stat(s.runtime.data.Join(name))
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
			_, config := simulated(t)
			spoil(&config)
			if _, err := Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
				t.Fatalf("got %v", err)
			}
			data, err := datadir.Lock(config.DataDir)
			check(t, err)
			check(t, data.Close())
		})
	}
}

func TestAServerDoesNotStartWithoutGit(t *testing.T) {
	_, config := simulated(t)
	t.Setenv("PATH", t.TempDir())
	_, err := Start(t.Context(), config)
	if !errors.Is(err, exec.ErrNotFound) || !strings.Contains(err.Error(), "git must be installed") {
		t.Errorf("got %v", err)
	}
}

func TestAServerWarnsWhenNoAgentCanRun(t *testing.T) {
	for name, equipped := range map[string]bool{"with nothing": false, "with one agent and one provider": true} {
		t.Run(name, func(t *testing.T) {
			_, config := simulated(t)
			output, err := os.Create(file(t, ""))
			check(t, err)
			defer output.Close()
			config.Log, config.Path = output, t.TempDir()
			if equipped {
				check(t, os.WriteFile(filepath.Join(config.Path, "codex"), nil, 0o755))
				config.Providers["openai"] = provider.Upstream{BaseURL: "http://127.0.0.1:1/v1"}
			}
			start(t, config)
			logged, err := os.ReadFile(output.Name())
			check(t, err)
			for _, warning := range []string{"no agent is on PATH", "no agent can reach a model"} {
				if strings.Contains(string(logged), warning) == equipped {
					t.Errorf("looking for %q in %s", warning, logged)
				}
			}
		})
	}
}

func TestAServerStartsWhileGitHubIsDown(t *testing.T) {
	t.Parallel()
	hub, config := simulated(t)
	hub.Inject(githubsim.Fault{Status: http.StatusServiceUnavailable})
	s := start(t, config)
	for path, want := range map[string]int{
		"/healthz": http.StatusOK, "/readyz": http.StatusOK, "/": http.StatusUnauthorized,
	} {
		response, err := http.Get(s.URL + path)
		check(t, err)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%s answers %d, want %d", path, response.StatusCode, want)
		}
	}
}

func TestCallersCanTellThatThereIsNoSandbox(t *testing.T) {
	_, config := simulated(t)
	config.Sandbox = "unknown"
	if _, err := OpenRuntime(t.Context(), config); !errors.Is(err, ErrNoSandbox) {
		t.Errorf("got %v", err)
	}
}
