package workspace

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
