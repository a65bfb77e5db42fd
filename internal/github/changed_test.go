package github_test

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAQuietRepositoryIsSweptForFreeAndNothingIsMissed(t *testing.T) {
	w := newWorld(t)
	for range 9 { // a page too large for the response cache
		w.sim.OpenIssue("reporter", "Long", strings.Repeat("<", 60_000))
	}
	expect := func(since time.Time, wantNews bool, wantStatus int) {
		t.Helper()
		before := len(w.hub.Requests())
		found, err := w.app.Sweep(t.Context(), w.repo, since)
		check(t, err)
		for _, r := range w.hub.Requests()[before:] {
			if r.Operation == "issues/list-for-repo" && (r.Status != wantStatus || (len(found) > 0) != wantNews) {
				t.Errorf("got %d, and %d deliveries; want %d, and any: %t", r.Status, len(found), wantStatus, wantNews)
			}
		}
	}
	past, future := time.Unix(1e9, 0), time.Unix(1e10, 0)
	expect(future, false, http.StatusOK)
	expect(future, false, http.StatusNotModified)
	expect(past, true, http.StatusOK)

	w.app.Backdate(w.repo.ID, past.Add(-time.Second))
	expect(past, false, http.StatusNotModified)
	w.issue.Comment("reporter", "/colony help")
	expect(past, true, http.StatusOK)
	expect(past, true, http.StatusOK) // in case the first sweep's finds were never stored
}
