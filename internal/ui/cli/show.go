package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/ui/report"
)

// shownRun is a run with the texts of one of its phases.
type shownRun struct {
	report.Detail
	Texts []shownText `json:"papers,omitempty"`
}

type shownText struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func showCommand() *cobra.Command {
	var r records
	var phase run.Phase
	cmd := r.command("show RUN", func(ctx context.Context, args []string) error {
		id, err := runID(args[0])
		if err != nil {
			return err
		}
		d, err := r.Run(ctx, id)
		if errors.Is(err, store.ErrNoRun) {
			return fmt.Errorf("there is no run %d: `colony status` lists the latest", id)
		} else if err != nil {
			return err
		}
		r.say("Run %d, %s, on %s: %s", d.ID, d.Flow, d.Subject(), d.Title)
		r.print("%s.", d.Headline)
		r.quote(d.Reason)
		total := run.TotalSpend(d.Spend)
		r.print("It has spent %s of %s%s.\n", message.Cost(total), d.Cap, withHits(total))
		if d.Work.Route != "" {
			r.print("Route: %s. %s\n", d.Work.Route, markup.OneLine(d.Work.RouteWhy))
		}
		if phase != "" {
			return showPhase(ctx, &r, d.Only(phase), phase)
		}
		showTexts(&r.terminal, d)
		if r.tables(d.Tables()...); r.checkout != nil {
			next := advice(d, "")
			if patches := r.checkout.ProposedGuidance(ctx, d.Entry.Run, r.secrets); len(patches) > 0 {
				r.tell("guidance", patches)
				next = append(next, adviceOnGuidance(d.ID))
			}
			r.tell("advice", next)
		} else if d.Work.Guidance != nil {
			r.tell("guidance", d.Work.Guidance)
		}
		return r.result(d)
	})
	choiceFlag(cmd, &phase, "phase", run.Phases())
	return cmd
}

// showTexts prints what agents have written for people to read.
func showTexts(t *terminal, d report.Detail) {
	show := func(title, text string) {
		if text != "" {
			t.print("%s\n%s\n", title, quoted(text))
		}
	}
	if d.Cause == run.AwaitingApproval {
		show("The proposal", d.Request.Why+"\n\n"+d.Request.Body)
	}
	show("What the researcher found", d.Work.ResearchNotes())
	if d.Work.Plan != nil && (d.Cause == run.Unapproved || d.Cause == run.PlanOnly) {
		show("The plan", d.PlanText())
	}
	show("The builder's notes for later tasks", d.Entry.Run.BuildersNotes())
}

func showPhase(ctx context.Context, r *records, d report.Detail, phase run.Phase) error {
	shown := shownRun{Detail: d}
	if len(d.Events) == 0 && len(d.Calls) == 0 {
		r.print("It has had no %s phase.", phase)
	}
	for _, document := range r.Documents(d) {
		if document.Phase != phase {
			continue
		}
		text, err := document.Read(ctx)
		if err != nil {
			return err
		}
		shown.Texts = append(shown.Texts, shownText{document.Name, text})
		r.print("━━ %s\n\n%s\n", markup.OneLine(document.Name), strings.TrimSpace(text))
	}
	return r.result(shown)
}
