package conformance_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
)

type variables struct {
	Owner  string `json:"owner,omitzero"`
	Name   string `json:"name,omitzero"`
	Number int    `json:"number,omitzero"`
	Ref    string `json:"ref,omitzero"`
	ID     string `json:"id,omitzero"`
	Head   string `json:"head,omitzero"`
}

type graphQLRequest struct {
	Query     string    `json:"query"`
	Variables variables `json:"variables"`
}

func (w world) graphQL(t *testing.T, operation string, v variables) {
	t.Helper()
	document := githubsim.GraphQLDocument(operation)
	req, err := w.api.NewRequest(http.MethodPost, "/api/graphql", graphQLRequest{document, v})
	check(t, err)
	var reply struct{ Errors json.RawMessage }
	_, err = w.api.Do(t.Context(), req, &reply)
	check(t, err)
	if reply.Errors != nil {
		t.Errorf("%s\ngot %s", document, reply.Errors)
	}
}

func TestGraphQLDeparturesAreCaught(t *testing.T) {
	checker := conformance.Load(t)
	valid, err := json.Marshal(
		graphQLRequest{githubsim.GraphQLDocument("Queued"), variables{Owner: owner, Name: name, Number: 2}})
	check(t, err)
	e := githubsim.Exchange{
		Request: githubsim.Request{Method: http.MethodPost, Operation: "graphql/Queued"}, RequestBody: valid,
	}
	check(t, checker.Check(e))

	for _, c := range []struct{ from, to, want string }{
		{"isInMergeQueue", "isQueued", `Cannot query field "isQueued"`},
		{"$number: Int!", "$number: String!", `expecting type "Int!"`},
		{`"number":2`, `"number":true`, "cannot use bool as Int"},
		{`,"number":2`, "", "must be defined"},
		{`"number":2`, `"number":2,"page":1`, "$page is not declared"},
		{`"query":`, `"operationName":"Other","query":`, `no operation is named "Other"`},
	} {
		e.RequestBody = []byte(strings.Replace(string(valid), c.from, c.to, 1))
		if err := checker.Check(e); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
