package github_test

import (
	"net/http"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is the App, and a simulated GitHub with one repository and one issue.
type world struct {
	hub   *githubsim.Server
	sim   *githubsim.Repo
	issue *githubsim.Issue
	app   *github.App
	repo  run.Repo
}

func startHub(t *testing.T, options githubsim.Options) *githubsim.Server {
	t.Helper()
	hub, err := githubsim.Start(t.TempDir(), options)
	check(t, err)
	t.Cleanup(hub.Close)
	return hub
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	hub := startHub(t, githubsim.Options{})
	sim, err := hub.CreateRepo(githubsim.RepoOptions{
		Name: "app", NoDrafts: true, Files: githubsim.Files{".github/colony.yml": "label: own\n"},
	})
	check(t, err)
	return &world{
		hub: hub, sim: sim, issue: sim.OpenIssue("reporter", "Round down", ""), app: newApp(t, hub, hub.APIURL),
		repo: run.Repo{ID: sim.ID, Installation: sim.InstallationID, Owner: sim.Owner, Name: sim.Name},
	}
}

func newApp(t *testing.T, hub *githubsim.Server, apiURL string) *github.App {
	t.Helper()
	app, err := github.NewApp(github.Config{
		URL: hub.URL, APIURL: apiURL, AppID: hub.AppID, PrivateKey: hub.PrivateKey, Transport: &http.Transport{},
	})
	check(t, err)
	return app
}

// requests counts those made so far for an OpenAPI operation.
func (w *world) requests(operation string) (n int) {
	for _, r := range w.hub.Requests() {
		if r.Operation == operation {
			n++
		}
	}
	return n
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
