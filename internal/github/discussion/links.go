package discussion

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const (
	maxLinked      = 5
	maxLinkedBytes = 16 << 10 // of a linked issue's text, and of its comments
)

// linksIn lists the repository's issues and pull requests that a text names.
func linksIn(text string, repo run.Repo) (numbers []int) {
	name := regexp.QuoteMeta(repo.String())
	short := regexp.MustCompile(`(?i)(?:^|[^\w/&#-])(?:` + name + `)?#(\d{1,7})\b`)
	long := regexp.MustCompile(`(?i)://[^/\s]+/` + name + `/(?:issues|pull)/(\d{1,7})\b`)
	for _, match := range append(short.FindAllStringSubmatch(command.Prose(text), -1),
		long.FindAllStringSubmatch(text, -1)...) {
		if number, _ := strconv.Atoi(match[1]); number > 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// linked follows the discussion's links, one step. An outsider's issue counts only if a maintainer has linked it,
// and it has not been edited since.
func (r *reader) linked(change run.Change, of run.Run, now run.Reading) (all []run.Linked) {
	said := slices.Concat(now.Comments, now.OnPull)
	for _, t := range now.Threads {
		said = append(said, t.Comments...)
	}
	said = slices.DeleteFunc(said, func(c run.Comment) bool { return c.Outsider || isBot(c.Author) })
	said = append(said, run.Comment{Body: of.Request.Instruction, At: of.Request.At})
	named, linkedAt := linksIn(of.Request.Text(), r.repo), map[int]time.Time{}
	for _, c := range slices.Backward(said) {
		for _, number := range linksIn(c.Body, r.repo) {
			if named = append(named, number); !c.At.Before(linkedAt[number]) {
				linkedAt[number] = c.At
			}
		}
	}

	var here github.Issue
	done := []int{change.Number, of.Request.Number}
	for _, number := range named {
		if slices.Contains(done, number) || r.err != nil || of.Request.Number <= 0 {
			continue
		}
		if done = append(done, number); len(done)-2 > maxLinked {
			r.withhold(number, "", fmt.Sprintf("only %d links are followed", maxLinked))
			continue
		}
		if here.Number == 0 {
			here, r.err = r.app.Issue(r.ctx, r.repo, of.Request.Number)
		}
		at := linkedAt[number]
		if at.IsZero() && r.canWrite(here.User.Login) {
			at = here.CreatedAt
		}
		if linked := r.issue(number, at); linked != nil {
			all = append(all, *linked)
		}
	}
	return all
}

func (r *reader) withhold(number int, author, why string) {
	const most = 1000
	if len(r.withheld) < most {
		r.withheld = append(r.withheld, run.Withheld{Number: number, Author: author, Why: why})
	}
}

// issue reads one that a maintainer linked at some time, which is zero if none did.
func (r *reader) issue(number int, linkedAt time.Time) *run.Linked {
	if r.err != nil {
		return nil
	}
	var issue github.Issue
	if issue, r.err = r.app.Issue(r.ctx, r.repo, number); r.err != nil || issue.Number != number {
		return nil // a number need not be a link
	}
	author, seen := issue.User.Login, run.Seen{}
	if !r.isColony(author) && !r.canWrite(author) {
		edited := issue.CreatedAt.After(linkedAt)
		if !edited && r.err == nil {
			edited, r.err = r.app.EditedSince(r.ctx, r.repo, number, linkedAt)
		}
		if edited {
			r.withhold(number, author, "its author has no write access, and no maintainer has linked it as it now is")
			return nil
		}
		seen = run.Seen{At: linkedAt, Reporter: author}
	}
	linked := &run.Linked{
		Number: number, Title: markup.VisibleCharacters(issue.Title), Body: markup.Cut(visible(issue.Body), maxLinkedBytes),
	}
	if issue.Comments > 0 {
		linked.Comments = r.comments(number, maxLinkedBytes, seen, nil)
	}
	return linked
}
