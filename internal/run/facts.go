package run

import (
	"fmt"
	"slices"
	"strings"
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
}

// Conflicts reports whether GitHub has found that it cannot be merged.
func (f PullFacts) Conflicts() bool { return f.Mergeable != nil && !*f.Mergeable }

// Rules is what a branch demands of what is merged into it.
type Rules struct {
	Checks         []string
	Approvals      int
	ResolveThreads bool
	Signatures     bool
	MergeQueue     bool
	Methods        []string // nil when the rules allow any
}

// Standing is all that bears on merging a pull request.
type Standing struct {
	PullFacts
	CI           CI
	HasWorkflows bool // this and BaseCI are read only where CI may be missing
	BaseCI       CI
	Rules        Rules
	Approvers    []string // with write access, like Objectors
	Objectors    []string
	OpenThreads  int
}

// Readiness says why a pull request cannot be merged yet, if it cannot.
type Readiness struct {
	Refusals  []string // for a person to put right
	Waits     []string // time may put these right
	NeedsSync bool
}

// CheckName is the name of Colony's own check run.
const CheckName = "Colony"

// AwaitsCI reports whether the repository has CI for its code, and none has started on the head.
func (s Standing) AwaitsCI(policy CIPolicy) bool {
	return len(s.CI.AboutCode(policy)) == 0 && (s.HasWorkflows || len(s.BaseCI.AboutCode(policy)) > 0)
}

// unreported lists the checks that the rules require, and that have not started.
func (s Standing) unreported() []string {
	return only(s.Rules.Checks, func(name string) bool { return name != CheckName && !s.CI.Has(name) })
}

// Readiness holds the pull request to CI, its reviews and the branch's rules.
func (s Standing) Readiness(policy CIPolicy) (r Readiness) {
	refuse := func(when bool, format string, args ...any) {
		if when {
			r.Refusals = append(r.Refusals, fmt.Sprintf(format, args...))
		}
	}
	wait := func(when bool, format string, args ...any) {
		if when {
			r.Waits = append(r.Waits, fmt.Sprintf(format, args...))
		}
	}
	failed, pending, unapproved := s.CI.In(CheckFailed), s.CI.In(CheckPending), s.CI.In(CheckUnapproved)
	missing := s.unreported()
	r.NeedsSync = s.Conflicts() || s.Behind

	refuse(s.Draft, "It is a draft.")
	refuse(len(s.Objectors) > 0, "Changes are requested by %s.", strings.Join(s.Objectors, ", "))
	refuse(len(s.Approvers) < s.Rules.Approvals, "The branch's rules require %s, and it has %d.", Count(s.Rules.Approvals, "approval"), len(s.Approvers))
	refuse(s.Rules.ResolveThreads && s.OpenThreads > 0, "The branch's rules require every thread to be resolved, and it has %d open.", s.OpenThreads)
	refuse(len(failed) > 0, "CI is red: %s.", failed.Names())
	refuse(len(unapproved) > 0, "CI waits for a maintainer's approval: %s.", unapproved.Names())
	refuse(r.NeedsSync && s.Fork, "It must be brought up to date with %s, and Colony cannot push to a fork.", s.Base)

	wait(r.NeedsSync, "The branch must be synced with %s first.", s.Base)
	wait(s.Mergeable == nil, "GitHub is still working out whether it can be merged.")
	wait(len(pending) > 0, "CI is still running: %s.", pending.Names())
	wait(len(missing) > 0, "The branch's rules require checks that have not reported: %s.", strings.Join(missing, ", "))
	wait(len(missing) == 0 && s.AwaitsCI(policy), "CI has not started.")
	return r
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
