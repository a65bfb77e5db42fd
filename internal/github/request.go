package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v62/github"
	"github.com/sethvargo/go-retry"

	"colony.example/colony/internal/run"
)

// A request is one call of the SDK.
type request[T any] func(*gh.Client) (T, *gh.Response, error)

// read makes a request that is safe to repeat, and repeats it briefly after a hiccup.
func read[T any](ctx context.Context, a *App, installation int64, do request[T]) (T, error) {
	return send(ctx, a, installation, do, true)
}

// write makes a request that may have been applied even if it failed. Its
// caller repeats it later, after looking.
func write[T any](ctx context.Context, a *App, installation int64, do request[T]) (T, error) {
	return send(ctx, a, installation, do, false)
}

// create is a write that makes content, of which GitHub allows only so much.
func create[T any](ctx context.Context, a *App, installation int64, do request[T]) (result T, err error) {
	if err := a.limits.resting(installation); err != nil {
		return result, err
	}
	if err := a.limits.pace(installation, a.config.Paces); err != nil {
		return result, err
	}
	return write(ctx, a, installation, do)
}

func send[T any](ctx context.Context, a *App, installation int64, do request[T], repeatable bool) (T, error) {
	renewed := false
	backoff := retry.WithMaxRetries(3, retry.NewExponential(100*time.Millisecond))
	return retry.DoValue(ctx, backoff, func(ctx context.Context) (result T, err error) {
		client, err := a.client(installation)
		if err = cmp.Or(err, a.admit(installation, !repeatable)); err != nil {
			return result, err
		}
		if result, _, err = do(client); err == nil || ctx.Err() != nil {
			return result, err
		}
		err = a.limits.heed(installation, classify(err))
		if hasStatus(err, http.StatusUnauthorized) {
			// The token has expired, or is so new that GitHub does not know it yet: renew it only once.
			if !renewed {
				a.forget(installation)
			}
			renewed = true
			return result, retry.RetryableError(err)
		}
		if outage, ok := errors.AsType[*run.OutageError](err); ok && repeatable && outage.RetryAfter == 0 {
			return result, retry.RetryableError(err)
		}
		return result, err
	})
}

// readAll follows a list through its pages.
func readAll[T any](ctx context.Context, a *App, installation int64, page func(*gh.Client, gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	for options := (gh.ListOptions{Page: 1, PerPage: 100}); options.Page != 0; {
		items, err := read(ctx, a, installation, func(c *gh.Client) ([]T, *gh.Response, error) {
			items, response, err := page(c, options)
			if err == nil {
				options.Page = response.NextPage
			}
			return items, response, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

// raw decodes a response into one of Colony's own types. It serves for those
// that embed a repository, which the SDK cannot decode once an organisation
// has a multi-select custom property.
func raw[T any](ctx context.Context, c *gh.Client, method, path string, body any, options ...gh.RequestOption) (result T, _ *gh.Response, _ error) {
	req, err := c.NewRequest(method, path, body, options...)
	if err != nil {
		return result, nil, err
	}
	response, err := c.Do(ctx, req, &result)
	return result, response, err
}

func pageQuery(page gh.ListOptions) string {
	return fmt.Sprintf("page=%d&per_page=%d", page.Page, page.PerPage)
}
