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
)

// attempt is one try at a delivery.
type attempt struct {
	ID     int64     `json:"id"`
	GUID   string    `json:"guid"`
	Event  string    `json:"event"`
	Status int       `json:"status_code"`
	At     time.Time `json:"delivered_at"`
}

// maxFailures in a row are an outage. Fewer do not hold up the webhooks behind them.
const maxFailures = 3

// Redeliver has GitHub send again, in their order, the webhooks that have not got through since some time. It returns how many.
func (a *App) Redeliver(ctx context.Context, since time.Time) (count int, err error) {
	attempts, err := a.attempts(ctx, since)
	if IsGone(err) { // the App has no webhook
		return 0, nil
	} else if err != nil {
		return 0, wrap(err, "listing webhooks")
	}
	settled := map[string]bool{}
	for _, tried := range attempts {
		settled[tried.GUID] = settled[tried.GUID] || tried.Status/100 == 2 || !slices.Contains(handledEvents(), tried.Event)
	}
	failures := 0
	for _, tried := range slices.Backward(attempts) {
		if settled[tried.GUID] || failures == maxFailures {
			continue
		}
		settled[tried.GUID] = true
		_, failure := write(ctx, a, asApp, func(c *gh.Client) (struct{}, *gh.Response, error) {
			return raw[struct{}](ctx, c, http.MethodPost, fmt.Sprintf("app/hook/deliveries/%d/attempts", tried.ID), nil)
		})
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

// attempts lists them newest first.
func (a *App) attempts(ctx context.Context, since time.Time) (all []attempt, err error) {
	for query := (url.Values{"per_page": {"100"}}); ; {
		var cursor string
		page, err := read(ctx, a, asApp, func(c *gh.Client) ([]attempt, *gh.Response, error) {
			page, response, err := raw[[]attempt](ctx, c, http.MethodGet, "app/hook/deliveries?"+query.Encode(), nil)
			if err == nil {
				cursor = response.Cursor
			}
			return page, response, err
		})
		if old := slices.IndexFunc(page, func(tried attempt) bool { return tried.At.Before(since) }); old >= 0 {
			page, cursor = page[:old], ""
		}
		if all = append(all, page...); err != nil || cursor == "" {
			return all, err
		}
		query.Set("cursor", cursor)
	}
}
