package github

import "time"

type account struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// conversation is what issues and pull requests have in common.
type conversation struct {
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	User        account   `json:"user"`
	State       string    `json:"state"`
	Comments    int       `json:"comments"`
	UpdatedAt   time.Time `json:"updated_at"`
	PullRequest *struct{} `json:"pull_request"`
}

// payload has the fields that Colony reads, of all events together. It is
// decoded by hand because the SDK's types fail on some organisations' repositories.
type payload struct {
	Action       string  `json:"action"`
	Sender       account `json:"sender"`
	Installation struct {
		ID int64 `json:"id"`
	} `json:"installation"`
	Repository struct {
		ID    int64   `json:"id"`
		Name  string  `json:"name"`
		Owner account `json:"owner"`
	} `json:"repository"`

	Issue        conversation  `json:"issue"`
	BlockedIssue conversation  `json:"blocked_issue"`
	PullRequest  *conversation `json:"pull_request"`
	Label        struct {
		Name string `json:"name"`
	} `json:"label"`
	Comment struct {
		ID        int64     `json:"id"`
		Body      string    `json:"body"`
		CreatedAt time.Time `json:"created_at"`
	} `json:"comment"`
	Review struct {
		ID          int64     `json:"id"`
		Body        string    `json:"body"`
		State       string    `json:"state"`
		SubmittedAt time.Time `json:"submitted_at"`
	} `json:"review"`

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
