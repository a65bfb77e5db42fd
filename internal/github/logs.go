package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

const logTimeout = 15 * time.Minute

// JobLog opens the log of an Actions job. It returns nil if the log has expired.
func (a *App) JobLog(ctx context.Context, repo run.Repo, job int64) (io.ReadCloser, error) {
	// The App's own client would follow the redirect, and take its token along.
	var link string
	err := a.call(ctx, repo.Installation, repeatable, func(c *gh.Client) error {
		request, err := c.NewRequest(http.MethodGet, a.in(repo, "/actions/jobs/%d/logs", job).path, nil)
		if err != nil {
			return err
		}
		client := c.Client()
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		response, err := client.Do(request.WithContext(ctx))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusFound {
			return gh.CheckResponse(response)
		}
		link = response.Header.Get("Location")
		return nil
	})
	var log io.ReadCloser
	if err == nil {
		log, err = a.openLog(ctx, link)
	}
	return log, wrap(unlessGone(err), "downloading a job's log")
}

func (a *App) openLog(ctx context.Context, link string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	response, err := (&http.Client{Transport: a.config.Transport, Timeout: logTimeout}).Do(request)
	if err != nil {
		return nil, outage(withoutURL(err), 0)
	}
	if err := gh.CheckResponse(response); err != nil {
		response.Body.Close()
		return nil, classify(err)
	}
	return response.Body, nil
}

// Annotations returns the first page of what a check run marked as failures or warnings, a line each.
func (a *App) Annotations(ctx context.Context, repo run.Repo, checkRun int64) (string, error) {
	found, err := get[[]gh.CheckRunAnnotation](ctx, a.in(repo, "/check-runs/%d/annotations?per_page=100", checkRun))
	var text strings.Builder
	for _, level := range []string{"failure", "warning"} {
		for _, note := range found {
			if note.GetAnnotationLevel() == level {
				fmt.Fprintf(&text, "%s:%d: %s: %s\n", note.GetPath(), note.GetStartLine(), level, note.GetMessage())
			}
		}
	}
	return text.String(), wrap(err, "listing a check run's annotations")
}
