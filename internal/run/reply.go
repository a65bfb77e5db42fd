package run

import "strings"

// Reply is what the builder said to a thread, or to the remarks in one place.
type Reply struct {
	Thread int64  `json:"thread"`
	Remark string `json:"remark,omitempty"` // the key of the last of them
	Number int    `json:"number,omitempty"` // where that was said
	To     string `json:"to,omitempty"`

	Changed    bool   `json:"changed"`
	Unanswered bool   `json:"unanswered"`            // the agent passed a thread over, and Text is its summary
	OnlyAnswer bool   `json:"only_answer,omitempty"` // it could not have changed anything
	AtOnce     bool   `json:"at_once,omitempty"`     // its call changed nothing, so it need not wait for a push
	Text       string `json:"text"`
}

// Silent reports whether the builder found nothing to say or do.
func (r Reply) Silent() bool { return !r.Changed && strings.TrimSpace(r.Text) == "" }

// RepliesDue lists the indexes of the replies that a move has made it time to send.
func (r Run) RepliesDue(before Run) (due []int) {
	for i := range r.Work.Replies {
		if r.replyIsDue(i) && !before.replyIsDue(i) {
			due = append(due, i)
		}
	}
	return due
}

func (r Run) replyIsDue(i int) bool {
	over := r.Work.Delivered || (r.State == Done && r.Cause != Offered) // the patch is its own reply
	return i < len(r.Work.Replies) && (r.Work.Replies[i].AtOnce || over)
}

// Unfulfilled is what a stopped revision was asked for, with what people have said since,
// for the run that takes its place.
func (r Run) Unfulfilled() string {
	parts := []string{r.Request.Instruction}
	for _, exchange := range r.Work.Answers {
		parts = append(parts, exchange.Answer)
	}
	for _, m := range r.Work.Remarks {
		if !m.Answers && m.Thread == 0 && (!m.Question || !m.Done) {
			parts = append(parts, m.Text)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}
