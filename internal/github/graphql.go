package github

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
)

//go:embed operations.graphql
var operationsFile string

var operations = strings.Split(operationsFile, "\n\n")

// variables has those of all the operations.
type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
	Ref    string `json:"ref,omitempty"`
	ID     string `json:"id,omitempty"`
	Head   string `json:"head,omitempty"`
}

// graphQLError is a refusal, which GraphQL sends with the status 200.
type graphQLError struct{ Type, Message string }

func (e graphQLError) Error() string { return "GitHub answered: " + e.Message }

func isNotFound(err error) bool {
	refusal, _ := errors.AsType[graphQLError](err)
	return refusal.Type == "NOT_FOUND"
}

// nodes is a connection's items.
type nodes[T any] struct{ Nodes []T }

// An actor is a person, an App, or whatever else has caused an event.
type actor struct {
	Type  string `json:"__typename"`
	Login string
}

// login adds the suffix that GraphQL leaves off, without which a bot could pass for a person.
func (a actor) login() string {
	if a.Type == "Bot" {
		return a.Login + "[bot]"
	}
	return a.Login
}

// queryItem asks about one of a repository's issues or pull requests.
func queryItem[T any](ctx context.Context, a *App, repo run.Repo, name string, with variables) (T, error) {
	var data struct {
		Repository struct{ PullRequest, IssueOrPullRequest *T }
	}
	with.Owner, with.Name = repo.Owner, repo.Name
	err := a.graphQL(ctx, repo, name, with, &data)
	return *cmp.Or(data.Repository.PullRequest, data.Repository.IssueOrPullRequest, new(T)), err
}

// graphQL runs an operation by its name. It serves for the few things that REST cannot do.
func (a *App) graphQL(ctx context.Context, repo run.Repo, name string, with variables, data any) error {
	answer := struct {
		Data   any
		Errors []graphQLError
	}{Data: data}
	document := operations[slices.IndexFunc(operations, func(o string) bool { return strings.Contains(o, " "+name+"(") })]
	body := struct {
		Query     string    `json:"query"`
		Name      string    `json:"operationName"`
		Variables variables `json:"variables"`
	}{document, name, with}
	api := a.at(repo.Installation, strings.TrimSuffix(a.config.APIURL, "/v3")+"/graphql")
	_, err := api.send(ctx, safety(strings.HasPrefix(document, "query")), http.MethodPost, body, &answer)
	switch {
	case err != nil || len(answer.Errors) == 0:
		return err
	case answer.Errors[0].Type == "RATE_LIMITED":
		return outage(errors.New(answer.Errors[0].Message), time.Minute)
	}
	return answer.Errors[0]
}
