package githubsim

import (
	"slices"
	"strconv"
	"time"
)

// ContentLimit allows each installation so many writes to the API in any Window.
// GitHub's is 80 a minute. The zero value is no limit.
type ContentLimit struct {
	Writes int
	Window time.Duration
}

// A pace is how fast an installation has been going.
type pace struct {
	writes    []time.Time // within the window
	waitUntil time.Time
}

// TooSoon counts the API requests that arrived while their installation had been
// told to wait, by the content limit, a Fault or chaos. One that was already on
// its way counts too.
func (s *Server) TooSoon() int {
	return len(filter(s.Requests(), func(r Request) bool { return r.TooSoon }))
}

// overLimit counts a write, or returns the fault that refuses it.
func (s *Server) overLimit(a arrival) *Fault {
	limit := s.contentLimit
	if limit.Writes == 0 || !a.api || a.write == "" {
		return nil
	}
	p := &a.token.installation.pace
	p.writes = slices.DeleteFunc(p.writes, func(at time.Time) bool { return a.time.Sub(at) >= limit.Window })
	if len(p.writes) < limit.Writes {
		p.writes = append(p.writes, a.time)
		return nil
	}
	wait := p.writes[0].Add(limit.Window).Sub(a.time)
	return new(SecondaryRateLimit((wait + time.Second - 1).Truncate(time.Second)))
}

func (s *Server) isTooSoon(a arrival) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return a.token != nil && a.time.Before(a.token.installation.pace.waitUntil)
}

// note remembers how long a reply tells its client to wait.
func (p *pace) note(rep *reply) {
	var until time.Time
	if seconds, err := strconv.Atoi(rep.header.Get("Retry-After")); err == nil {
		until = time.Now().Add(time.Duration(seconds) * time.Second)
	} else if rep.header.Get("X-Ratelimit-Remaining") == "0" {
		reset, _ := strconv.ParseInt(rep.header.Get("X-Ratelimit-Reset"), 10, 64) // Without one there is no wait.
		until = time.Unix(reset, 0)
	}
	if until.After(p.waitUntil) {
		p.waitUntil = until
	}
}
