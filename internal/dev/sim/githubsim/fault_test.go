package githubsim_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestFaultFailsOnlyWhatItMatches(t *testing.T) {
	w := newWorld(t)
	w.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/comments$", Times: 2, Status: http.StatusBadGateway})
	check(t, w.send(http.MethodGet, "shop/issues/1/comments", nil))
	wantRefusal(t, w.comment("First"), http.StatusBadGateway, "")
	wantRefusal(t, w.comment("Second"), http.StatusBadGateway, "")
	check(t, w.comment("Third"))
	equal(t, len(w.issue.Comments()), 1)
}

func TestFaultLosesTheReplyToAWrite(t *testing.T) {
	w := newWorld(t)
	remove := w.Inject(githubsim.Fault{AfterApplying: true})
	if w.comment("Lost") == nil {
		t.Error("the connection was not dropped")
	}
	equal(t, len(w.issue.Comments()), 1)
	equal(t, w.Requests()[1].Wrote, true)
	remove()
	check(t, w.comment("Kept"))
}

// stalledComment returns once a new comment has stalled.
func (w *world) stalledComment() (result <-chan error, remove func()) {
	hit, done := make(chan struct{}), make(chan error)
	remove = w.Inject(githubsim.Fault{Stall: true, Times: 1, OnHit: func() { close(hit) }})
	go func() { done <- w.comment("Slow") }()
	<-hit
	return done, remove
}

func TestStallEndsWithItsFault(t *testing.T) {
	w := newWorld(t)
	result, remove := w.stalledComment()
	equal(t, len(w.issue.Comments()), 0)
	remove()
	check(t, <-result)
	equal(t, len(w.issue.Comments()), 1)
}

func TestStallEndsWithTheServer(t *testing.T) {
	w := newWorld(t)
	result, _ := w.stalledComment()
	w.Close()
	if <-result == nil {
		t.Error("the stalled request succeeded")
	}
}

func TestRateLimit(t *testing.T) {
	w := newWorld(t)
	reset := time.Now().Add(time.Hour)
	w.Inject(githubsim.RateLimit(reset))
	limit, ok := errors.AsType[*github.RateLimitError](w.comment("Hello"))
	if !ok || limit.Rate.Reset.Unix() != reset.Unix() {
		t.Errorf("got %v, want a rate limit until %v", limit, reset)
	}
}

func TestSecondaryRateLimit(t *testing.T) {
	w := newWorld(t)
	w.Inject(githubsim.SecondaryRateLimit(time.Minute))
	limit, ok := errors.AsType[*github.AbuseRateLimitError](w.comment("Hello"))
	if !ok || limit.GetRetryAfter() != time.Minute {
		t.Errorf("got %v, want a secondary rate limit of a minute", limit)
	}
}
