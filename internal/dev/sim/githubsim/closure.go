package githubsim

// The values of an issue's state_reason.
const (
	reasonCompleted  = "completed"
	reasonNotPlanned = "not_planned"
	reasonDuplicate  = "duplicate"
	reasonReopened   = "reopened"
)

// A closure is how an issue was last closed. It outlasts a reopening, as its
// event in GitHub's timeline does.
type closure struct {
	actor   string
	reason  string
	byMerge bool
}

// Reject closes the issue as not planned.
func (i *Issue) Reject(login string) Delivery {
	return i.repo.server.asPerson(func() { i.close(closure{actor: login, reason: reasonNotPlanned}) })
}

func (i *Issue) close(how closure) {
	if i.closed != nil {
		return
	}
	i.closed, i.closure = new(i.repo.server.now()), &how
	if i.pull != nil {
		i.pull.trial = nil
		i.pull.leaveQueue(how.actor)
	}
	i.announce(how.actor, "closed", detail{})
}

func (i *Issue) reopen(sender string) {
	if i.closed != nil && (i.pull == nil || i.pull.merge == nil) {
		i.closed = nil
		i.announce(sender, "reopened", detail{})
	}
}

func (i *Issue) stateReason() string {
	switch {
	case i.pull != nil || i.closure == nil:
		return ""
	case i.closed == nil:
		return reasonReopened
	default:
		return i.closure.reason
	}
}
