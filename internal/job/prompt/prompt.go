// Package prompt writes what an agent is told: first what all of a repository's calls share, so that a provider
// can cache it, then the context, and last the job. Instructions come from the default branch.
// Whatever Colony did not write itself stands in a fence.
package prompt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/guidance"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// Prompt is all that one agent is told. Its methods add sections. They leave out those that would be empty,
// and keep the first error for Err.
type Prompt struct {
	Name    instructions.Name
	Persona string
	Files   []job.File
	Err     error

	job *job.Job
	sources
	persona run.Persona
	shared  strings.Builder
	context []section
	jobs    []string // the instructions, with any that add to them
}

// A section is one part of the context.
type section struct {
	text string
	kind sectionKind
}

// A sectionKind says when a conversation that goes on is given a section.
type sectionKind int

const (
	news       sectionKind = iota // always
	background                    // unless it has had the very same
	ownWork                       // never: the builder made it
)

// sources is what all of a job's prompts draw on.
type sources struct {
	trusted            *workspace.Tree // the default branch, never the change
	team               guidance.Set    // read from it
	Touched            []string        // by the work so far
	attachments        []job.File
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
		if s.trusted, failed[0] = j.Mirror.Tree(ctx, j.Run.Work.Trusted); failed[0] == nil {
			s.team, failed[0] = guidance.Read(s.trusted)
		}
		s.Touched, failed[1] = j.ChangedBy(ctx, j.Run.Work.Head)
		s.lessons, failed[2] = j.Store.Memories(ctx, j.Repo.ID, run.Lesson)
		s.decisions, failed[3] = j.Store.Memories(ctx, j.Repo.ID, run.PastVerdict)
		s.attachments, failed[4] = storedAttachments(ctx, j)
		return s, cmp.Or(failed[:]...)
	})}
}

// New holds what every agent needs: its job, the project, the repository's guidance and the task.
func (w Writer) New(name instructions.Name) *Prompt { return w.As(name, run.Persona{}) }

// As is New for an agent with a persona.
func (w Writer) As(name instructions.Name, persona run.Persona) *Prompt {
	p := &Prompt{Name: name, Persona: persona.Role, job: w.job, persona: persona}
	if p.sources, p.Err = w.load(); p.Err != nil {
		return p
	}
	p.Files = slices.Clone(p.attachments)
	rules, err := p.read(instructions.GroundRules)
	p.fail(err)
	project := p.job.Run.Policy.Project
	p.shared.WriteString("# Ground rules\n\n" + rules + "\n" + fenced("The project",
		field("Name", project.Name)+field("Description", project.Description)+field("Stack", project.Stack)))
	p.skills()
	p.as(background, func() {
		p.guidance()
		p.memories()
	})
	if name != instructions.Guidance && name != instructions.Onboard { // which are about no issue
		p.task()
	}
	if phase := p.job.Run.Phase; phase.Builds() || phase == run.ProposePhase { // judges go by the code alone
		p.as(background, p.findings)
	}
	p.Instruct(name)
	return p
}

func (p *Prompt) read(name instructions.Name) (string, error) {
	if text, given := p.job.Run.Request.Checkout().Prompts[string(name)]; given {
		return text, nil
	}
	return instructions.Prompt(p.trusted, name)
}

func (p *Prompt) fail(err error) { p.Err = cmp.Or(p.Err, err) }

// Instruct adds an instruction file to the job.
func (p *Prompt) Instruct(name instructions.Name) {
	if p.Err == nil {
		text, err := p.read(name)
		p.jobs, p.Err = append(p.jobs, text), err
	}
}

func titled(title, text string) string { return fmt.Sprintf("\n## %s\n\n%s\n", title, text) }

func fenced(title, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return titled(title, markup.Fence(strings.Trim(text, "\n"), ""))
}

// Data adds text that Colony did not write.
func (p *Prompt) Data(title, text string) {
	p.context = append(p.context, section{text: fenced(title, text)})
}

// Note adds Colony's own words.
func (p *Prompt) Note(title, text string) {
	p.context = append(p.context, section{text: titled(title, text)})
}

// as gives a kind to the sections that add adds.
func (p *Prompt) as(kind sectionKind, add func()) {
	first := len(p.context)
	add()
	for i := first; i < len(p.context); i++ {
		p.context[i].kind = kind
	}
}

// OwnWork adds sections that only a builder who starts afresh needs.
func (p *Prompt) OwnWork(add func()) { p.as(ownWork, add) }

// Shared is the same for every call on a commit of the default branch.
func (p *Prompt) Shared() string { return p.shared.String() }

// Digest stands for a text that a conversation has had.
func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// Message is all but the shared text, for a conversation that has had the texts with some digests, or for a new one.
// changed are the files that it has an old idea of. It returns the digests of what the conversation has had then.
func (p *Prompt) Message(had, changed []string) (_ string, has []string) {
	var text strings.Builder
	var fresh []string
	has = slices.Clone(had)
	isNew := func(part string) bool {
		heading, _, _ := strings.Cut(strings.TrimSpace(part), "\n")
		digest := Digest(heading) + Digest(part)
		// A text replaces those under the same heading, so that one which comes back is given again.
		has = slices.DeleteFunc(has, func(old string) bool { return strings.HasPrefix(old, Digest(heading)) })
		fresh = append(fresh, digest)
		return !slices.Contains(had, digest)
	}
	text.WriteString("# Context\n") // Colony's own words come first: Claude Code takes a leading slash for a command
	for _, s := range p.context {
		if s.kind == news || (s.kind == background && isNew(s.text)) || had == nil {
			text.WriteString(s.text)
		}
	}
	text.WriteString(fenced("Files that may have changed since your last turn; read again any that you need",
		shortList(changed)))
	text.WriteString(fenced("Your persona", describe(p.persona)))
	for _, job := range p.jobs {
		if heading, _, _ := strings.Cut(job, "\n"); !isNew(job) && strings.HasPrefix(heading, "#") {
			job = heading + "\n\nThe instructions under this heading earlier in the conversation apply again."
		}
		text.WriteString("\n" + job + "\n")
	}
	return text.String(), append(has, fresh...)
}

func describe(p run.Persona) string {
	return field("Role", p.Role) + field("Expertise", p.Expertise) + field("Perspective", p.Perspective)
}

// Viewpoints adds personas that one agent stands in for.
func (p *Prompt) Viewpoints(title string, personas []run.Persona) {
	p.Data(title, Lines(personas, func(p run.Persona) string {
		return "- " + p.Role + ": " + cmp.Or(p.Perspective, p.Expertise)
	}))
}
