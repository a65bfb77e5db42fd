package discussion

import (
	"context"
	"slices"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const (
	maxThreadComment = 8 << 10
	hunkContext      = 6 // lines before those that a thread is about
	maxHunk          = 4 << 10
)

// Threads returns a pull request's, with only the comments that count.
func Threads(ctx context.Context, app *github.App, pull run.Ref) ([]run.Thread, error) {
	r := newReader(ctx, app, pull.Repo)
	threads := r.threads(pull.Number)
	return threads, r.err
}

func (r *reader) threads(number int) (kept []run.Thread) {
	if r.err != nil {
		return nil
	}
	var all []github.Thread
	all, r.err = r.app.Threads(r.ctx, r.repo, number)
	for _, found := range all {
		t, first := found.Thread, found.Said[0]
		// GitHub lets a pull request's author resolve any thread.
		t.Resolved, t.Hunk = t.Resolved && r.canWrite(t.Resolver), endOfHunk(t)
		if r.isColony(first.Author) {
			t.Finding = message.FindingIn(first.Body)
			t.VotedDown = found.Hidden || slices.ContainsFunc(found.Downvoters, r.canWrite)
		}
		// A maintainer who replies to a thread adopts what began it, as it then was.
		adopts := func(reply github.ThreadComment) bool {
			return r.canWrite(reply.Author) && first.Edited.Before(reply.Created)
		}
		for i, c := range found.Said {
			outsider := !r.isColony(c.Author) && !r.canWrite(c.Author)
			if !outsider || (i == 0 && slices.ContainsFunc(found.Said[1:], adopts)) {
				t.Comments = append(t.Comments, run.Comment{
					Key: github.CommentKey(c.ID, true), Author: c.Author, At: c.Created, Outsider: outsider,
					Body: markup.Cut(visible(c.Body), maxThreadComment),
				})
			} else if !t.Resolved {
				r.withheld = append(r.withheld, run.Withheld{
					ID: c.ID, Kind: "discussion_r", Number: number, Thread: t.ID, Author: c.Author,
					Why: "its author is not known to have write access, and no maintainer has adopted it",
				})
			}
		}
		if len(t.Comments) > 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

// endOfHunk leaves out the start, which for a new file is all of it up to the thread.
func endOfHunk(t run.Thread) string {
	lines, wanted := strings.Split(t.Hunk, "\n"), 1+hunkContext
	if t.StartLine > 0 {
		wanted += 2 * (t.Line - t.StartLine) // each may have replaced one
	}
	return markup.Cut(strings.Join(lines[max(len(lines)-wanted, 0):], "\n"), maxHunk)
}
