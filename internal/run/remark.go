package run

import (
	"maps"
	"slices"
	"time"

	"colony.example/colony/internal/text/collect"
)

// Remark is something that a person who may instruct Colony has said in plain words.
type Remark struct {
	Key    string `json:"key"` // the same however it arrives
	Author string `json:"author"`
	Text   string `json:"text"`
	Number int    `json:"number,omitempty"` // of the issue or pull request; zero in Slack or a terminal
	Thread int64  `json:"thread,omitempty"`
	Seen   Seen   `json:"seen,omitzero"`

	At time.Time `json:"at,omitzero"`

	Addressed bool `json:"addressed,omitempty"` // to Colony by name, so it must be answered
	Question  bool `json:"question,omitempty"`  // and nothing else, so no file may change for it
	Review    bool `json:"review,omitempty"`    // that requests changes, so every open thread is meant
	Answers   bool `json:"answers,omitempty"`   // what the run had stopped for
	Passive   bool `json:"passive,omitempty"`   // an edit, or words beside a command, which end no stop
	Done      bool `json:"done,omitempty"`
	Changed   bool `json:"changed,omitempty"` // the builder changed the code for it
}

// Seen is how far a discussion had got when a person spoke in it.
type Seen struct {
	At       time.Time `json:"at"`
	Reporter string    `json:"reporter"`
	Comments int       `json:"comments"`
}

// Listens reports whether the run's builder will still deal with a remark.
func (r Run) Listens() bool {
	return (r.MayPush() || r.Flow == AskFlow) && !r.State.Ended() && !r.Work.Delivered
}

// AwaitsWords reports whether the run has stopped for something that a plain reply can give.
func (r Run) AwaitsWords() bool { return r.Cause.in(Question, Obstacle, PlanRejected, Unapproved) }

// Hear adds a remark to the task. A run that had stopped over its work goes on. A phase is never cut short for it.
func (r Run) Hear(m Remark) Move {
	if r.AwaitsWords() && !m.Question && !m.Passive {
		move, _ := r.Answer(m) // it is waiting for one
		return move
	}
	r.note(m)
	switch left := r.Work.Aside; {
	case m.Passive || !r.Listens():
	case r.AwaitsWords() || r.Cause.in(RedGates, Unmet, Unsafe, Circling, Held, NoGo, DeliveryOff):
		if m.Question {
			r.Work.Aside = &Aside{r.Phase, r.Cause, r.Reason}
		}
		return r.goOn("heard", m.Author)
	case left != nil && !m.Question: // so it will not go back to its stop
		if r.Work.Aside = nil; left.Cause.in(PlanRejected, Unapproved) {
			r.replan()
		}
	}
	return Move{Run: r, Event: "heard", Actor: m.Author}
}

// ReplyOn has the reply to a remark go to an issue or pull request, where the remark has been repeated.
func (r Run) ReplyOn(key string, number int) Run {
	r.Work.Remarks = slices.Clone(r.Work.Remarks)
	if i := slices.IndexFunc(r.Work.Remarks, func(m Remark) bool { return m.Key == key }); i >= 0 {
		r.Work.Remarks[i].Number = number
	}
	return r
}

// Aside is a stop that a run has left only to answer a question.
type Aside struct {
	Phase  Phase  `json:"phase"`
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason"`
}

// aside comes before every flow's own stages.
func aside(r Run) *step {
	left, questions := r.Work.Aside, collect.Filter(r.Work.Pending(), isQuestion)
	switch {
	case left == nil:
		return nil
	case len(questions) > 0:
		return enter(AnswerPhase, "Answering %s.", questions[0].Author)
	}
	return block(left.Phase, left.Cause, left.Reason)
}

func (r *Run) note(m Remark) {
	r.Work.Remarks = collect.Append(r.Work.Remarks, m)
	if m.Number == 0 { // later runs could not read it on GitHub
		r.Request.Comments = collect.Append(r.Request.Comments,
			Comment{Key: m.Key, Author: m.Author, Body: m.Text, Elsewhere: true})
	}
	if agents := r.Policy.Agents; agents != nil && agents[AnswerPhase].Runner == "" { // a stored policy may lack it
		r.Policy.Agents = maps.Clone(agents)
		r.Policy.Agents[AnswerPhase] = agents[FixPhase]
	}
}

// Converse begins a run for a remark, after a pause in which the rest of a burst can arrive.
func Converse(flow Flow, request Request, m Remark, notBefore time.Time) Move {
	request.Remarked = true
	move := Start(flow, request)
	move.Run.note(m)
	move.Run.NotBefore = notBefore
	return move
}

// Pending lists the remarks that the builder has yet to deal with.
func (w Work) Pending() []Remark {
	return collect.Filter(w.Remarks, func(m Remark) bool { return !m.Done })
}

// Behind reports whether people have spoken since the run last read the discussion.
func (w Work) Behind() bool { return w.RemarksRead < len(w.Remarks) }

// Unheard reports whether the work may not be delivered yet, because of a remark.
func (r Run) Unheard() bool { return r.Listens() && !r.Work.Writing && len(r.Work.Pending()) > 0 }

// Vouched is how much of what the reporter has said a maintainer has since answered after, and so stands behind.
func (w Work) Vouched() (seen Seen) {
	for _, m := range w.Remarks {
		if m.Answers && m.Thread == 0 && m.Number != 0 {
			seen = m.Seen
		}
	}
	return seen
}

// Steered reports whether a person has answered, or has had something changed, since the plan was written.
func (r Run) Steered() bool {
	later := r.Work.Remarks[min(r.Work.Spec.ByAgent.After, len(r.Work.Remarks)):]
	return (r.Flow == ReviseFlow && !r.Request.Remarked) ||
		slices.ContainsFunc(later, func(m Remark) bool { return m.Answers || (m.Changed && !m.Question) })
}

func isQuestion(m Remark) bool { return m.Question }
func isRequest(m Remark) bool  { return !m.Question }

// asked has questions answered at once. Requests wait for the builder's next task.
func asked(r Run) *step {
	if questions := collect.Filter(r.Work.Pending(), isQuestion); r.BetweenTasks() && len(questions) > 0 {
		return enter(AnswerPhase, "Answering %s.", questions[0].Author)
	}
	return nil
}

// heard lets nothing be judged or delivered with a remark unread.
func heard(r Run) *step {
	switch pending := r.Work.Pending(); {
	case !r.Unheard():
		return nil
	case r.Flow == AskFlow || !slices.ContainsFunc(pending, isRequest):
		return enter(AnswerPhase, "Answering %s.", pending[0].Author)
	default:
		return enter(FixPhase, workingOnRemark+"%s said.", pending[0].Author)
	}
}

const workingOnRemark = "Working on what "

func replied(r Run) *step { return finish(r.Phase, Replied, "Colony has dealt with what was said.") }

// InHand lists the pending remarks that the builder is to deal with in the run's phase.
func (r Run) InHand() []Remark {
	read := r.Work.Remarks[:r.Work.RemarksRead]
	return collect.Filter(read, func(m Remark) bool {
		switch r.Phase {
		case AnswerPhase:
			return !m.Done && (m.Question || r.Flow == AskFlow)
		case ImplementPhase:
			return !m.Done && !m.Question
		default:
			return !m.Done && r.Phase == FixPhase
		}
	})
}

// dealWith marks the remarks in hand as done. Of those outside threads, the last in each place gets the reply.
func (r *Run) dealWith(reply Reply, inThreads []Reply) {
	w, inHand := &r.Work, r.InHand()
	for _, threadReply := range inThreads {
		threadReply.AtOnce = reply.AtOnce
		w.Replies = collect.Append(w.Replies, threadReply)
	}
	w.answerThreads(inThreads)
	w.Remarks = slices.Clone(w.Remarks)
	for i, m := range w.Remarks {
		if slices.Contains(inHand, m) {
			w.Remarks[i].Done, w.Remarks[i].Changed = true, reply.Changed
		}
	}
	if r.Steered() && w.Spec.ByAgent.Exclusions {
		w.Spec.Exclusions, w.Spec.Excluded = nil, nil
	}
	owed := collect.Filter(inHand, func(m Remark) bool {
		return m.Thread == 0 && m.Text != "" && (r.Phase != ImplementPhase || m.Addressed || m.Number == 0)
	})
	for i, m := range owed {
		reply.To, reply.Number, reply.Remark = m.Author, m.Number, m.Key
		if !slices.ContainsFunc(owed[i+1:], func(later Remark) bool { return later.Number == m.Number }) {
			w.Replies = collect.Append(w.Replies, reply)
		} else if m.Number == 0 { // Slack waits for word of each
			w.Replies = collect.Append(w.Replies, Reply{Remark: m.Key, AtOnce: true})
		}
	}
}

// Answered is the outcome of answer.
type Answered struct {
	Text    string
	Replies []Reply // in threads
	Build   bool    // a maintainer has asked for the issue to be built
}

func (o Answered) record(r *Run) {
	r.Work.BuildAsked = r.Work.BuildAsked || (o.Build && r.MayStartBuild())
	r.dealWith(Reply{Text: o.Text, AtOnce: true, OnlyAnswer: true}, o.Replies)
}

// MayStartBuild reports whether what the run is answering could be a request to build its issue.
func (r Run) MayStartBuild() bool {
	return r.Flow == AskFlow && slices.ContainsFunc(r.InHand(), isRequest)
}

// Leftovers lists the remarks that came too late for a run that has just ended. A run that they started
// and that could do nothing has said why, and they would only start another like it.
func (r Run) Leftovers(before Run) []Remark {
	if r.State != Done || before.State == Done || r.Request.Local != nil || (r.Request.Remarked && !r.Work.Delivered) {
		return nil
	}
	return r.Work.Pending()
}

// Quiet reports whether the run is not worth a status comment or a label: it only talks, or nobody asked for it.
func (r Run) Quiet() bool {
	onlyTalks := r.Request.Remarked && !r.Work.Changed()
	untroubled := r.State != Waiting && r.State != Paused && !r.NeedsAttention()
	return (onlyTalks || r.Unasked()) && untroubled
}

// Unasked reports whether the run is a review that Colony started by itself.
func (r Run) Unasked() bool { return r.Flow == ReviewFlow && r.Request.Automatic }
