package github

import (
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

const threadsQuery = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
		pageInfo { hasNextPage endCursor }
		nodes { isResolved resolvedBy { login } path line comments(first: 100) { nodes { fullDatabaseId body author { __typename login } } } }
	} } }
}`

type threadsPage struct {
	Repository struct {
		PullRequest struct {
			ReviewThreads struct {
				PageInfo struct {
					HasNextPage bool
					EndCursor   string
				}
				Nodes []threadNode
			}
		}
	}
}

type threadNode struct {
	IsResolved bool
	ResolvedBy struct{ Login string }
	Path       string
	Line       int
	Comments   struct {
		Nodes []struct {
			ID     int64 `json:"fullDatabaseId,string"`
			Body   string
			Author struct {
				Type  string `json:"__typename"`
				Login string
			}
		}
	}
}

// Threads lists a pull request's review threads. Only GraphQL says which are resolved.
func (a *App) Threads(ctx context.Context, repo run.Repo, number int) ([]run.Thread, error) {
	var threads []run.Thread
	for with := (variables{Owner: repo.Owner, Name: repo.Name, Number: number}); ; {
		data, err := graphQL[threadsPage](ctx, a, repo, threadsQuery, with)
		if err != nil {
			return nil, wrap(err, "listing review threads")
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, node := range page.Nodes {
			if len(node.Comments.Nodes) > 0 {
				threads = append(threads, node.thread())
			}
		}
		if with.After = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			return threads, nil
		}
	}
}

func (n threadNode) thread() run.Thread {
	thread := run.Thread{ID: n.Comments.Nodes[0].ID, Path: n.Path, Line: n.Line, Resolved: n.IsResolved, Resolver: n.ResolvedBy.Login}
	for _, c := range n.Comments.Nodes {
		if c.Author.Type == "Bot" { // GraphQL leaves the suffix off, which would let a bot pass for a person
			c.Author.Login += "[bot]"
		}
		thread.Comments = append(thread.Comments, run.Comment{Author: c.Author.Login, Body: c.Body})
	}
	return thread
}

// Reply adds a comment to a review thread, unless the thread has been deleted.
func (a *App) Reply(ctx context.Context, repo run.Repo, number int, thread int64, body string) error {
	_, err := create(ctx, a, repo.Installation, func(c *gh.Client) (struct{}, *gh.Response, error) {
		path := fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", repo, number, thread)
		return raw[struct{}](ctx, c, http.MethodPost, path, gh.PullRequestComment{Body: &body})
	})
	if IsGone(err) {
		return nil
	}
	return wrap(err, "replying in a thread")
}
