package run

// PullRequest is where a run's work went.
type PullRequest struct {
	Number int    `json:"number"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	Draft  bool   `json:"draft"`
	Base   string `json:"base"`
}

// Delivery is a run's work, pushed and ready to be shown.
type Delivery struct {
	Change Change
	Run    Run
	Base   string // branch
	Branch string
	Head   Commit // as it is on GitHub
	Diff   Diff

	// For a new pull request.
	Title    string
	Template string
	Changed  []string
}

// Diff is the difference between a run's base and a head.
type Diff interface {
	// Shows reports whether a line of a file's new version is part of it.
	Shows(path string, line int) bool
}

// Carried is work that a person's push overtook: the difference between two commits.
type Carried struct {
	From Commit `json:"from"`
	To   Commit `json:"to"`
}

// Subject is what a build's evidence was about before it was overtaken.
func (c Carried) Subject() Subject { return Subject{Tree: c.To.Tree, MergeBase: c.From.SHA} }

// Offer is work that Colony could not push, as a patch that survives a comment.
type Offer struct {
	Patch   string `json:"patch"`   // empty when it is too large
	Encoded bool   `json:"encoded"` // with gzip and base64
}

// SignedCommit is a commit for GitHub to write and sign.
type SignedCommit struct {
	Message  string
	Parents  []string
	FromTree string
	Files    []SignedFile // laid over FromTree, they must give Tree
	Tree     string
}

// SignedFile is one path of a SignedCommit.
type SignedFile struct {
	Path    string
	Mode    string
	Content []byte
	Deleted bool
}
