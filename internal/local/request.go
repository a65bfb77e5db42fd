package local

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/markup"
)

// Request is one with no text yet, for work on top of the current commit.
func (c Checkout) Request(ctx context.Context) (run.Request, error) {
	head, err := c.Head(ctx)
	return run.Request{Base: head.Name, Local: &run.OnCheckout{Home: head.Name, Pins: []run.Pin{head}}}, err
}

// TitleOf is a text's first line, without the marks of a heading.
func TitleOf(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(markup.Visible(frontMatter.ReplaceAllString(text, ""))), "\n")
	return markup.Cut(strings.Join(strings.Fields(strings.Trim(first, "# \r")), " "), 100)
}

var frontMatter = regexp.MustCompile(`(?s)\A---\r?\n.*?\n---\r?\n`)

// Comparison is a request about what a branch, by default the current one, changes against a base,
// by default the trunk.
// The base is what configures it.
func (c Checkout) Comparison(ctx context.Context, branch, base string) (run.Request, error) {
	head, err := c.Head(ctx)
	if err == nil && branch != "" {
		head, err = c.Pin(ctx, branch)
	}
	if err != nil {
		return run.Request{}, err
	}
	trunk, err := c.Trunk(ctx, base)
	if err != nil {
		return run.Request{}, err
	}
	if _, err := c.git(ctx, "merge-base", trunk.SHA, head.SHA); err != nil {
		return run.Request{}, fmt.Errorf("%s and %s have no commit in common: name another base with --base",
			head.Name, trunk.Name)
	}
	messages, err := c.git(ctx, "log", "--reverse", "-50", "--format=%B", trunk.SHA+".."+head.SHA, "--")
	return run.Request{
		Title: "The branch " + head.Name, Body: markup.Cut(strings.TrimSpace(messages), 32<<10), Base: trunk.Name,
		Local: &run.OnCheckout{Home: trunk.Name, Branch: head.Name, Pins: []run.Pin{trunk, head}},
	}, err
}

// Ahead counts the commits of a comparison's branch that its base lacks.
func (c Checkout) Ahead(ctx context.Context, comparison run.Request) int {
	pins := comparison.Local.Pins
	out, _ := c.git(ctx, "rev-list", "--count", pins[0].SHA+".."+pins[1].SHA)
	count, _ := strconv.Atoi(out)
	return count
}

// FreeBranch is a name that no branch has, as near to the wanted one as can be.
func (c Checkout) FreeBranch(ctx context.Context, wanted string) string {
	name := wanted
	for n := 2; c.hasBranch(ctx, name); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// Resumption is what a person gives a stopped run. With none of it, the run is resumed, approved or tried again.
type Resumption struct {
	Answer, Waiver string
	Budget         money.Amount
	Deliver        bool
	Until          run.Phase
}

// Resume lets a run go on.
func (b *Session) Resume(ctx context.Context, id int64, given Resumption) error {
	return b.Store.Control(ctx, id, func(r run.Run, spent money.Amount) (run.Move, error) {
		if r.Request.Checkout().Trailer != "" { // its batch is over, and so are that batch's limits
			r.Request.Batch = 0
		}
		if here := r.Request.Checkout(); given.Until != "" {
			here.Until, r.Request.Local = given.Until, &here
		}
		switch {
		case given.Budget > 0:
			move, err := r.SetBudget(You, given.Budget, spent)
			if err != nil || move.Run.State != run.Paused {
				return move, err
			}
			return move.Run.Resume(You)
		case given.Answer != "":
			return r.Answer(remark(given.Answer))
		case given.Waiver != "":
			return r.Waive(You, given.Waiver)
		case given.Deliver || r.Cause == run.DeliveryOff:
			return r.DeliverAsIs(You)
		case r.Cause == run.Unapproved:
			return r.Approve(You)
		case r.Cause == run.AwaitingApproval || r.Request.OnHold:
			r.Request.AwaitingApproval, r.Request.OnHold = false, false
			return r.ApproveRequest(r.Request), nil
		}
		return r.Retry(You)
	})
}

func remark(text string) run.Remark {
	return run.Remark{
		Key: "terminal-" + rand.Text(), Author: You, Text: text, Addressed: true, Question: command.IsQuestion(text),
	}
}

// Say gives a message to a run that is at work.
func (b *Session) Say(ctx context.Context, id int64, text string) error {
	return b.Store.Control(ctx, id, func(r run.Run, _ money.Amount) (run.Move, error) {
		if !r.Listens() || r.Phase == run.DeliverPhase {
			return run.Move{}, fault.Refusal("This run has no builder at work to read that.")
		}
		return r.Hear(remark(text)), nil
	})
}
