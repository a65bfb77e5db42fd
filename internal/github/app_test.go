package github_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
)

func TestAPIURL(t *testing.T) {
	for site, want := range map[string]string{
		"https://github.com":            "https://api.github.com",
		"https://acme.ghe.com":          "https://api.acme.ghe.com",
		"https://github.example.com":    "https://github.example.com/api/v3",
		"http://example.com:8080/forge": "http://example.com:8080/forge/api/v3",
	} {
		address, err := url.Parse(site)
		check(t, err)
		if got := github.APIURL(address); got != want {
			t.Errorf("%s: got %s, want %s", site, got, want)
		}
	}
}

func TestCommitsAreCreditedToTheBotUser(t *testing.T) {
	w := newWorld(t)
	email := fmt.Sprintf("%d+colony[bot]@users.noreply.127.0.0.1", githubsim.UserID("colony[bot]"))
	want := vcs.Author{Name: "colony[bot]", Email: email}
	if got, err := w.app.Author(t.Context(), w.repo); got != want {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestRemovingALabelTouchesNoOther(t *testing.T) {
	w := newWorld(t)
	odd := []string{"c#", "c?", "c/d", "c 100%", "c🐝"}
	for _, label := range append(odd, "c") {
		check(t, w.app.AddLabel(t.Context(), w.repo, w.issue.Number, label))
	}
	for _, label := range append(odd, "absent") {
		check(t, w.app.RemoveLabel(t.Context(), w.repo, w.issue.Number, label))
	}
	if issue, err := w.app.Issue(t.Context(), w.repo, w.issue.Number); !issue.Open() ||
		!slices.Equal(issue.Labels.Names(), []string{"c"}) || !issue.Labels.Has("C") {
		t.Errorf("got %+v, %v", issue, err)
	}
}

func TestALabelThatAppearsMeanwhileIsNoError(t *testing.T) {
	w := newWorld(t)
	label := github.Label{Name: "colony", Color: "ff0000"}
	check(t, w.app.EnsureLabels(t.Context(), w.repo, github.Labels{label, label}))
	if n := w.requests("issues/create-label"); n != 2 {
		t.Errorf("GitHub was asked %d times, and so refused nothing", n)
	}
}

func TestWhatIsGoneIsNoError(t *testing.T) {
	w := newWorld(t)
	if issue, err := w.app.Issue(t.Context(), w.repo, 404); issue.Open() || err != nil {
		t.Errorf("got %+v, %v", issue, err)
	}
	check(t, w.app.React(t.Context(), w.repo, run.Notice{ReactTo: 404, Reaction: run.Accepted}))
}

func TestCanWrite(t *testing.T) {
	w := newWorld(t)
	for role, want := range map[string]bool{
		"admin": true, "maintain": true, "write": true, "triage": false, "read": false, "none": false,
	} {
		w.sim.Grant("member", role)
		if got, err := w.app.CanWrite(t.Context(), w.repo, "member"); got != want || err != nil {
			t.Errorf("%s: got %t, %v", role, got, err)
		}
	}
}

func TestSettingsComeFromTheOwnerThenTheRepository(t *testing.T) {
	w := newWorld(t)
	expect := func(want ...config.File) {
		t.Helper()
		got, err := w.app.Settings(t.Context(), w.repo)
		check(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	own := config.File{Name: ".github/colony.yml", Content: []byte("label: own\n")}
	expect(own)
	shared := githubsim.Files{"colony.yml": "label: shared\n"}
	_, err := w.hub.CreateRepo(githubsim.RepoOptions{Name: ".github", Files: shared})
	check(t, err)
	expect(config.File{Name: "acme/.github/colony.yml", Content: []byte("label: shared\n")}, own)
}

// The simulator's repositories have a multi-select custom property, which the SDK cannot decode.
func TestAPullRequestFromAnOddBranch(t *testing.T) {
	w := newWorld(t)
	const branch = "colony/a+b&c#é"
	check(t, w.sim.RenameDefaultBranch("trunk"))
	head, err := w.sim.Commit(branch, "Add a", githubsim.Files{"a": "a\n"})
	check(t, err)
	base, err := w.app.DefaultBranch(t.Context(), w.repo)
	check(t, err)

	proposal := github.NewPull{Title: "Add a", Head: branch, Base: base, Draft: true}
	if _, err := w.app.CreatePull(t.Context(), w.repo, proposal); !errors.Is(err, github.ErrNoDrafts) {
		t.Errorf("a draft gives %v", err)
	}
	proposal.Draft = false
	pull, err := w.app.CreatePull(t.Context(), w.repo, proposal)
	check(t, err)
	if found, err := w.app.Pulls(t.Context(), w.repo, branch); len(found) != 1 ||
		found[0].Number != pull.Number || !pull.Open() || pull.Head.SHA != head {
		t.Errorf("made %+v; found %+v, %v", pull, found, err)
	}

	stray := github.NewReview{
		Commit: head, Body: "One note.", Comments: []github.LineComment{{Path: "a", Line: 9, Body: "Here."}},
	}
	if err := w.app.CreateReview(t.Context(), w.repo, pull.Number, stray); !errors.Is(err, github.ErrBadAnchor) {
		t.Errorf("a comment outside the diff gives %v", err)
	}
}

func TestACheckIsMadeOnceForEachKey(t *testing.T) {
	w := newWorld(t)
	head, err := w.sim.Resolve("main")
	check(t, err)
	for _, key := range []string{"run-1", "run-1", "run-2", "run-2"} {
		check(t, w.app.EnsureCheck(t.Context(), w.repo, github.Check{
			Commit: head, Key: key, Conclusion: github.Success, Title: "GO", Summary: "Green.",
		}))
	}
	if made := w.sim.CheckRuns(); len(made) != 2 {
		t.Errorf("got %+v", made)
	}
}
