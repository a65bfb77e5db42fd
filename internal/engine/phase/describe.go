package phase

import (
	"strings"

	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

type descriptionAnswer struct {
	PullTitle   string `json:"pull_title,omitempty" jsonschema:"The pull request's title, if you are asked for it."`
	Description string `json:"description,omitempty" jsonschema:"Its description, likewise."`
}

func askForDescription(a attempt, p *prompt.Prompt) {
	if !a.Run.Describes() || a.Run.Request.Checkout().Trailer != "" {
		return
	}
	p.OwnWork(func() {
		p.Data("The pull request's title and description, so far", a.Run.Title()+"\n\n"+a.Run.Summary())
	})
	p.Instruct("describe")
}

// description is empty for a call that changed nothing.
func (d descriptionAnswer) description(r run.Run, edit run.Edit) run.Description {
	if !r.Describes() || (edit.Head.Tree == r.Work.Head.Tree && r.Phase == run.FixPhase) {
		return run.Description{}
	}
	return run.Description{
		Title: markup.Cut(markup.OneLine(d.PullTitle), maxTitle), Text: markup.Cut(strings.TrimSpace(d.Description), 3000),
	}
}
