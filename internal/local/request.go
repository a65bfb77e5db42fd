package local

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"colony.example/colony/internal/run"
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
