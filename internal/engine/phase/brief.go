package phase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// maxInlineDiff is where a diff moves from the prompt to a file.
const maxInlineDiff = 60 << 10

// brief is all that one agent is told: instructions from the default branch,
// then context. Whatever Colony did not write itself stands in a fence.
type brief struct {
	name    instructions.Name
	persona string
	files   []file
	text    strings.Builder
}

// briefing starts the briefs of one phase.
type briefing struct {
	*attempt
	trusted            *workspace.Tree // the default branch, never the change
	changes            []workspace.FileChange
	images             []file
	lessons, decisions []run.Memory
}

func (a *attempt) briefing(ctx context.Context) (g briefing, err error) {
	g.attempt = a
	if g.trusted, err = a.mirror.Tree(ctx, a.run.Work.Trusted); err != nil {
		return g, err
	}
	if g.changes, err = a.mirror.Changes(ctx, a.run.Work.MergeBase, a.run.Work.Head); err != nil {
		return g, err
	}
	if g.lessons, err = a.Store.Memories(ctx, a.change.Repo.ID, run.Lesson); err != nil {
		return g, err
	}
	if g.decisions, err = a.Store.Memories(ctx, a.change.Repo.ID, run.PastVerdict); err != nil {
		return g, err
	}
	g.images, err = a.storedImages(ctx)
	return g, err
}

// soleBrief is for a phase that has one agent.
func (a *attempt) soleBrief(ctx context.Context, name instructions.Name) (*brief, error) {
	g, err := a.briefing(ctx)
	if err != nil {
		return nil, err
	}
	return g.brief(name, nil)
}

func (g briefing) touched() []string { return workspace.Paths(g.changes) }

// brief holds what every agent needs: its job, who it is, the house rules and the task.
func (g briefing) brief(name instructions.Name, persona *run.Persona) (*brief, error) {
	b := &brief{name: name, files: slices.Clone(g.images)}
	// Colony's own words come first even so: Claude Code takes a leading slash for a command.
	b.text.WriteString("# Ground rules\n\n")
	for _, part := range []instructions.Name{instructions.GroundRules, name} {
		text, err := instructions.Prompt(g.trusted, part)
		if err != nil {
			return nil, err
		}
		b.text.WriteString(text + "\n\n")
	}
	b.text.WriteString("# Context\n")

	if persona != nil {
		b.persona = persona.Role
		b.data("Your persona", fields("Role", persona.Role, "Expertise", persona.Expertise, "Perspective", persona.Perspective))
	}
	project := g.run.Policy.Project
	b.data("The project", fields("Name", project.Name, "Description", project.Description, "Stack", project.Stack))
	if err := g.addGuidance(b); err != nil {
		return nil, err
	}
	g.addMemories(b)
	if name != instructions.Guidance {
		b.task(g.run)
	}
	return b, nil
}

// data adds a section, unless it would be empty.
func (b *brief) data(title, text string) {
	if strings.TrimSpace(text) != "" {
		b.note(title, markup.Fence(strings.Trim(text, "\n"), ""))
	}
}

// note adds a section in Colony's own words.
func (b *brief) note(title, text string) { fmt.Fprintf(&b.text, "\n## %s\n\n%s\n", title, text) }

func (b *brief) diff(title, name string, patch workspace.Patch) {
	if len(patch.Text) <= maxInlineDiff {
		b.data(title, patch.Text)
		return
	}
	b.files = append(b.files, file{name: name, content: []byte(patch.Text)})
	b.note(title, fmt.Sprintf("It changes %d lines, too many to show here. Read all of it in `~/%s`.", patch.Lines(), name))
}

func (b *brief) String() string { return b.text.String() }

// callName tells apart the calls of one step.
func (b *brief) callName() string {
	if b.persona == "" {
		return string(b.name)
	}
	return string(b.name) + " as " + b.persona
}
