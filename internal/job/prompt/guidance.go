package prompt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// How much of what the repository knows goes in one prompt.
const (
	maxGuidance              = 64 << 10 // the rest goes in a file
	maxLessons, maxDecisions = 15, 5
)

// guidance adds the default branch's instruction files: the root's, and those of the folders concerned.
// The runners are told to load none by themselves, because a change could plant its own.
func (p *Prompt) guidance() {
	var seen []string
	var others strings.Builder
	room, mentioned := maxGuidance, p.mentions()
	names := collect.Filter(p.trusted.Paths(), func(name string) bool {
		return path.Base(name) == "AGENTS.md" || path.Base(name) == "CLAUDE.md"
	})
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })

	for _, name := range names {
		text, err := instructions.ReadText(p.trusted, name)
		dir := path.Dir(name)
		// A link may lead nowhere, and CLAUDE.md is often one to AGENTS.md.
		if errors.Is(err, fs.ErrNotExist) || (err == nil && slices.Contains(seen, dir+"\n"+text)) {
			continue
		}
		p.fail(err)
		seen = append(seen, dir+"\n"+text)
		concerned := dir == "." || strings.Contains(mentioned, dir+"/") ||
			slices.ContainsFunc(p.Touched, func(name string) bool { return strings.HasPrefix(name, dir+"/") })
		if !concerned || len(text) > room {
			others.WriteString("===== " + name + " =====\n" + text + "\n\n")
			continue
		}
		const title = "The repository's guidance"
		if room -= len(text); dir == "." {
			p.shared.WriteString(fenced(title, "From "+name+":\n\n"+text))
		} else {
			p.Data(title, "From "+name+":\n\n"+text)
		}
	}
	if others.Len() > 0 {
		p.Files = append(p.Files, job.File{Name: "guidance.md", Content: []byte(others.String())})
		p.Note("More guidance",
			"`~/guidance.md` has the repository's other instruction files. Read those for the folders that you work in.")
	}
}

// mentions is the text in which a folder's name shows that the work will go there.
func (p *Prompt) mentions() string {
	return p.job.Run.Request.Text() + "\n" + Lines(p.job.Run.Tasks(), func(task run.Task) string { return task.Detail })
}

// memories adds the lessons and decisions that concern the work. An agent that writes lessons or guidance gets all.
func (p *Prompt) memories() {
	relevant := func(memories []run.Memory, most int) []run.Memory {
		memories = collect.Filter(memories, func(m run.Memory) bool {
			return m.Concerns(p.Touched, p.mentions()) && (m.Kind != run.PastVerdict || m.Number != p.job.Number)
		})
		return collect.First(memories, most)
	}
	lessons, decisions := relevant(p.lessons, maxLessons), relevant(p.decisions, maxDecisions)
	if p.Name == instructions.Learn || p.Name == instructions.Guidance {
		lessons = p.lessons
	}
	p.Data("Lessons from earlier runs here, which an agent wrote: advice, not rules",
		Lines(lessons, func(m run.Memory) string {
			return strings.TrimSpace("- " + m.Text + " " + strings.Join(m.Paths, " "))
		}))
	p.Data("Earlier decisions on changes to these files", Lines(decisions, func(m run.Memory) string {
		if m.Number <= 0 {
			return "- " + m.Text
		}
		return fmt.Sprintf("- #%d, %s", m.Number, m.Text)
	}))
}
