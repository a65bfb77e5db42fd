package record

import (
	"time"

	"colony.example/colony/internal/run"
)

// Conversation is the builder's on one change. It is a saving, and never the truth: any call can do without it.
type Conversation struct {
	Context
	Content []byte // the program's own record
	Tokens  int64  // in its longest request
	Saved   time.Time
}

// Context is what Colony knows of a conversation without reading it.
type Context struct {
	ID      string    `json:"id"`
	Agent   run.Agent `json:"agent"`
	Shared  string    `json:"shared"`  // the digest of the text that it began with, which cannot be replaced
	Had     []string  `json:"had"`     // those of the other texts that need not be repeated
	Tree    string    `json:"tree"`    // that the builder last saw
	Granted bool      `json:"granted"` // it may hold what the operator's credentials fetched
}

// Each request pays for the whole conversation: a tenth of the price while the provider has it cached, and
// more than the price once it has not. Past these sizes, reading the code again is cheaper.
const (
	cacheLife                    = 5 * time.Minute
	mostWhenCached, mostWhenCold = 200_000, 60_000 // tokens
)

// Resumable reports whether a call with this context may go on with the conversation, and would pay less for it.
func (c *Conversation) Resumable(next Context, now time.Time) bool {
	if c == nil || c.Agent.Runner != next.Agent.Runner || c.Shared != next.Shared || (c.Granted && !next.Granted) {
		return false
	}
	cached := now.Sub(c.Saved) < cacheLife && c.Agent.Model == next.Agent.Model && c.Agent.Effort == next.Agent.Effort
	return c.Tokens <= mostWhenCold || (cached && c.Tokens <= mostWhenCached)
}
