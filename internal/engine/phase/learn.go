package phase

import (
	"context"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

func init() {
	defined[run.LearnPhase] = learn
	expects[learnAnswer]("learn")
}

type learnAnswer struct {
	Lessons []struct {
		Text string `json:"text" jsonschema:"One sentence."`
		Path string `json:"path,omitempty" jsonschema:"The folder or file that it is about; empty for all."`
	} `json:"lessons,omitempty" max:"5"`
}

// learn keeps what the run's feedback teaches for later runs. On the full route an agent of its own says what that is.
func learn(ctx context.Context, a attempt) (run.Outcome, error) { //nolint:unparam // it takes Learnt{} for nil
	if !a.Run.Work.Full() {
		a.Memories = a.Run.Work.Lessons
		return run.Learnt{}, nil
	}
	p := a.prompts.New(instructions.Learn)
	p.Data("What reviewers sent back", prompt.Findings(a.Run.Work.EarlierBlockers()))
	p.Change(ctx)
	answer, err := call.Ask[learnAnswer](ctx, a.agents, p, nil)
	if job.IsExit(err) { // the work is delivered, and a lesson is not worth a person's attention
		return run.Learnt{}, nil
	}
	a.Memories = answer.read(a)
	return run.Learnt{}, err
}

func askForLessons(a attempt, p *prompt.Prompt) {
	if a.Run.WantsLessons() {
		p.Instruct("lessons")
	}
}

// wanted is the builder's lessons, if it was asked for any.
func (l learnAnswer) wanted(a attempt) []run.Memory {
	if !a.Run.WantsLessons() {
		return nil
	}
	return l.read(a)
}

func (l learnAnswer) read(a attempt) (lessons []run.Memory) {
	for _, lesson := range l.Lessons {
		paths := []string{markup.Cut(repoPath(lesson.Path), 200)}
		if paths[0] == "" || paths[0] == "." {
			paths = paths[:0]
		}
		if strings.TrimSpace(lesson.Text) != "" {
			lessons = append(lessons, memory(a, run.Lesson, lesson.Text, paths))
		}
	}
	return lessons
}

// memory holds nothing that a maintainer could not see in the list.
func memory(a attempt, kind run.MemoryKind, text string, paths []string) run.Memory {
	text = markup.Cut(a.Redact(markup.OneLine(text)), run.MaxMemory)
	return run.Memory{Kind: kind, Text: text, Paths: paths, Number: a.Number}
}
