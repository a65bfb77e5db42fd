package github_test

import (
	"net/http"
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestSettingsThatWereMissingCostNothingAndAreSeenOnceTheyExist(t *testing.T) {
	w := newWorld(t)
	commit := func(files githubsim.Files) {
		_, err := w.sim.Commit("main", "Change the settings", files)
		check(t, err)
	}
	expect := func(want int) {
		t.Helper()
		files, err := w.app.PolledSettings(t.Context(), w.repo)
		if check(t, err); len(files) != want {
			t.Fatalf("got %d files, want %d", len(files), want)
		}
	}
	commit(githubsim.Files{".github/colony.yml": githubsim.Deleted, "README.md": "App\n"})
	for range 3 { // one for each folder on the way
		expect(0)
	}
	before := len(w.hub.Requests())
	expect(0)
	counted := func(r githubsim.Request) bool { return r.Status != http.StatusNotModified }
	if last := w.hub.Requests()[before:]; slices.ContainsFunc(last, counted) {
		t.Errorf("the requests were %+v", last)
	}

	commit(githubsim.Files{".github/colony.yml": "label: own\n"})
	expect(1)
	shared := githubsim.Files{"colony.yml": "label: shared\n"}
	_, err := w.hub.CreateRepo(githubsim.RepoOptions{Name: ".github", Files: shared})
	check(t, err)
	_, err = w.app.Repos(t.Context(), w.repo.Installation)
	check(t, err)
	expect(2)
}
