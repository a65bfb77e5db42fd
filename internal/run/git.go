package run

// Commit is a git commit that Colony wrote or fetched.
type Commit struct {
	SHA  string `json:"sha"`
	Tree string `json:"tree"`
}

// Author is the identity on Colony's commits.
type Author struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Remote is a git repository, with a token that was minted for one use.
type Remote struct {
	URL   string
	Token string
}

// Submodule is one of the default branch's.
type Submodule struct {
	Path    string `json:"path"`
	URL     string `json:"url"`     // as it is written
	Problem string `json:"problem"` // why it is left empty, if it is
}

// Access is what a Remote's token may do.
type Access string

// The kinds of access.
const (
	Fetch         Access = "fetch"
	Push          Access = "push"
	PushWorkflows Access = "push-workflows" // only where the operator has given the App that permission
)

// Reach is which private repositories a run may read.
type Reach struct {
	Granted []string // by the operator, as owner/name
	Fork    bool     // it runs a stranger's code, and so may read none
}
