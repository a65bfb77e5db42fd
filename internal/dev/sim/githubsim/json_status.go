package githubsim

import "time"

type combinedStatusJSON struct {
	State      string       `json:"state"`
	TotalCount int          `json:"total_count"`
	Statuses   []statusJSON `json:"statuses"`
	SHA        string       `json:"sha"`
	Repository repoJSON     `json:"repository"`
	CommitURL  string       `json:"commit_url"`
	URL        string       `json:"url"`
}

type statusJSON struct {
	identity
	Context     string    `json:"context"`
	State       string    `json:"state"`
	Description *string   `json:"description"`
	URL         string    `json:"url"`
	TargetURL   null      `json:"target_url"`
	AvatarURL   null      `json:"avatar_url"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
}

func (r *Repo) statusJSON(s *status) statusJSON {
	return statusJSON{
		identity: identify("SC", s.id), Context: s.context, State: s.state, Description: orNull(s.description),
		URL: r.apiURL() + "/statuses/" + s.sha, CreatedAt: s.created, UpdatedAt: s.created,
	}
}
