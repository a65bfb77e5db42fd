package github_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/workspace"
)

const minting = "apps/create-installation-access-token"

func TestAListIsReadThroughItsPagesAndAHiccup(t *testing.T) {
	w := newWorld(t)
	const count = 201
	for i := range count {
		w.issue.Comment("reporter", strconv.Itoa(i))
	}
	w.hub.Inject(githubsim.Fault{Path: "/comments$", Times: 1, Status: http.StatusBadGateway})

	comments, err := w.app.Comments(t.Context(), w.repo, w.issue.Number)
	if err != nil || len(comments) != count {
		t.Fatalf("got %d comments, %v", len(comments), err)
	}
	for i, comment := range comments {
		if comment.Body != strconv.Itoa(i) {
			t.Fatalf("comment %d is %+v", i, comment)
		}
	}
}

func TestAnExpiredTokenIsRenewed(t *testing.T) {
	w := newWorld(t)
	for range 2 {
		w.hub.ExpireTokens()
		_, err := w.app.CreateComment(t.Context(), w.repo, w.issue.Number, "Hello")
		check(t, err)
	}
	if comments, tokens := len(w.issue.Comments()), w.requests(minting); comments != 2 || tokens != 2 {
		t.Errorf("made %d comments with %d tokens, want 2 of each", comments, tokens)
	}
}

func TestANewTokenIsGivenAMomentToBecomeKnown(t *testing.T) {
	w := newWorld(t)
	w.hub.Inject(githubsim.Fault{Path: "/issues/", Times: 3, Status: http.StatusUnauthorized})
	_, err := w.app.Issue(t.Context(), w.repo, w.issue.Number)
	if tokens := w.requests(minting); err != nil || tokens != 2 {
		t.Errorf("got %v after %d tokens, want success with 2", err, tokens)
	}
}

func TestARateLimitIsAWait(t *testing.T) {
	primary, secondary := githubsim.RateLimit(time.Now().Add(2*time.Hour)), githubsim.SecondaryRateLimit(90*time.Second)
	for _, c := range []struct {
		name    string
		failure githubsim.Fault
		wait    time.Duration
		grain   time.Duration
	}{
		{"primary", primary, 2 * time.Hour, time.Hour},
		{"secondary", secondary, 90 * time.Second, 0},
		{"without headers", githubsim.Fault{Path: primary.Path, Message: secondary.Message}, time.Minute, 0},
	} {
		for _, c.failure.Status = range []int{http.StatusForbidden, http.StatusTooManyRequests} {
			failure := c.failure
			t.Run(c.name+" as "+strconv.Itoa(failure.Status), func(t *testing.T) {
				w := newWorld(t)
				w.hub.Inject(failure)
				_, err := w.app.Issue(t.Context(), w.repo, w.issue.Number)
				if outage, ok := errors.AsType[*fault.Outage](err); !ok || outage.RetryAfter.Round(c.grain) != c.wait {
					t.Errorf("got %v (%#v), want a wait of %s", err, outage, c.wait)
				}
				if n := w.requests("issues/get"); n != 1 {
					t.Errorf("asked %d times", n)
				}
			})
		}
	}
}

func TestAnOutage(t *testing.T) {
	for name, status := range map[string]int{
		"500": http.StatusInternalServerError, "502": http.StatusBadGateway, "dropped": 0,
	} {
		t.Run(name+"/does not repeat a write", func(t *testing.T) {
			w := newWorld(t)
			w.hub.Inject(githubsim.Fault{Path: "/comments$", Status: status, AfterApplying: true})
			_, err := w.app.CreateComment(t.Context(), w.repo, w.issue.Number, "Hello")
			if n := len(w.issue.Comments()); !fault.IsOutage(err) || n != 1 {
				t.Errorf("got %v, and %d comments", err, n)
			}
		})
		t.Run(name+"/is not taken for a closed issue", func(t *testing.T) {
			w := newWorld(t)
			w.hub.Inject(githubsim.Fault{Path: "/issues/", Status: status})
			if _, err := w.app.Issue(t.Context(), w.repo, w.issue.Number); !fault.IsOutage(err) {
				t.Errorf("got %v", err)
			}
		})
		t.Run(name+"/is recognised while minting", func(t *testing.T) {
			w := newWorld(t)
			w.hub.Inject(githubsim.Fault{Path: "/access_tokens$", Status: status})
			_, forGit := w.app.Remote(t.Context(), w.repo, workspace.Fetch)
			forAPI := w.app.AddLabel(t.Context(), w.repo, w.issue.Number, "a")
			if !fault.IsOutage(forGit) || !fault.IsOutage(forAPI) {
				t.Errorf("got %v, and %v", forGit, forAPI)
			}
		})
	}
}

func TestAReplyThatBreaksOffIsAnOutage(t *testing.T) {
	for name, linger := range map[string]int{"closed": -1, "reset": 0} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				defer conn.Close()
				_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{")
				_ = conn.(*net.TCPConn).SetLinger(linger)
			}))
			defer broken.Close()
			if _, err := newApp(t, w.hub, broken.URL).Identity(t.Context()); !fault.IsOutage(err) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnUntrustedCertificateIsNoOutage(t *testing.T) {
	w := newWorld(t)
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	app := newApp(t, w.hub, untrusted.URL)
	_, asApp := app.Identity(t.Context())
	_, whileMinting := app.Issue(t.Context(), w.repo, 1)
	for _, err := range []error{asApp, whileMinting} {
		if err == nil || fault.IsOutage(err) || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	w := newWorld(t)
	needs := http.Header{"X-Accepted-Github-Permissions": {"issues=write"}}
	w.hub.Inject(githubsim.Fault{Path: "/labels$", Status: http.StatusForbidden, Header: needs})
	err := w.app.AddLabel(t.Context(), w.repo, w.issue.Number, "a")
	if err == nil || fault.IsOutage(err) || !strings.Contains(err.Error(), "needs issues=write") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingInstallationIsNotAMissingIssue(t *testing.T) {
	w := newWorld(t)
	w.repo.Installation++
	_, err := w.app.Issue(t.Context(), w.repo, w.issue.Number)
	if err == nil || fault.IsOutage(err) || github.IsGone(err) {
		t.Errorf("got %v", err)
	}
}

func TestCancellingIsNoOutage(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.hub.Inject(githubsim.Fault{Path: "/issues/", Stall: true, OnHit: cancel})
	if _, err := w.app.Issue(ctx, w.repo, w.issue.Number); !errors.Is(err, context.Canceled) || fault.IsOutage(err) {
		t.Errorf("got %v", err)
	}
}
