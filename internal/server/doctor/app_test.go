package doctor

import (
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/server/settings"
)

func TestTheAppIsHeldToItsManifest(t *testing.T) {
	hub, err := githubsim.Start(t.TempDir(), githubsim.Options{
		Permissions: githubsim.Permissions{
			"metadata": "read", "contents": "read", "issues": "write", "pull_requests": "write", "statuses": "write",
		},
		Events: []string{"issues"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer hub.Close()
	config := settings.Defaults()
	config.DataDir, config.GitHubURL, config.GitHubAPIURL = t.TempDir(), hub.URL, hub.APIURL
	expect := func(wanted ...string) {
		t.Helper()
		var c checkup.Report
		checkApp(t.Context(), &c, config)
		for _, want := range wanted {
			if got := fmt.Sprint(c.Notes); !strings.Contains(got, want) {
				t.Errorf("the notes lack %q:\n%s", want, got)
			}
		}
	}
	expect("{app warning There is none yet")
	config.AppID, config.PrivateKey = hub.AppID+1, string(hub.PrivateKey)
	expect("{app failed", "Check the App's ID")
	config.AppID = hub.AppID
	expect("{permissions failed The App lacks actions: write, checks: write, contents: write. Add them",
		"{events failed The App is not subscribed to issue_comment, ", "{installation failed The App is installed nowhere.")
	hub.Install(hub.Owner)
	hub.Suspend(hub.Owner)
	hub.Install("stranger")
	expect("{installation failed acme has suspended it.",
		"{installation warning stranger has installed it, and is ignored.")
}
