package githubsim

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const apiPrefix = "/api/v3"

// Request is one entry in the log of API requests.
type Request struct {
	Method    string
	Path      string // below APIURL, unescaped; or /api/graphql
	Operation string // the OpenAPI operation ID, or graphql/NAME; empty for an unknown route
	Status    int    // zero if the connection was dropped
	Wrote     bool   // a repository accepted a write, whatever a Fault then answered

	Installation int64     // whose token it had; zero for any other credentials
	Time         time.Time // when it arrived
}

// Unknown reports whether the simulator has no such route.
func (r Request) Unknown() bool { return r.Operation == "" }

// Exchange is an API request and its reply, in full.
type Exchange struct {
	Request
	PathParams    map[string]string
	Query         url.Values
	RequestHeader http.Header
	RequestBody   []byte
	ReplyHeader   http.Header
	ReplyBody     []byte
	Injected      bool // the reply came from a Fault, chaos or a WriteHook
}

// Requests returns every API request so far, oldest first. [Repo.Pushes] lists
// what arrived over git.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// serve builds the whole reply before sending any of it, so that a Fault can
// replace it, and so that a client never sees a reply ahead of its effects.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.serving.begin()
	defer s.serving.end()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var rep *reply
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, apiPrefix+"/"):
		route, params := findRoute(r.Method, s.routedPath(r.URL))
		if slices.Contains(s.without, route.operation) {
			route.admit = unknownRoute.admit
		}
		rep = s.exchange(&call{server: s, request: r, params: params, body: body}, route)
	case path == graphQLPath && r.Method == http.MethodPost:
		rep = s.exchange(&call{server: s, request: r, body: body}, findGraphQLRoute(body))
	default:
		rep, _ = s.throughHook(s.arrive(r, body, ""), func() *reply { return s.serveSite(r, body) })
	}
	rep.send(w, r)
}

func (s *Server) serveSite(r *http.Request, body []byte) *reply {
	switch {
	case strings.HasPrefix(r.URL.Path, attachmentPrefix), strings.HasPrefix(r.URL.Path, filePrefix):
		return s.serveAttachment(r)
	case strings.HasPrefix(r.URL.Path, storagePrefix):
		return s.serveDownload(r)
	}
	if rep := s.servePage(r, body); rep != nil {
		return rep
	}
	return s.serveGit(r, body)
}

// exchange answers an API request and records it.
func (s *Server) exchange(c *call, route route) *reply {
	r := c.request
	a := s.arrive(r, c.body, route.operation)
	request := Request{
		Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, apiPrefix), Operation: route.operation,
		Installation: a.installationID(), Time: a.time,
	}
	rep, injected := s.throughHook(a, func() *reply {
		rep := conditional(r, c.dispatch(route))
		request.Wrote = c.repo != nil && r.Method != http.MethodGet &&
			rep.status < http.StatusMultipleChoices && !c.changedNothing
		return rep
	})
	request.Status = rep.status

	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if s.observe != nil {
		s.observe(Exchange{
			Request: request, PathParams: c.params, Query: r.URL.Query(), Injected: injected,
			RequestHeader: r.Header.Clone(), RequestBody: c.body,
			ReplyHeader: rep.header.Clone(), ReplyBody: rep.body,
		})
	}
	return rep
}
