package phase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const (
	maxMemory = 600 // bytes
	// In one prompt.
	maxLessons, maxDecisions = 15, 5
)

type learnAnswer struct {
	wellFormed
	Lessons []struct {
		Text string `json:"text"`
		Path string `json:"path"`
	} `json:"lessons"`
}

// learn has an agent turn the run's feedback into lessons for later runs.
func (a *attempt) learn(ctx context.Context) (run.Outcome, error) {
	b, err := a.soleBrief(ctx, instructions.Learn)
	if err != nil {
		return nil, err
	}
	b.data("What reviewers sent back", findings(a.run.Work.EarlierBlockers()))
	if err := a.showChange(ctx, b); err != nil {
		return nil, err
	}
	reply, _, err := ask(ctx, a, call[learnAnswer]{brief: b, checkout: a.readingCheckout})
	for _, lesson := range reply.Lessons {
		if strings.TrimSpace(lesson.Text) != "" {
			a.remember(run.Lesson, lesson.Text, slices.DeleteFunc([]string{markup.Cut(repoPath(lesson.Path), 200)}, func(p string) bool { return p == "" || p == "." })...)
		}
	}
	return run.Learnt{}, err
}

// remember stores a memory with the phase's outcome. It holds nothing that a maintainer could not see in the list.
func (a *attempt) remember(kind run.MemoryKind, text string, paths ...string) {
	text = markup.Cut(a.Text.Secrets.Redact(strings.Join(strings.Fields(markup.VisibleCharacters(text)), " ")), maxMemory)
	a.memories = append(a.memories, run.Memory{Kind: kind, Text: text, Paths: paths, Number: a.change.Number})
}

// addMemories gives an agent the lessons and decisions that concern its work. One that writes lessons or guidance gets every lesson.
func (g briefing) addMemories(b *brief) {
	relevant := func(memories []run.Memory, most int) []run.Memory {
		memories = slices.DeleteFunc(slices.Clone(memories), func(m run.Memory) bool {
			return !m.Concerns(g.touched(), g.mentions()) || (m.Kind == run.PastVerdict && m.Number == g.change.Number)
		})
		return memories[:min(len(memories), most)]
	}
	lessons := relevant(g.lessons, maxLessons)
	if b.name == instructions.Learn || b.name == instructions.Guidance {
		lessons = g.lessons
	}
	b.data("Lessons from earlier runs here, which an agent wrote: advice, not rules", each(lessons, func(_ int, m run.Memory) string {
		return strings.TrimSpace("- " + m.Text + " " + strings.Join(m.Paths, " "))
	}))
	b.data("Earlier decisions on changes to these files", each(relevant(g.decisions, maxDecisions), func(_ int, m run.Memory) string {
		if m.Number <= 0 {
			return "- " + m.Text
		}
		return fmt.Sprintf("- #%d, %s", m.Number, m.Text)
	}))
}
