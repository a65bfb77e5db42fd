package vcs

// SubjectStyle is the form of a commit's first line, and of a pull request's title.
type SubjectStyle string

// The styles.
const (
	ConventionalStyle SubjectStyle = "conventional" // fix(parser): accept tabs
	AreaStyle         SubjectStyle = "area"         // net/http: accept tabs
	PlainStyle        SubjectStyle = "plain"        // Accept tabs
)

// LetterCase is how a subject starts, after any prefix.
type LetterCase string

// The cases.
const (
	LowerCase    LetterCase = "lower"
	SentenceCase LetterCase = "sentence"
)

// Convention is how a repository writes its commits. A zero field asks for nothing.
type Convention struct {
	Style     SubjectStyle `json:"style,omitempty"`
	Types     []string     `json:"types,omitempty"`      // of conventional commits, the commonest first
	OnlyTypes bool         `json:"only_types,omitempty"` // a linter refuses any other
	Areas     []string     `json:"areas,omitempty"`      // the prefixes in use, the commonest first
	Case      LetterCase   `json:"case,omitempty"`
	MaxLength int          `json:"max_length,omitempty"` // in characters
	Examples  []string     `json:"examples,omitempty"`
	Guidance  string       `json:"guidance,omitempty"` // what CONTRIBUTING says about commits
	Signoff   bool         `json:"signoff,omitempty"`  // a DCO sign-off is asked for
}
