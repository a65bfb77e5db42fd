package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
	"github.com/sethvargo/go-retry"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

// An endpoint is an address in the API, and the installation whose token reaches it.
//
// Most requests go through one, and not through the SDK's methods, whose types fail to decode
// a repository once its organisation has a multi-select custom property.
type endpoint struct {
	app          *App
	installation int64
	path         string
	field        string // holds the items, where GitHub wraps a list in an object
	options      []gh.RequestOption
}

func (a *App) at(installation int64, path string) endpoint {
	return endpoint{app: a, installation: installation, path: path}
}

// in is an endpoint below a repository's.
func (a *App) in(repo run.Repo, format string, args ...any) endpoint {
	return a.at(repo.Installation, "repos/"+repo.String()+fmt.Sprintf(format, args...))
}

func (e endpoint) itemsIn(field string) endpoint {
	e.field = field
	return e
}

func (e endpoint) withHeader(name, value string) endpoint {
	e.options = []gh.RequestOption{func(r *http.Request) { r.Header.Set(name, value) }}
	return e
}

func (e endpoint) page(number, size int) endpoint {
	separator := "?"
	if strings.Contains(e.path, "?") {
		separator = "&"
	}
	e.path += fmt.Sprintf("%spage=%d&per_page=%d", separator, number, size)
	return e
}

func get[T any](ctx context.Context, e endpoint) (result T, err error) {
	_, err = e.send(ctx, repeatable, http.MethodGet, nil, &result)
	return result, err
}

// list follows a list through all its pages.
func list[T any](ctx context.Context, e endpoint) ([]T, error) { return listPages[T](ctx, e, 0) }

// listPages stops after the page with the number last.
func listPages[T any](ctx context.Context, e endpoint, last int) (all []T, err error) {
	for number, next := 0, 1; next != 0 && (number != last || last == 0); {
		var items []T
		number = next
		if next, err = e.readPage(ctx, number, &items); err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

func (e endpoint) readPage(ctx context.Context, number int, items any) (next int, _ error) {
	var body json.RawMessage
	response, err := e.page(number, 100).send(ctx, repeatable, http.MethodGet, nil, &body)
	if err == nil && e.field != "" {
		var object map[string]json.RawMessage
		err = json.Unmarshal(body, &object)
		body = object[e.field]
	}
	if err == nil && body != nil {
		err = json.Unmarshal(body, items)
	}
	if err != nil {
		return 0, err
	}
	return response.NextPage, nil
}

func (e endpoint) write(ctx context.Context, method string, body any) error {
	_, err := e.send(ctx, once, method, body, new(json.RawMessage))
	return err
}

// create is a write that makes content, of which GitHub allows only so much.
func create[T any](ctx context.Context, e endpoint, body any) (created T, err error) {
	if err = e.app.limits.countContent(e.installation, e.app.config.WriteLimits); err == nil {
		_, err = e.send(ctx, once, http.MethodPost, body, &created)
	}
	return created, err
}

// add is create for a caller with no use for the answer.
func (e endpoint) add(ctx context.Context, body any) error {
	_, err := create[json.RawMessage](ctx, e, body)
	return err
}

// send decodes the answer into result, as json.Unmarshal does.
func (e endpoint) send(ctx context.Context, s safety, method string, body, result any) (reply *gh.Response, err error) {
	err = e.app.call(ctx, e.installation, s, func(c *gh.Client) error {
		request, err := c.NewRequest(method, e.path, body, e.options...)
		if err == nil {
			reply, err = c.Do(ctx, request, result)
		}
		return err
	})
	return reply, err
}

// safety says whether a request may simply be sent again.
type safety bool

const (
	repeatable safety = true  // it is retried briefly after an outage
	once       safety = false // a failure may still have been applied, so the caller must check before repeating it
)

// call makes every request to the API, within the installation's rate limits.
func (a *App) call(ctx context.Context, installation int64, safety safety, do func(*gh.Client) error) error {
	renewed := false
	backoff := retry.WithMaxRetries(3, retry.NewExponential(100*time.Millisecond))
	return retry.Do(ctx, backoff, func(ctx context.Context) error {
		client, err := a.client(installation)
		if err = cmp.Or(err, a.admit(installation, safety == once)); err != nil {
			return err
		}
		if err = do(client); err == nil || ctx.Err() != nil {
			return err
		}
		err = a.limits.note(installation, classify(err))
		if hasStatus(err, http.StatusUnauthorized) {
			// The token has expired, or is so new that GitHub does not know it yet: renew it only once.
			if !renewed {
				a.forget(installation)
			}
			renewed = true
			return retry.RetryableError(err)
		}
		if outage, ok := errors.AsType[*fault.Outage](err); ok && safety == repeatable && outage.RetryAfter == 0 {
			return retry.RetryableError(err)
		}
		return err
	})
}
