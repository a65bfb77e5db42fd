package doctor

import (
	"net/http"
	"sync"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Record is what a live check saw, for a bug report.
type Record struct {
	checkup.Report
	Requests []RecordedRequest `json:"github_requests"`
	Calls    []RecordedCall    `json:"agent_calls"`

	mu sync.Mutex // for Requests
}

// A RecordedRequest has no body, query or credentials.
type RecordedRequest struct {
	Method string        `json:"method"`
	Path   string        `json:"path"`
	Status int           `json:"status"` // 0 if there was no answer
	ID     string        `json:"request_id"`
	Took   time.Duration `json:"nanoseconds"`
}

// A RecordedCall is one agent's trial.
type RecordedCall struct {
	Agent      run.Agent      `json:"agent"`
	Ledger     []money.Charge `json:"ledger"`
	Reported   money.Charge   `json:"reported"`
	Transcript string         `json:"transcript"`
}

type recorder struct {
	next http.RoundTripper
	into *Record
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	response, err := r.next.RoundTrip(request)
	seen := RecordedRequest{Method: request.Method, Path: request.URL.Path, Took: time.Since(began)}
	if err == nil {
		seen.Status, seen.ID = response.StatusCode, response.Header.Get("X-Github-Request-Id")
	}
	r.into.mu.Lock()
	defer r.into.mu.Unlock()
	r.into.Requests = append(r.into.Requests, seen)
	return response, err
}
