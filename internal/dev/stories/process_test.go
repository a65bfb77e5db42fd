package stories

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// serve starts the real program as the README says to, and returns once it takes webhooks.
func (w *world) serve() *exec.Cmd {
	w.Helper()
	return w.launch(w.command("serve"))
}

// command is the real program, with the settings of this world's server.
func (w *world) command(args ...string) *exec.Cmd {
	w.Helper()
	return w.commandOf(colonyProgram(w), args...)
}

func (w *world) commandOf(program string, args ...string) *exec.Cmd {
	w.Helper()
	key := filepath.Join(w.TempDir(), "app.pem")
	if err := os.WriteFile(key, w.hub.PrivateKey, 0o600); err != nil {
		w.Fatal(err)
	}
	cmd := exec.Command(program, args...)
	cmd.Env = []string{
		"PATH=" + w.config.Path, "COLONY_DATA_DIR=" + w.config.DataDir, "COLONY_LISTEN=127.0.0.1:0",
		"COLONY_SANDBOX=" + string(w.config.Sandbox), "COLONY_TOOLCHAIN_ENV=" + noDownloads,
		"COLONY_GITHUB_URL=" + w.hub.URL, fmt.Sprint("COLONY_GITHUB_APP_ID=", w.hub.AppID),
		"COLONY_GITHUB_PRIVATE_KEY_FILE=" + key, "COLONY_GITHUB_WEBHOOK_SECRET=" + w.hub.WebhookSecret,
		"COLONY_DATABASE_URL=" + w.config.DatabaseURL, "ANTHROPIC_BASE_URL=" + w.model.URL,
		"ANTHROPIC_API_KEY=" + w.model.Key,
	}
	cmd.Stderr = &w.log
	return cmd
}

// launch starts a command that runs a server, and returns once that takes webhooks.
func (w *world) launch(cmd *exec.Cmd) *exec.Cmd {
	w.Helper()
	before := len(w.log.String())
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() {
		if cmd.Process.Kill() == nil {
			_ = cmd.Wait() // it was killed
		}
	})
	w.await("the server to start", func() bool {
		for line := range strings.Lines(w.log.String()[before:]) {
			var entry struct{ Webhook string }
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Webhook != "" {
				w.hub.SetWebhookURL(entry.Webhook)
				return true
			}
		}
		return false
	})
	return cmd
}

func TestAKilledServerPicksUpAtTheInterruptedPhase(t *testing.T) {
	w := newStoppedWorld(t, setting{})
	w.on(review, hangs(), says(approval))
	first := w.serve()
	issue := w.labelledIssue()
	w.awaitCall(review, 1)
	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = first.Wait() // it was killed

	w.serve()
	issue.awaitStatus("Colony opened")
	w.expectPull("- review: `command`", "at most $") // the request that the kill cut short stays in the ledger
	w.expectCalls(plan, implement, review, review, decide)
}

func TestSIGTERMLetsThePhaseFinishAndKeepsWhatArrivesMeanwhile(t *testing.T) {
	w := newStoppedWorld(t, setting{})
	finish := make(chan struct{})
	w.script(plan, func(call) part {
		<-finish
		return says(oneTask)
	})
	running := w.serve()
	issue := w.labelledIssue()
	w.awaitCall(plan, 1)
	if err := running.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	w.await("the drain", func() bool { return strings.Contains(w.log.String(), "draining") })
	if delivery := issue.Comment(maintainer, "/colony help"); delivery.Status != 202 {
		t.Errorf("a delivery during the drain got %d (%v)", delivery.Status, delivery.Err)
	}
	close(finish)
	if err := running.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	w.expectCalls(plan)

	w.start()
	w.settle()
	w.expectPull()
	issue.expectComment("/colony build")
	w.expectCalls(plan, implement, review, decide)
}
