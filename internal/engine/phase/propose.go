package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

func init() {
	defined[run.ProposePhase] = propose
	expects[proposeAnswer]("propose")
	expects[specAnswer]("spec")
}

const (
	maxProposal   = 24 << 10 // so that a comment shows all of it
	directionFile = ".github/colony/direction.md"
	maxDirection  = 32 << 10
)

type specAnswer struct {
	Summary   string   `json:"summary"`
	Text      string   `json:"text" jsonschema:"Markdown."`
	Questions []string `json:"questions,omitempty" max:"10"`
}

type proposeAnswer struct {
	Summary string `json:"summary"`
	Title   string `json:"title,omitempty"`
	Text    string `json:"text,omitempty" jsonschema:"Markdown; empty if there is nothing to propose."`
}

// propose has an agent draft the repository's next issue, a spec for this one, an AGENTS.md or settings.
func propose(ctx context.Context, a attempt) (run.Outcome, error) {
	name, check := instructions.Guidance, func(s specAnswer) error { return lintProposal(s.Text) }
	switch a.Run.Flow {
	case run.ProposeFlow:
		return proposeIssue(ctx, a)
	case run.OnboardFlow:
		return onboard(ctx, a)
	case run.SpecFlow:
		name = "spec"
		check = func(s specAnswer) error { return cmp.Or(lintProposal(s.Text), lintBody(s.Text, a.Programs(ctx))) }
	default:
	}
	answer, err := call.Ask(ctx, a.agents, a.prompts.New(name), check)
	return run.Drafted{
		Proposal: run.Proposal{Summary: answer.Summary, Text: answer.Text, Questions: answer.Questions},
	}, err
}

func lintProposal(text string) error {
	if strings.TrimSpace(text) == "" || len(text) > maxProposal {
		return fmt.Errorf("text must hold the whole proposal, in at most %d KiB", maxProposal>>10)
	}
	return nil
}

func proposeIssue(ctx context.Context, a attempt) (run.Outcome, error) {
	known, err := a.Target.KnownIssues(ctx, a.Repo)
	if err != nil {
		return nil, err
	}
	trusted, err := a.Mirror.Tree(ctx, a.Run.Work.Trusted)
	if err != nil {
		return nil, err
	}
	direction, err := instructions.ReadText(trusted, directionFile)
	if len(direction) > maxDirection {
		return nil, job.Halt(run.NotReady, "`%s` is longer than %d KiB.", directionFile, maxDirection>>10)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p := a.prompts.New("propose")
	p.Data("The maintainers' direction", direction)
	p.Data("The repository's issues, newest first; anyone may have written these titles",
		prompt.Lines(known, func(k backlog.KnownIssue) string {
			return fmt.Sprintf("#%d (%s) %.120s", k.Number, k.State, markup.VisibleCharacters(k.Title))
		}))
	answer, err := call.Ask(ctx, a.agents, p, func(s proposeAnswer) error {
		if s.Text == "" {
			return nil
		}
		for _, k := range known {
			if evidence.Alike(s.Title, k.Title) && evidence.Alike(k.Title, s.Title) {
				return fmt.Errorf("that repeats #%d (%s); propose something else", k.Number, k.State)
			}
		}
		return errors.Join(lintProposal(s.Text), lintIssue(s.Title, s.Text, a.Programs(ctx)))
	})
	if err == nil && answer.Text == "" {
		return run.Concluded{Cause: run.NothingToDo, Reason: answer.Summary}, nil
	}
	return run.Drafted{Proposal: run.Proposal{Title: answer.Title, Summary: answer.Summary, Text: answer.Text}}, err
}
