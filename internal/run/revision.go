package run

import "strings"

// Thread is a conversation on a line of a pull request.
type Thread struct {
	ID       int64     `json:"id"` // of its first comment
	Path     string    `json:"path"`
	Line     int       `json:"line"`
	Resolved bool      `json:"resolved"`
	Resolver string    `json:"resolver"` // empty if GitHub does not say
	Comments []Comment `json:"comments"`
}

// Reply is what a revision did about a thread.
type Reply struct {
	Thread     int64  `json:"thread"`
	Changed    bool   `json:"changed"`
	Unanswered bool   `json:"unanswered"` // the agent passed it over, and Text is its summary
	Text       string `json:"text"`
}

// MaxThreads is how many threads one revision takes.
const MaxThreads = 50

// Unfulfilled is what a stopped revision was asked for, with what people have answered since,
// for the run that takes its place.
func (r Run) Unfulfilled() string {
	parts := []string{r.Request.Instruction}
	for _, exchange := range r.Work.Answers {
		parts = append(parts, exchange.Answer)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}
