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
	quiet := time.Now().Truncate(time.Second).Add(time.Second)
	expect(quiet, false, http.StatusOK)
	expect(quiet, false, http.StatusNotModified)
	expect(quiet.Add(-time.Hour), true, http.StatusOK)

	time.Sleep(time.Until(quiet))
	w.issue.Comment("reporter", "/colony help")
	expect(quiet, true, http.StatusOK)
	expect(quiet, true, http.StatusOK) // in case the first sweep's finds were never stored
}
