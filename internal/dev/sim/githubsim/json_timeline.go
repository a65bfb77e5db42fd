package githubsim

import (
	"fmt"
	"time"
)

type issueEventJSON struct {
	identity
	Event       string     `json:"event"`
	Actor       userJSON   `json:"actor"`
	CreatedAt   time.Time  `json:"created_at"`
	URL         string     `json:"url"`
	CommitID    null       `json:"commit_id"`
	CommitURL   null       `json:"commit_url"`
	ViaApp      null       `json:"performed_via_github_app"`
	Rename      renameJSON `json:"rename,omitzero"`
	StateReason string     `json:"state_reason,omitempty"`
	Label       struct {
		Name  string `json:"name"`
		Color string `json:"color"`
	} `json:"label,omitzero"`
}

type renameJSON struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (r *Repo) issueEventJSON(e issueEvent) issueEventJSON {
	event := issueEventJSON{
		identity:    identify("IE", e.id),
		Event:       e.kind,
		Actor:       r.server.userJSON(e.actor),
		CreatedAt:   e.created,
		URL:         fmt.Sprintf("%s/issues/events/%d", r.apiURL(), e.id),
		Rename:      e.rename,
		StateReason: e.reason,
	}
	event.Label.Name, event.Label.Color = e.label.Name, e.label.Color
	return event
}

type commentedJSON struct {
	commentJSON
	Event string   `json:"event"`
	Actor userJSON `json:"actor"`
}

// reviewedJSON has neither an actor nor a created_at, unlike the other entries.
type reviewedJSON struct {
	reviewEventJSON
	Event     string    `json:"event"`
	UpdatedAt time.Time `json:"updated_at"`
}
