package pr

import (
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/run"
)

// Facts is a pull request as GitHub has it now.
type Facts struct {
	Number      int
	NodeID      string
	Title, Body string
	Author      string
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
func (f Facts) Conflicts() bool { return f.Mergeable != nil && !*f.Mergeable }

// Lapsed says why a request to merge no longer fits its pull request, if it does not.
func (f Facts) Lapsed(r run.Request) string {
	switch {
	case r.Head != f.Head:
		return fmt.Sprintf("The head is no longer %.7s.", r.Head)
	case r.Base != "" && r.Base != f.Base:
		return fmt.Sprintf("The base branch is no longer `%s`.", r.Base)
	}
	return ""
}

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
func MergeMethod(policy run.MergePolicy, byRepository []string, rules Rules) (string, bool) {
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
