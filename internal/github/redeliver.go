package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// attempt is one try at a delivery.
type attempt struct {
	ID            int64
	GUID          string
	Event, Action string
	RepoID        int64     `json:"repository_id"`
	Outcome       string    `json:"status"`
	Status        int       `json:"status_code"`
	At            time.Time `json:"delivered_at"`
}

// maxFailures in a row are an outage. Fewer do not hold up the webhooks behind them.
const maxFailures = 3

// Redeliver has GitHub resend, in order, the webhooks that have failed since some time. It returns how many.
func (a *App) Redeliver(ctx context.Context, since time.Time) (count int, err error) {
	attempts, err := a.attempts(ctx, since)
	if err != nil {
		return 0, wrap(unlessGone(err), "listing webhooks") // an App need not have any
	}
	settled := map[string]bool{}
	for _, tried := range attempts {
		if tried.Status/100 == 2 || !slices.Contains(handledEvents(), tried.Event) {
			settled[tried.GUID] = true
		}
	}
	failures := 0
	for _, tried := range slices.Backward(attempts) {
		if settled[tried.GUID] || failures == maxFailures {
			continue
		}
		settled[tried.GUID] = true
		failure := a.at(asApp, fmt.Sprintf("app/hook/deliveries/%d/attempts", tried.ID)).write(ctx, http.MethodPost, nil)
		_, accepted := errors.AsType[*gh.AcceptedError](failure)
		switch tooOld := hasStatus(failure, http.StatusUnprocessableEntity) || IsGone(failure); {
		case accepted || failure == nil:
			count, failures = count+1, 0
		case !tooOld:
			err, failures = failure, failures+1
		}
	}
	return count, wrap(err, "asking for missed webhooks")
}

// Arrival is how GitHub fared with a webhook.
type Arrival struct {
	Status  int
	Outcome string // in GitHub's words
}

// LabelArrival looks for the webhook about a label that was put on one of a repository's issues. It is nil if GitHub
// has tried none since some time.
func (a *App) LabelArrival(ctx context.Context, repo run.Repo, since time.Time) (*Arrival, error) {
	attempts, err := a.attempts(ctx, since)
	for _, tried := range attempts {
		if tried.Event == "issues" && tried.Action == "labeled" && tried.RepoID == repo.ID {
			return &Arrival{tried.Status, tried.Outcome}, nil
		}
	}
	return nil, wrap(unlessGone(err), "listing webhooks")
}

// attempts lists them newest first.
func (a *App) attempts(ctx context.Context, since time.Time) (all []attempt, err error) {
	for query := (url.Values{"per_page": {"100"}}); ; {
		deliveries := a.at(asApp, "app/hook/deliveries?"+query.Encode())
		var page []attempt
		response, err := deliveries.send(ctx, repeatable, http.MethodGet, nil, &page)
		if old := slices.IndexFunc(page, func(tried attempt) bool { return tried.At.Before(since) }); old >= 0 {
			return append(all, page[:old]...), nil
		}
		if all = append(all, page...); err != nil || response.Cursor == "" {
			return all, err
		}
		query.Set("cursor", response.Cursor)
	}
}
