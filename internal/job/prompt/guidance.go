package prompt

import (
	"fmt"
	"path"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/guidance"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// How much of what the repository knows goes in one prompt.
const (
	maxGuidance              = 64 << 10       // the rest goes in a file
	maxListed, maxIndex      = 1100, 16 << 10 // of one rule or skill that is only listed, and of such a list
	maxLessons, maxDecisions = 15, 5
)

// guidance adds the default branch's instructions: those that always apply, and those for the files concerned.
// The runners are told to load none by themselves, because a change could plant its own.
func (p *Prompt) guidance() {
	var others, index strings.Builder
	room, mentioned := maxGuidance, p.mentions()
	for _, r := range p.team.Rules {
		if r.Excludes(p.job.Run.Phase.Builds()) {
			continue
		}
		if !r.Concerns(p.Touched, mentioned) || len(r.Text) > room {
			others.WriteString("===== " + r.Path + " =====\n" + r.Text + "\n\n")
			index.WriteString(markup.Cut("- "+r.Path+": "+r.Scope(), maxListed) + "\n")
			continue
		}
		const title = "The repository's guidance"
		if room -= len(r.Text); r.Universal() {
			p.shared.WriteString(fenced(title, "From "+r.Path+":\n\n"+r.Text))
		} else {
			p.Data(title, "From "+r.Path+", for "+r.Scope()+":\n\n"+r.Text)
		}
	}
	if others.Len() > 0 {
		p.Files = append(p.Files, job.File{Name: "guidance.md", Content: []byte(others.String())})
		p.Data("More guidance is in `~/guidance.md`; read the parts for the files that you work on",
			markup.Cut(index.String(), maxIndex))
	}
}

// Altered lists the picked files whose words the work so far has changed.
func (p *Prompt) Altered(picked func(name string) bool) []string {
	return guidance.Altered(p.trusted, picked, p.Touched)
}

// skills lists the default branch's, and puts a copy of each in the agent's home.
func (p *Prompt) skills() {
	for _, skill := range p.team.Skills {
		for _, file := range skill.Files {
			p.Files = append(p.Files, job.File{Name: path.Join("skills", skill.Name, file.Path), Content: file.Content})
		}
	}
	p.shared.WriteString(fenced("The repository's skills; where one fits, read and follow `~/skills/NAME/SKILL.md`",
		markup.Cut(Lines(p.team.Skills, func(s guidance.Skill) string {
			return markup.Cut("- "+s.Name+": "+s.Description, maxListed)
		}), maxIndex)))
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
