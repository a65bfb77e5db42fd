// Package webhook verifies GitHub's deliveries and stores them before it
// acknowledges them. GitHub never retries, so a 2xx must mean "on disk".
package webhook

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"

	"colony.example/colony/internal/github"
)

// maxBody is the size above which GitHub sends no event.
const maxBody = 25 << 20

var deliveryID = regexp.MustCompile(`^[[:graph:]]{1,100}$`)

// Inbox keeps signals until intake has handled them.
type Inbox interface {
	Receive(ctx context.Context, d github.Delivery) error
}

// Handler returns the webhook endpoint.
func Handler(secret string, inbox Inbox, log *slog.Logger) http.Handler {
	refuse := func(w http.ResponseWriter, status int, reason string) {
		log.Warn("delivery refused", "status", status, "reason", reason)
		http.Error(w, reason, status)
	}
	dispatcher := github.Dispatcher(secret, inbox.Receive, func(w http.ResponseWriter, err error) {
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case tooLarge:
			refuse(w, http.StatusRequestEntityTooLarge, "the body is over 25 MB")
		case errors.Is(err, github.ErrBadDelivery):
			refuse(w, http.StatusBadRequest, strings.ReplaceAll(err.Error(), "\n", ": "))
		default:
			log.Error("storing a delivery", "error", err)
			http.Error(w, "the delivery could not be stored", http.StatusServiceUnavailable)
		}
	})

	// By itself the dispatcher accepts anything under an empty secret, a SHA-1 signature alone, and a body of any size.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case secret == "":
			refuse(w, http.StatusServiceUnavailable, "no webhook secret is set")
		case !strings.HasPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256="):
			refuse(w, http.StatusUnauthorized, "the delivery has no X-Hub-Signature-256")
		case !deliveryID.MatchString(r.Header.Get("X-GitHub-Delivery")):
			refuse(w, http.StatusBadRequest, "the delivery has no valid X-GitHub-Delivery")
		case r.ContentLength > maxBody:
			refuse(w, http.StatusRequestEntityTooLarge, "the body is over 25 MB")
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			dispatcher.ServeHTTP(w, r)
		}
	})
}
