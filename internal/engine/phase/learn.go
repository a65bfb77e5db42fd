package phase

import (
	"context"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

func init() { defined[run.LearnPhase] = learn }

const maxMemory = 600 // bytes

type learnAnswer struct {
	Lessons []struct {
		Text string `json:"text" jsonschema:"One sentence."`
		Path string `json:"path,omitempty" jsonschema:"The folder or file that it is about; empty for all."`
	} `json:"lessons,omitempty" max:"5"`
}

// learn has an agent turn the run's feedback into lessons for later runs.
func learn(ctx context.Context, a attempt) (run.Outcome, error) { //nolint:unparam // it takes Learnt{} for nil
	p := a.prompts.New(instructions.Learn)
	p.Data("What reviewers sent back", prompt.Findings(a.Run.Work.EarlierBlockers()))
	p.Change(ctx)
	answer, err := call.Ask[learnAnswer](ctx, a.agents, p, nil)
	for _, lesson := range answer.Lessons {
		paths := []string{markup.Cut(repoPath(lesson.Path), 200)}
		if paths[0] == "" || paths[0] == "." {
			paths = paths[:0]
		}
		if strings.TrimSpace(lesson.Text) != "" {
			remember(a, run.Lesson, lesson.Text, paths)
		}
	}
	return run.Learnt{}, err
}

// remember stores a memory with the outcome. It holds nothing that a maintainer could not see in the list.
func remember(a attempt, kind run.MemoryKind, text string, paths []string) {
	text = markup.Cut(a.Redact(markup.OneLine(text)), maxMemory)
	a.Memories = append(a.Memories, run.Memory{Kind: kind, Text: text, Paths: paths, Number: a.Number})
}
