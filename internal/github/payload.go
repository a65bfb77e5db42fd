package github

import (
	"colony.example/colony/internal/run/pr"
)

type account struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// IsBot reports whether the account is an App's.
func (a account) IsBot() bool { return a.Type == "Bot" || pr.IsBot(a.Login) }

// payload has the fields that Colony reads, of all events together. It is
// decoded by hand because the SDK's types fail on some organisations' repositories.
type payload struct {
	Action       string  `json:"action"`
	Sender       account `json:"sender"`
	Installation struct {
		ID int64 `json:"id"`
	} `json:"installation"`
	Repository repository `json:"repository"`

	Issue        Issue   `json:"issue"`
	BlockedIssue Issue   `json:"blocked_issue"`
	PullRequest  *Issue  `json:"pull_request"`
	Label        Label   `json:"label"`
	Comment      Comment `json:"comment"`
	Review       Review  `json:"review"`

	CheckRun struct {
		Name       string `json:"name"`
		HeadSHA    string `json:"head_sha"`
		ExternalID string `json:"external_id"`
	} `json:"check_run"`
	RequestedAction struct {
		Identifier string `json:"identifier"`
	} `json:"requested_action"`
	WorkflowRun struct {
		HeadSHA string `json:"head_sha"`
	} `json:"workflow_run"`
	SHA   string `json:"sha"`
	State string `json:"state"`

	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`

	After   string `json:"after"`
	Deleted bool   `json:"deleted"`
	Ref     string `json:"ref"`
	Commits []struct {
		Message string `json:"message"`
	} `json:"commits"`
}
