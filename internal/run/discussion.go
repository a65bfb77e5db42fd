package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/text/collect"
)

// Discussion is what a run has read around its task, besides the request's own comments.
type Discussion struct {
	RemarksRead  int           `json:"remarks_read,omitempty"` // how many there were by then
	OnPull       []Comment     `json:"pull_comments,omitempty"`
	Threads      []Thread      `json:"threads"`                 // that the run is to answer
	OtherThreads []Thread      `json:"other_threads,omitempty"` // as background
	Answered     map[int64]int `json:"answered,omitempty"`      // by thread: how many of people's comments
	Linked       []Linked      `json:"linked,omitempty"`
	Attachments  []Attachment  `json:"images"`
}

// Reading is all that may be read of a change's discussion, as it now stands.
type Reading struct {
	Comments []Comment // on the issue or pull request that the request is from
	OnPull   []Comment // the rest on the pull request, and its reviews
	Threads  []Thread
	Linked   []Linked
	Withheld []Withheld
}

// Comment is one that agents may read.
type Comment struct {
	Key       string    `json:"key,omitempty"` // as a remark has it
	Author    string    `json:"author"`
	Body      string    `json:"body"`
	At        time.Time `json:"at,omitzero"`
	Outsider  bool      `json:"outsider,omitempty"`  // its author has no write access, and a maintainer has adopted it
	Elsewhere bool      `json:"elsewhere,omitempty"` // than on GitHub
}

// Withheld is a comment, a review or a linked issue that agents are not shown.
type Withheld struct {
	ID     int64  `json:"id"`               // zero for an issue's own text
	Kind   string `json:"kind,omitempty"`   // as GitHub's anchors have it; empty for a comment on an issue
	Number int    `json:"number,omitempty"` // where it is
	Thread int64  `json:"thread,omitempty"`
	Author string `json:"author"`
	Why    string `json:"why"`
}

// Linked is an issue or a pull request that the discussion names.
type Linked struct {
	Number   int       `json:"number"`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	Comments []Comment `json:"comments"`
}

// Attachment is a picture or a text file in the discussion.
type Attachment struct {
	Address string `json:"address"`
	File    string `json:"file"`   // its name among the run's artifacts
	Unseen  string `json:"unseen"` // why there is no file
}

// Thread is a conversation on some lines of a pull request.
type Thread struct {
	ID        int64     `json:"id"` // of its first comment
	Path      string    `json:"path"`
	StartLine int       `json:"start_line,omitempty"`
	Line      int       `json:"line"`
	Outdated  bool      `json:"outdated,omitempty"` // the lines have changed, and are numbered as they were
	Hunk      string    `json:"hunk,omitempty"`     // of the diff, ending at Line
	Resolved  bool      `json:"resolved"`
	Resolver  string    `json:"resolver"` // empty if GitHub does not say
	Comments  []Comment `json:"comments"`

	Finding   string `json:"finding,omitempty"`    // its ID, if the thread is about one of Colony's
	VotedDown bool   `json:"voted_down,omitempty"` // by a maintainer, or hidden
}

// Place names the thread's file and lines.
func (t Thread) Place() string {
	place := t.Path
	if t.StartLine > 0 && t.StartLine < t.Line {
		place += fmt.Sprintf(":%d-%d", t.StartLine, t.Line)
	} else if t.Line > 0 {
		place += fmt.Sprintf(":%d", t.Line)
	}
	if t.Outdated {
		place += " of an earlier commit"
	}
	return place
}

// ByPeople counts the comments that could call for an answer.
func (t Thread) ByPeople() int { return len(collect.Filter(t.Comments, Comment.byPerson)) }

func (c Comment) byPerson() bool { return !strings.HasSuffix(c.Author, "[bot]") }

func (t Thread) endsWithPerson() bool { return t.Comments[len(t.Comments)-1].byPerson() }

func (t Thread) has(m Remark) bool {
	return slices.ContainsFunc(t.Comments, func(c Comment) bool { return c.Key == m.Key })
}

// Waits reports whether somebody has spoken in a thread since Colony's reply, or Colony has never replied.
func (d Discussion) Waits(t Thread) bool {
	answered, replied := d.Answered[t.ID]
	return !replied || t.ByPeople() > answered
}

// Waiting lists the threads that the builder has yet to answer.
func (d Discussion) Waiting() []Thread { return collect.Filter(d.Threads, d.Waits) }

func (d *Discussion) answerThreads(replies []Reply) {
	answered := map[int64]int{}
	maps.Copy(answered, d.Answered)
	for _, t := range d.Threads {
		if slices.ContainsFunc(replies, func(r Reply) bool { return r.Thread == t.ID }) {
			answered[t.ID], d.Answered = t.ByPeople(), answered
		}
	}
}

// MaxThreads is how many threads a revision takes without a remark in each.
const MaxThreads = 50

// Inform gives the run a new reading, made when it had its present remarks.
func (r *Run) Inform(now Reading) {
	w := &r.Work
	elsewhere := collect.Filter(r.Request.Comments, func(c Comment) bool { return c.Elsewhere })
	onGitHub := collect.Filter(now.Comments, func(c Comment) bool { return !c.Elsewhere })
	r.Request.Comments, r.Request.Withheld = collect.Append(onGitHub, elsewhere...), now.Withheld
	w.RemarksRead, w.OnPull, w.Linked, w.OtherThreads = len(w.Remarks), now.OnPull, now.Linked, nil

	taken, pending := w.Threads, w.Pending()
	wantsAll := (r.Flow == ReviseFlow && r.OnAssignment()) ||
		slices.ContainsFunc(pending, func(m Remark) bool { return m.Review })
	w.Threads = nil
	for _, t := range now.Threads {
		remarks := collect.Filter(pending, func(m Remark) bool { return m.Thread == t.ID })
		had := slices.IndexFunc(taken, func(old Thread) bool { return old.ID == t.ID })
		for _, m := range remarks {
			if !m.Passive && !t.has(m) { // GitHub's list can be behind its webhooks
				t.Comments = collect.Append(t.Comments, Comment{Key: m.Key, Author: m.Author, Body: m.Text})
			}
			// The count of what was answered misses an edit, and a comment that has replaced a deleted one.
			if m.Passive || (t.endsWithPerson() && (had < 0 || !taken[had].has(m))) {
				w.Answered = maps.Clone(w.Answered)
				delete(w.Answered, t.ID)
			}
		}
		switch {
		case len(remarks) > 0, had >= 0 && !w.Waits(t):
			w.Threads = append(w.Threads, t)
		case t.Resolved:
		case wantsAll && w.Waits(t) && len(w.Threads) < MaxThreads: // another run takes the rest
			w.Threads = append(w.Threads, t)
		case len(w.OtherThreads) < MaxThreads && t.ByPeople() > 0:
			w.OtherThreads = append(w.OtherThreads, t)
		}
	}
}

// Informed is the outcome of a phase that had first to read what people have said.
type Informed struct {
	Base
	Comments []Comment
	Withheld []Withheld
}

// Informed is the outcome for a run that has been given a reading.
func (r Run) Informed() Informed {
	return Informed{Base: r.Work.Base, Comments: r.Request.Comments, Withheld: r.Request.Withheld}
}

func (o Informed) record(r *Run) {
	w := &r.Work
	meanwhile := collect.Filter(r.Request.Comments,
		func(c Comment) bool { return c.Elsewhere && !slices.Contains(o.Comments, c) })
	w.Base, r.Request.Comments, r.Request.Withheld = o.Base, collect.Append(o.Comments, meanwhile...), o.Withheld
	w.Remarks = slices.Clone(w.Remarks)
	for i, m := range w.Remarks[:w.RemarksRead] {
		switch at := slices.IndexFunc(w.Threads, func(t Thread) bool { return t.ID == m.Thread }); {
		case m.Thread == 0 || m.Done:
		case at < 0: // it has been deleted
			w.Remarks[i].Thread = 0
		case !w.Waits(w.Threads[at]): // an earlier reading had the comment before its webhook came
			w.Remarks[i].Done = true
		}
	}
}
