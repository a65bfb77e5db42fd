package phase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

const (
	directionFile = ".github/colony/direction.md"
	maxDirection  = 32 << 10
)

// suggestion has no text when the agent finds nothing worth doing.
type suggestion struct {
	wellFormed
	run.Proposal
}

// suggest has an agent choose the repository's next piece of work.
func (a *attempt) suggest(ctx context.Context) (run.Outcome, error) {
	known, err := a.Tracker.Known(ctx, a.change.Repo)
	if err != nil {
		return nil, err
	}
	briefing, err := a.briefing(ctx)
	if err != nil {
		return nil, err
	}
	direction, err := instructions.ReadText(briefing.trusted, directionFile)
	if len(direction) > maxDirection {
		return nil, halt(run.NotReady, "`%s` is longer than %d KiB.", directionFile, maxDirection>>10)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	b, err := briefing.brief(instructions.Propose, nil)
	if err != nil {
		return nil, err
	}
	b.data("The maintainers' direction", direction)
	b.data("The repository's issues, newest first; anyone may have written these titles", each(known, func(_ int, k backlog.KnownIssue) string {
		return fmt.Sprintf("#%d (%s) %.120s", k.Number, k.Standing, markup.VisibleCharacters(k.Title))
	}))

	reply, _, err := ask(ctx, a, call[suggestion]{brief: b, checkout: a.readingCheckout, check: func(s suggestion) error {
		if s.Text == "" {
			return nil
		}
		for _, k := range known {
			if evidence.Alike(s.Title, k.Title) && evidence.Alike(k.Title, s.Title) {
				return fmt.Errorf("that repeats #%d (%s); propose something else", k.Number, k.Standing)
			}
		}
		return errors.Join(proposeAnswer{s.Proposal}.check(), lintIssue(s.Title, markup.Visible(s.Text), a.programExists(briefing.trusted)))
	}})
	if err == nil && reply.Text == "" {
		return nil, conclude(run.Needless, "%s", reply.Summary)
	}
	return run.Drafted{Proposal: reply.Proposal}, err
}
