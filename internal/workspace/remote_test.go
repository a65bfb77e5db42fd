package workspace_test

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

func TestAnyLegalBranchNameGoesThereAndBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "git commit --quiet --allow-empty -m first; git tag release")
	want := map[string]vcs.Commit{"main": w.base}
	for _, name := range []string{
		"-f", "+force", `it's"`, "é/語\u00a0😀", "$(id);#&", "release", "heads/main", "a%20b",
	} {
		check(t, w.mirror.Push(t.Context(), w.remote(), w.base, name))
		want[name] = w.base
	}
	w.fetch()
	if got, err := w.mirror.Branches(t.Context()); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestFetchFollowsRewritesAndRenames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.origin.sh("git branch topic; git tag v1")
	w.fetch()
	w.origin.sh("git branch -m topic topic/one; git commit --quiet --amend --allow-empty -m rewritten; git tag -f v1")
	want := map[string]vcs.Commit{"topic/one": w.base, "main": w.advance()}
	if got, err := w.mirror.Branches(t.Context()); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAnEmptyRepositoryHasNoBranches(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.origin.sh("git update-ref -d refs/heads/main")
	w.replaceMirror()
	if got, err := w.mirror.Branches(t.Context()); err != nil || len(got) > 0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPushOnlyAppends(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	first := w.work(w.base, "echo a >a").Head
	second := w.work(first, "echo b >b").Head
	for _, commit := range []vcs.Commit{first, first, second} {
		check(t, w.mirror.Push(t.Context(), w.remote(), commit, "colony/1"))
	}
	for _, commit := range []vcs.Commit{first, w.work(w.base, "echo c >c").Head} {
		if err := w.mirror.Push(t.Context(), w.remote(), commit, "colony/1"); !errors.Is(err, workspace.ErrRejected) {
			t.Errorf("got %v, want a rejection", err)
		}
	}
	if tip := w.origin.sh("git rev-parse colony/1"); tip != second.SHA {
		t.Errorf("the branch is at %s, want %s", tip, second.SHA)
	}
}

func TestFetchTellsAnOutageFromARefusal(t *testing.T) {
	const token, dropped = "the-token-of-this-fetch", 0
	for _, c := range []struct {
		name   string
		status int
		outage bool
	}{
		{"unavailable", http.StatusServiceUnavailable, true},
		{"rate limited", http.StatusTooManyRequests, true},
		{"connection dropped", dropped, true},
		{"not found", http.StatusNotFound, false},
		{"token refused", http.StatusUnauthorized, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, password, _ := r.BasicAuth(); password != token {
					t.Errorf("signed in with %q", password)
				}
				if c.status == dropped {
					panic(http.ErrAbortHandler)
				}
				w.WriteHeader(c.status)
			}))
			defer server.Close()

			err := newWorld(t, "").mirror.Fetch(t.Context(), workspace.Remote{URL: server.URL + "/acme/app.git", Token: token})
			_, outage := errors.AsType[*fault.Outage](err)
			if err == nil || outage != c.outage || strings.Contains(err.Error(), token) {
				t.Errorf("got %v", err)
			}
		})
	}
}
