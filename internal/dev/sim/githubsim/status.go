package githubsim

import "time"

// A status is the older kind of CI result.
type status struct {
	id          int64
	sha         string
	context     string
	state       string
	description string
	created     time.Time
}

type statusEvent struct {
	envelope
	statusJSON
	SHA  string `json:"sha"`
	Name string `json:"name"` // of the repository
}

// ReportStatus sets a commit status, as a CI service would. Its state is
// pending, success, failure or error.
func (r *Repo) ReportStatus(sha, context, state, description string) error {
	_, err := r.server.tryAsPerson(func() error {
		if !r.holds("commit", sha) {
			return noCommitFor(sha)
		}
		s := &status{
			id: r.server.nextID(), sha: sha, context: context, state: state, description: description, created: r.server.now(),
		}
		r.statuses = append(r.statuses, s)
		r.server.emit("status", statusEvent{r.envelope(serviceApp.bot(), ""), r.statusJSON(s), sha, r.FullName()})
		return nil
	})
	return err
}

func (r *Repo) latestStatuses(sha string) []*status {
	statuses := filter(r.statuses, func(s *status) bool { return s.sha == sha })
	return latest(statuses, func(a, b *status) bool { return a.context == b.context })
}

// combinedState is pending also when there is nothing to wait for.
func combinedState(statuses []*status) string {
	state := success
	if len(statuses) == 0 {
		state = pending
	}
	for _, s := range statuses {
		switch s.state {
		case success:
		case pending:
			state = pending
		default:
			return failure
		}
	}
	return state
}
