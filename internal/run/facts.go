package run

import (
	"slices"
	"time"
)

// PullFacts is a pull request as GitHub has it now.
type PullFacts struct {
	Number      int
	NodeID      string
	Title, Body string
	Open, Draft bool
	Merged      bool
	MergeCommit string
	Closed      time.Time // zero while it is open
	Own         bool      // Colony opened it
	Fork        bool
	Branch      string
	Head        string
	HeadBy      time.Time // by GitHub's clock, the head was pushed no later than this
	Base        string    // branch
	Mergeable   *bool     // nil while GitHub works it out
	Behind      bool      // and the rules do not allow that
	Blocked     bool      // by some rule; GitHub does not say which
	Labels      []string
	Assignee    string
	Opened      time.Time
}

// Conflicts reports whether GitHub has found that it cannot be merged.
func (f PullFacts) Conflicts() bool { return f.Mergeable != nil && !*f.Mergeable }

// Rules is what a branch demands of what is merged into it.
type Rules struct {
	Checks         []string
	Approvals      int
	CodeOwners     bool // must approve
	LastPush       bool // must be approved by someone else
	Deployments    []string
	ResolveThreads bool
	Signatures     bool
	MergeQueue     bool
	Methods        []string // nil when the rules allow any
}

// MergeMethod picks the policy's method, or else the first that is allowed of squash, merge and rebase.
func MergeMethod(policy MergePolicy, byRepository []string, rules Rules) (string, bool) {
	candidates := []string{"squash", "merge", "rebase"}
	if policy.Method != "" {
		candidates = []string{policy.Method}
	}
	for _, method := range candidates {
		if slices.Contains(byRepository, method) && (rules.Methods == nil || slices.Contains(rules.Methods, method)) {
			return method, true
		}
	}
	return "", false
}

// Thread is a conversation on a line of a pull request.
type Thread struct {
	ID       int64     `json:"id"` // of its first comment
	Path     string    `json:"path"`
	Line     int       `json:"line"`
	Resolved bool      `json:"resolved"`
	Resolver string    `json:"resolver"` // empty if GitHub does not say
	Comments []Comment `json:"comments"`
}

// Reply is what a revision did about a thread.
type Reply struct {
	Thread     int64  `json:"thread"`
	Changed    bool   `json:"changed"`
	Unanswered bool   `json:"unanswered"` // the agent passed it over, and Text is its summary
	Text       string `json:"text"`
}
