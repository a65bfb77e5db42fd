package gateway

import (
	"net/http"
	"time"

	"github.com/sethvargo/go-retry"

	"colony.example/colony/internal/model/provider"
)

// longestWait is how long the gateway rides out an outage, and the longest Retry-After that it sits out. Past that, the
// call ends, and its run waits without a worker.
const longestWait = time.Minute

// forwardWithRetries repeats a request until the provider takes it. The agent programs give up within seconds, which
// would throw away a whole conversation. Each try has its own entry in the ledger, and meets the caps.
func (s *Session) forwardWithRetries(w http.ResponseWriter, r *http.Request, e *endpoint, req *provider.Request) {
	pauses := retry.WithJitterPercent(25, retry.NewExponential(s.gateway.config.FirstPause))
	pauses = retry.WithMaxDuration(longestWait, retry.WithMaxRetries(6, pauses))
	for {
		x := &exchange{endpoint: e, session: s, ctx: r.Context(), request: req}
		outage := x.forward(w, r)
		if outage == nil {
			return
		}
		pause, enough := pauses.Next()
		if enough || outage.RetryAfter > longestWait {
			refuse(w, outage) // or the agent's own retries would each wait as long again
			return
		}
		select {
		case <-time.After(max(pause, outage.RetryAfter)):
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
}
