package workspace

// Remote is a git repository, with a token that was minted for one use.
type Remote struct {
	URL   string
	Token string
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
