package prompt

import (
	"context"
	"fmt"
	"slices"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// task says what was asked for, and all that people have said of it. What comes later outranks what comes before.
func (p *Prompt) task() {
	r := p.job.Run
	request, work, title := r.Request, r.Work, "The task"
	if !r.JudgesWhole() {
		title = "What the pull request is for, as background"
	} else if r.Flow == run.AskFlow {
		title = "The issue, as background"
	}
	earlier := func(list []run.Comment) string {
		return comments(collect.Filter(list, func(c run.Comment) bool {
			return !slices.ContainsFunc(work.Remarks, func(m run.Remark) bool { return m.Key == c.Key })
		}))
	}
	inHand, waiting := r.InHand(), work.Waiting()
	if r.Phase != run.FixPhase && r.Phase != run.AnswerPhase {
		waiting = nil
	}
	p.as(background, func() {
		p.Data(title, request.Text())
		p.Data("Comments on it", earlier(request.Comments))
		p.Data("The epic that it is one part of, as background; the rest is for others", request.PartOf)
		p.Data("Issues and pull requests that it links to, as background", Lines(work.Linked, func(l run.Linked) string {
			return fmt.Sprintf("#%d: %s\n\n%s\n\n%s", l.Number, l.Title, l.Body, comments(l.Comments))
		}))
		p.Data("Comments and reviews on the pull request", earlier(work.OnPull))
		p.Data("Other open threads, as background", Lines(work.OtherThreads, thread))
		p.Data("Attached files", Lines(work.Attachments, attachment))
		p.Data("What you have not been shown; say so if it matters", unread(request.Withheld))
		if len(waiting) < len(work.Threads) {
			p.Data("Threads that this run has dealt with", Lines(collect.Filter(work.Threads,
				func(t run.Thread) bool { return waiting == nil || !work.Waits(t) }), thread))
		}
	})
	p.Data("The task: what a maintainer wants changed", request.Instruction)
	if d := work.Diagnosis; d != nil {
		p.Data("The task: make CI pass", "Red: "+d.Failures.Names()+"\n"+d.Summary)
	}
	p.Data("What maintainers have answered", Lines(work.Answers, func(e run.Exchange) string {
		return fmt.Sprintf("The %s phase stopped with: %s\n%s answered: %s\n", e.AskedBy, e.Question, e.AnsweredBy, e.Answer)
	}))
	p.as(background, func() {
		p.Data("What maintainers have said during this run, which outranks all above, and any plan",
			remarks(collect.Filter(work.Remarks, func(m run.Remark) bool { return !slices.Contains(inHand, m) })))
	})
	p.Data("The task: what maintainers have just said, which outranks all above, and any plan", remarks(inHand))
	p.Data("The task: threads that wait for an answer", Numbered(waiting, func(n int, t run.Thread) string {
		return fmt.Sprintf("Thread %d, at %s", n, thread(t))
	}))
}

func comments(list []run.Comment) string {
	return Lines(list, func(c run.Comment) string {
		if c.Outsider {
			c.Author = "(without write access) " + c.Author
		}
		return c.Author + " wrote:\n" + c.Body + "\n"
	})
}

// remarks leaves out those that stand elsewhere: in their threads, or under the questions that they answer.
func remarks(list []run.Remark) string {
	list = collect.Filter(list, func(m run.Remark) bool { return m.Thread == 0 && !m.Answers && m.Text != "" })
	return Lines(list, func(m run.Remark) string { return m.Author + " wrote:\n" + m.Text + "\n" })
}

func thread(t run.Thread) string {
	if t.Hunk != "" {
		t.Hunk = "\nThe diff, as far as the last of those lines:\n" + t.Hunk + "\n"
	}
	return t.Place() + "\n" + comments(t.Comments) + t.Hunk
}

// unread names nobody: even a login is an outsider's text.
func unread(withheld []run.Withheld) string {
	counts := collect.CountBy(withheld, func(w run.Withheld) string {
		if w.ID == 0 {
			return fmt.Sprintf("#%d, because %s", w.Number, w.Why)
		}
		return "comments, because for each " + w.Why
	})
	var lines []string
	for what, n := range counts {
		if what[0] != '#' {
			what = fmt.Sprint(n, " ", what)
		}
		lines = append(lines, what)
	}
	return shortList(slices.Sorted(slices.Values(lines)))
}

func attachment(a run.Attachment) string {
	if a.File == "" {
		return a.Address + " is unseen: " + a.Unseen
	}
	return a.Address + " is the file ~/" + a.File
}

func storedAttachments(ctx context.Context, j *job.Job) (files []job.File, err error) {
	for _, a := range j.Run.Work.Attachments {
		if a.File != "" && err == nil {
			file := job.File{Name: a.File}
			file.Content, err = j.Store.Artifact(ctx, j.Run.ID, a.File)
			files = append(files, file)
		}
	}
	return files, err
}
