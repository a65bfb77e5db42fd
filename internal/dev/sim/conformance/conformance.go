// Package conformance holds both sides of the GitHub simulator to GitHub's own
// OpenAPI description: the client's requests, and the simulator's replies.
// GraphQL requests are held to GitHub's schema. It also reads the rest of what
// GitHub publishes for tests: example webhooks, recorded requests and permissions.
package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/vektah/gqlparser/v2/ast"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

// Checker checks exchanges. It is safe for concurrent use.
type Checker struct {
	routes map[string]*routers.Route   // by operation ID
	schema func() (*ast.Schema, error) // loads on first use, which most tests never reach
}

var checkers sync.Map // of func() (*Checker, error), by site

// Load returns the Checker for github.com.
func Load(t testing.TB) *Checker {
	t.Helper()
	return GitHubCom.Checker(t)
}

// Checker returns the process's one for the site. It skips the test where the description or the schema
// is not installed. Only github.com's GraphQL schema is packaged, so that stands for every site's.
func (site Site) Checker(t testing.TB) *Checker {
	t.Helper()
	descriptionPath := site.description(t)
	schemaPath := testenv.NodeModule(t, "@octokit/graphql-schema/schema.graphql")
	load, _ := checkers.LoadOrStore(site, sync.OnceValues(func() (*Checker, error) {
		return newChecker(descriptionPath, schemaPath)
	}))
	checker, err := load.(func() (*Checker, error))()
	if err != nil {
		t.Fatalf("loading the OpenAPI description of %s: %v", site, err)
	}
	return checker
}

func newChecker(descriptionPath, schemaPath string) (*Checker, error) {
	description, err := loadDescription(descriptionPath, githubsim.Operations())
	if err != nil {
		return nil, err
	}
	c := &Checker{
		routes: map[string]*routers.Route{},
		schema: sync.OnceValues(func() (*ast.Schema, error) { return loadSchema(schemaPath) }),
	}
	for template, item := range description.Paths.Map() {
		for method, op := range item.Operations() {
			if repair := repairs[op.OperationID]; repair != nil {
				repair(op)
			}
			c.routes[op.OperationID] = &routers.Route{
				Spec: description, Path: template, PathItem: item, Method: method, Operation: op,
			}
		}
	}
	return c, nil
}

// Lacks lists the simulator's operations that the site does not have, for githubsim.Options.Without.
func (c *Checker) Lacks() []string {
	return slices.DeleteFunc(githubsim.Operations(), func(id string) bool { return c.routes[id] != nil })
}

// Endpoint gives an operation's method and path, as GitHub's documentation writes them.
func (c *Checker) Endpoint(operation string) string {
	return c.routes[operation].Method + " " + c.routes[operation].Path
}

// Observe returns a githubsim.Options.Observe that fails t for each exchange
// that does not conform. Close the simulator before the test ends.
func (c *Checker) Observe(t testing.TB) func(githubsim.Exchange) {
	return func(e githubsim.Exchange) {
		if err := c.Check(e); err != nil {
			t.Error(err)
		}
	}
}

// Check says how an exchange departs from the description. A reply that a fault
// injected is not held to it.
func (c *Checker) Check(e githubsim.Exchange) error {
	if strings.HasPrefix(e.Operation, githubsim.GraphQLPrefix) {
		return c.checkGraphQL(e)
	}
	route := c.routes[e.Operation]
	if e.Status == http.StatusNotFound && slices.Contains(c.Lacks(), e.Operation) {
		return nil
	}
	if route == nil || route.Method != e.Method {
		return fmt.Errorf("%s %s: not a route that is both simulated and described", e.Method, e.Path)
	}
	input := validationInput(route, e)
	var problems []error
	err := errors.Join(openapi3filter.ValidateRequest(context.Background(), input), checkNames(route.Operation, e))
	if err != nil {
		problems = append(problems, fmt.Errorf("request %s %s: %w", e.Method, e.Path, err))
	}
	if err := checkReply(input, e); err != nil {
		problems = append(problems, fmt.Errorf("reply to %s %s: %w", e.Method, e.Path, err))
	}
	return errors.Join(problems...)
}

func validationInput(route *routers.Route, e githubsim.Exchange) *openapi3filter.RequestValidationInput {
	options := &openapi3filter.Options{SkipSettingDefaults: true, RejectWhenRequestBodyNotSpecified: true}
	options.WithCustomSchemaErrorFunc(brief)
	// Its text allows this for the root, and its schema does not.
	if e.Operation == "repos/get-content" && e.PathParams["path"] == "" {
		e.PathParams = maps.Clone(e.PathParams)
		e.PathParams["path"] = "."
	}
	return &openapi3filter.RequestValidationInput{
		Route:      route,
		PathParams: e.PathParams,
		Options:    options,
		Request: &http.Request{
			Method:        e.Method,
			URL:           &url.URL{Path: e.Path, RawQuery: e.Query.Encode()},
			Header:        e.RequestHeader,
			Body:          io.NopCloser(bytes.NewReader(e.RequestBody)),
			ContentLength: int64(len(e.RequestBody)),
		},
	}
}

// checkReply lets an undocumented error pass, since GitHub lists few of its own.
// Nor does it list everywhere the replies to a former name or a conditional request.
func checkReply(request *openapi3filter.RequestValidationInput, e githubsim.Exchange) error {
	if e.Injected {
		return nil
	}
	options := *request.Options
	options.IncludeResponseStatus = e.Status < http.StatusBadRequest &&
		!slices.Contains([]int{http.StatusMovedPermanently, http.StatusNotModified, http.StatusTemporaryRedirect}, e.Status)
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: e.Status, Header: e.ReplyHeader, Options: &options,
	}
	return openapi3filter.ValidateResponse(context.Background(), input.SetBodyBytes(e.ReplyBody))
}

// brief leaves out the schema and the value, which run to hundreds of lines.
func brief(err *openapi3.SchemaError) string {
	return fmt.Sprintf("at %v: %s", err.JSONPointer(), err.Reason)
}
