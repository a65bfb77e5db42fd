package githubsim

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
)

const graphQLPath = "/api/graphql"

// GraphQLPrefix comes before the name of a GraphQL operation in a [Request].
const GraphQLPrefix = "graphql/"

// A document is a GraphQL operation that the simulator can answer. There is no
// engine: an answer has a fixed shape, so only that very text is accepted.
type document struct {
	text    string
	resolve func(*call, variables) (data json.RawMessage, err error)
}

// variables are those of all documents.
type variables struct {
	Owner  string `json:"owner"`
	Name   string `json:"name"`
	Number int64  `json:"number"`
	After  string `json:"after"`
	Ref    string `json:"ref"`
	ID     string `json:"id"`
	Head   string `json:"head"`
}

type graphQLRequest struct {
	Query     string    `json:"query"`
	Variables variables `json:"variables"`
}

type graphQLReplyJSON struct {
	Data   json.RawMessage    `json:"data"`
	Errors []graphQLErrorJSON `json:"errors,omitempty"`
}

type graphQLErrorJSON struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

var (
	operationHeading = regexp.MustCompile(`^\s*(query|mutation)\s+(\w+)`)
	ignoredTokens    = regexp.MustCompile(`[\s,]+`)
)

func heading(text string) (kind, name string) {
	if match := operationHeading.FindStringSubmatch(text); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

func (d document) operation() string {
	_, name := heading(d.text)
	return GraphQLPrefix + name
}

func isMutation(operation string) bool {
	return slices.ContainsFunc(documents, func(d document) bool {
		kind, _ := heading(d.text)
		return kind == "mutation" && d.operation() == operation
	})
}

// GraphQLOperations returns the Operation of every document that is served.
func GraphQLOperations() []string { return each(documents, document.operation) }

// GraphQLDocument returns the text that is served under a name, such as "Threads". It panics if there is none.
func GraphQLDocument(name string) string {
	return documents[slices.Index(GraphQLOperations(), GraphQLPrefix+name)].text
}

func findGraphQLRoute(body []byte) route {
	var in graphQLRequest
	if json.Unmarshal(body, &in) == nil {
		for _, d := range documents {
			if d.operation() == (document{text: in.Query}).operation() {
				return route{
					operation: d.operation(), admit: anyToken, handle: func(c *call) (*reply, error) { return d.answer(c, in) },
				}
			}
		}
	}
	return route{admit: anyToken, handle: func(*call) (*reply, error) {
		return graphQLFailure(badInput("The simulator has no such operation"))
	}}
}

func (d document) answer(c *call, in graphQLRequest) (*reply, error) {
	if ignoredTokens.ReplaceAllString(in.Query, "") != ignoredTokens.ReplaceAllString(d.text, "") {
		return graphQLFailure(badInput("The simulator serves this operation only as: " + d.text))
	}
	data, err := d.resolve(c, in.Variables)
	kind, _ := heading(d.text)
	c.changedNothing = kind == "query" || err != nil
	if err != nil {
		return graphQLFailure(err)
	}
	return jsonReply(http.StatusOK, graphQLReplyJSON{Data: data}), nil
}

var errorTypes = map[int]string{http.StatusNotFound: "NOT_FOUND", http.StatusForbidden: "FORBIDDEN"}

// graphQLFailure turns a refusal into a 200.
func graphQLFailure(err error) (*reply, error) {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return nil, err
	}
	failed := graphQLErrorJSON{Type: cmp.Or(errorTypes[r.Status], "UNPROCESSABLE"), Message: r.Message}
	return jsonReply(http.StatusOK, graphQLReplyJSON{Errors: []graphQLErrorJSON{failed}}), nil
}
