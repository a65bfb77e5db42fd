package githubsim

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Fault makes matching requests go wrong, those of git included.
type Fault struct {
	Method string // empty for any
	Path   string // a regular expression to find in the URL's path, such as "/pulls$" or "git-upload-pack"
	Times  int    // zero for every request until the fault is removed

	// Installation, unless zero, spares the requests that lack one of its tokens.
	Installation int64

	// Status, Header and Message make the reply. With neither Status nor Stall,
	// the connection is dropped.
	Status  int
	Header  http.Header
	Message string

	// AfterApplying lets the request take effect first, as when a reply is lost.
	AfterApplying bool
	// Stall holds the request until its client gives up or the fault is
	// removed. It then gets Status, or else its usual reply.
	Stall bool
	// OnHit is called for each request that the fault takes, before any stall.
	OnHit func()

	docs string
}

// RateLimit is the fault of a quota that is used up until reset.
func RateLimit(reset time.Time) Fault {
	return Fault{
		Path:    "^" + apiPrefix + "/repos/",
		Status:  http.StatusForbidden,
		Message: "API rate limit exceeded for installation.",
		Header: http.Header{
			"X-Ratelimit-Limit":     {"5000"},
			"X-Ratelimit-Used":      {"5000"},
			"X-Ratelimit-Remaining": {"0"},
			"X-Ratelimit-Resource":  {"core"},
			"X-Ratelimit-Reset":     {strconv.FormatInt(reset.Unix(), 10)},
		},
	}
}

// SecondaryRateLimit is the fault of too many requests in a short time.
func SecondaryRateLimit(retryAfter time.Duration) Fault {
	return Fault{
		Path:    "^" + apiPrefix + "/repos/",
		Status:  http.StatusForbidden,
		Message: "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
		Header:  http.Header{"Retry-After": {strconv.Itoa(int(retryAfter.Seconds()))}},
		docs:    docsURL + "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
	}
}

type armedFault struct {
	Fault
	path    *regexp.Regexp
	hits    int
	removed chan struct{}
}

// Inject arms a fault until remove is called. Of several that match a request,
// the oldest takes it. Inject panics if f.Path is not a regular expression.
func (s *Server) Inject(f Fault) (remove func()) {
	armed := &armedFault{Fault: f, path: regexp.MustCompile(f.Path), removed: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, armed)
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults = slices.DeleteFunc(s.faults, func(f *armedFault) bool { return f == armed })
		close(armed.removed)
	})
}

func (f *armedFault) matches(a arrival) bool {
	return (f.Method == "" || f.Method == a.request.Method) && f.path.MatchString(a.request.URL.Path) &&
		(f.Installation == 0 || f.Installation == a.installationID()) && (f.Times == 0 || f.hits < f.Times)
}

// takeFault asks the injected faults, then chaos.
func (s *Server) takeFault(a arrival) *armedFault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.faults {
		if f.matches(a) {
			f.hits++
			return f
		}
	}
	if f := s.requestMishap(a); f != nil {
		return &armedFault{Fault: *f}
	}
	return nil
}

// throughFaults returns the reply of apply, unless a fault has another.
func (s *Server) throughFaults(a arrival, apply func() *reply) (rep *reply, injected bool) {
	f := s.takeFault(a)
	if f == nil {
		return apply(), false
	}
	apply = sync.OnceValue(apply)
	if f.AfterApplying {
		apply()
	}
	if f.OnHit != nil {
		f.OnHit()
	}
	dropped := &reply{}
	if f.Stall {
		select {
		case <-f.removed:
		case <-a.request.Context().Done():
			return dropped, true
		case <-s.closing:
			return dropped, true
		}
	}
	switch {
	case f.Status != 0:
		message := cmp.Or(f.Message, http.StatusText(f.Status))
		return errorReply(&refusal{Status: f.Status, Message: message, Docs: cmp.Or(f.docs, docsURL), header: f.Header}), true
	case f.Stall:
		return apply(), false
	default:
		return dropped, true
	}
}
