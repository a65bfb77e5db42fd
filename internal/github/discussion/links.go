package discussion

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
// and it has not been edited since the discussion began.
func (r *reader) linked(change run.Change, of run.Run, now run.Reading) (all []run.Linked) {
	said := slices.Concat(now.Comments, now.OnPull)
	for _, t := range now.Threads {
		said = append(said, t.Comments...)
	}
	said = slices.DeleteFunc(said, func(c run.Comment) bool { return c.Outsider || isBot(c.Author) })
	words := []string{of.Request.Instruction}
	for _, c := range slices.Backward(said) {
		words = append(words, c.Body)
	}
	inTask, byWriters := linksIn(of.Request.Text(), r.repo), linksIn(strings.Join(words, "\n\n"), r.repo)

	var here github.Issue
	done := []int{change.Number, of.Request.Number}
	for _, number := range slices.Concat(inTask, byWriters) {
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
		adopted := slices.Contains(byWriters, number) || r.canWrite(here.User.Login)
		if linked := r.issue(number, here, adopted); linked != nil {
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

func (r *reader) issue(number int, from github.Issue, adopted bool) *run.Linked {
	if r.err != nil {
		return nil
	}
	var issue github.Issue
	if issue, r.err = r.app.Issue(r.ctx, r.repo, number); r.err != nil || issue.Number != number {
		return nil // a number need not be a link
	}
	author, seen := issue.User.Login, run.Seen{}
	if !r.isColony(author) && !r.canWrite(author) {
		edited := issue.CreatedAt.After(from.CreatedAt)
		if adopted && !edited && r.err == nil {
			edited, r.err = r.app.EditedSince(r.ctx, r.repo, number, from.CreatedAt)
		}
		if !adopted || edited {
			r.withhold(number, author, "its author has no write access, and no maintainer has linked it as it now is")
			return nil
		}
		seen = run.Seen{At: from.CreatedAt, Reporter: author}
	}
	linked := &run.Linked{
		Number: number, Title: markup.VisibleCharacters(issue.Title), Body: markup.Cut(visible(issue.Body), maxLinkedBytes),
	}
	if issue.Comments > 0 {
		linked.Comments = r.comments(number, maxLinkedBytes, seen, nil)
	}
	return linked
}
