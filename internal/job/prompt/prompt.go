// Package prompt writes what an agent is told: instructions from the default branch, and then context.
// Whatever Colony did not write itself stands in a fence.
package prompt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// maxInlineDiff is where a diff moves from the prompt to a file.
const maxInlineDiff = 60 << 10

// Prompt is all that one agent is told. Its methods add sections. They leave out those that would be empty,
// and keep the first error for Err.
type Prompt struct {
	Name    instructions.Name
	Persona string
	Files   []job.File
	Err     error

	job *job.Job
	sources
	text strings.Builder
}

// sources is what all of a job's prompts draw on.
type sources struct {
	trusted            *workspace.Tree // the default branch, never the change
	Touched            []string        // by the work so far
	images             []job.File
	lessons, decisions []run.Memory
}

// Writer starts the prompts of one job. It is safe for concurrent use.
type Writer struct {
	job  *job.Job
	load func() (sources, error)
}

// NewWriter reads nothing until the first prompt.
func NewWriter(ctx context.Context, j *job.Job) Writer {
	return Writer{j, sync.OnceValues(func() (s sources, err error) {
		var failed [5]error
		s.trusted, failed[0] = j.Mirror.Tree(ctx, j.Run.Work.Trusted)
		s.Touched, failed[1] = j.ChangedBy(ctx, j.Run.Work.Head)
		s.lessons, failed[2] = j.Store.Memories(ctx, j.Repo.ID, run.Lesson)
		s.decisions, failed[3] = j.Store.Memories(ctx, j.Repo.ID, run.PastVerdict)
		s.images, failed[4] = storedImages(ctx, j)
		return s, cmp.Or(failed[:]...)
	})}
}

// New holds what every agent needs: its job, the project, the repository's guidance and the task.
func (w Writer) New(name instructions.Name) *Prompt { return w.As(name, run.Persona{}) }

// As is New for an agent with a persona.
func (w Writer) As(name instructions.Name, persona run.Persona) *Prompt {
	p := &Prompt{Name: name, Persona: persona.Role, job: w.job}
	if p.sources, p.Err = w.load(); p.Err != nil {
		return p
	}
	p.Files = slices.Clone(p.images)
	// Colony's own words come first even so: Claude Code takes a leading slash for a command.
	p.text.WriteString("# Ground rules\n\n")
	for _, part := range []instructions.Name{instructions.GroundRules, name} {
		text, err := instructions.Prompt(p.trusted, part)
		p.fail(err)
		p.text.WriteString(text + "\n\n")
	}
	p.text.WriteString("# Context\n")
	project := p.job.Run.Policy.Project
	p.Data("Your persona",
		field("Role", persona.Role)+field("Expertise", persona.Expertise)+field("Perspective", persona.Perspective))
	p.Data("The project",
		field("Name", project.Name)+field("Description", project.Description)+field("Stack", project.Stack))
	p.guidance()
	p.memories()
	if name != instructions.Guidance {
		p.task()
	}
	return p
}

func (p *Prompt) fail(err error) { p.Err = cmp.Or(p.Err, err) }

// Data adds text that Colony did not write.
func (p *Prompt) Data(title, text string) {
	if strings.TrimSpace(text) != "" {
		p.Note(title, markup.Fence(strings.Trim(text, "\n"), ""))
	}
}

// Note adds Colony's own words.
func (p *Prompt) Note(title, text string) { fmt.Fprintf(&p.text, "\n## %s\n\n%s\n", title, text) }

// Diff adds the difference between two commits, in some paths or all. A long one goes in a file.
func (p *Prompt) Diff(ctx context.Context, title, file string, from, to vcs.Commit, paths ...string) {
	patch, err := p.job.Mirror.Patch(ctx, from.Tree, to.Tree, paths...)
	if p.fail(err); len(patch.Text) <= maxInlineDiff {
		p.Data(title, patch.Text)
		return
	}
	p.Files = append(p.Files, job.File{Name: file, Content: []byte(patch.Text)})
	p.Note(title, fmt.Sprintf("It changes %d lines, too many to show here. Read all of it in `~/%s`.",
		patch.Lines(), file))
}

func (p *Prompt) String() string { return p.text.String() }
