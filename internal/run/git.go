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

// Submodule is one of the default branch's.
type Submodule struct {
	Path    string `json:"path"`
	URL     string `json:"url"`     // as it is written
	Problem string `json:"problem"` // why it is left empty, if it is
}
