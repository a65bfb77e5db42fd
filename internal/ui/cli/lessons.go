package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/ui/report"
)

func lessonsCommand() *cobra.Command {
	var r records
	return r.command("lessons", func(ctx context.Context, _ []string) error {
		all, err := r.Lessons(ctx)
		if err != nil {
			return err
		}
		of := func(kind run.MemoryKind) []report.Lesson {
			return collect.Filter(all, func(l report.Lesson) bool { return l.Kind == kind })
		}
		r.tables(report.LessonTable("Lessons", of(run.Lesson)), report.LessonTable("Decisions", of(run.PastVerdict)))
		if len(all) == 0 {
			r.print("Colony has learnt nothing yet. It notes a lesson when a review or a person sends its work back.")
		} else {
			r.print("\nAgents are given those that bear on their work. `colony forget NUMBER` deletes one.")
		}
		return r.result(all)
	})
}

func forgetCommand() *cobra.Command {
	var r records
	return r.command("forget LESSON", func(ctx context.Context, args []string) error {
		id, err := strconv.ParseInt(strings.TrimPrefix(args[0], "#"), 10, 64)
		if err != nil {
			return misuse{fmt.Errorf("%q is not a lesson's number: `colony lessons` lists them", args[0])}
		}
		lesson, err := r.Lesson(ctx, id)
		if err != nil {
			return fmt.Errorf("%w: `colony lessons` lists them", err)
		}
		if err := r.Store.Forget(ctx, lesson.RepoID, id); err != nil {
			return err
		}
		r.print("No agent will be given this %s again:", lesson.Kind)
		r.quote(lesson.Text)
		return r.result(lesson)
	})
}

func learnCommand() *cobra.Command {
	b := &session{}
	var apply string
	cmd := newCommand("learn", b.run(func(ctx context.Context, _ []string) error {
		if apply != "" {
			return b.applyGuidanceOf(ctx, apply)
		}
		request, err := b.task(ctx, 0, "Propose an AGENTS.md")
		if err == nil {
			err = b.begin(ctx, intent{
				what: "Propose an AGENTS.md, from the code and the lessons", from: request.Base,
				result: "a change to AGENTS.md, if you agree",
			})
		}
		if err != nil {
			return err
		}
		d, err := b.work(ctx, b.checkout.Repo(), run.LearnFlow, request)
		if err != nil {
			return err
		}
		return b.summarise(ctx, d)
	}))
	b.addFlags(cmd)
	cmd.Flags().StringVar(&apply, "apply", "", "")
	return cmd
}

func (b *session) applyGuidanceOf(ctx context.Context, number string) error {
	found, err := b.findRun(ctx, number)
	if err != nil {
		return err
	}
	patches := b.checkout.ProposedGuidance(ctx, found.Run, b.secrets)
	if len(patches) == 0 {
		return fmt.Errorf("run %d proposed no change to AGENTS.md", found.Run.ID)
	}
	b.tell("guidance", patches)
	if err := b.applyGuidance(ctx, patches); err != nil {
		return err
	}
	return b.result(tally{len(patches)})
}

func (b *session) applyGuidance(ctx context.Context, patches []string) error {
	for i, patch := range patches {
		if err := b.checkout.Apply(ctx, patch); err != nil {
			return fmt.Errorf("change %d of %d to AGENTS.md was not applied: %w", i+1, len(patches), err)
		}
	}
	b.print("It is in your working tree. Agents follow it once you have committed it.")
	return nil
}

// offerGuidance shows what a run's agents would change in AGENTS.md. That steers every later agent,
// so only a person who has seen it applies it, whatever --yes says.
func (b *session) offerGuidance(ctx context.Context, d report.Detail) error {
	patches := b.checkout.ProposedGuidance(context.WithoutCancel(ctx), d.Entry.Run, b.secrets)
	if d.Flow == run.LearnFlow && d.Work.Proposal != nil {
		b.tell("questions", d.Work.Proposal.Questions)
	}
	if len(patches) == 0 {
		return nil
	}
	b.tell("guidance", patches)
	if b.interactive() && !b.yes && d.State.Ended() {
		if agreed, _ := b.confirm(ctx, "Apply it to your working tree?", false); agreed { // no answer is a no
			return b.applyGuidance(ctx, patches)
		}
	}
	b.tell("advice", []report.Advice{adviceOnGuidance(d.ID)})
	return nil
}
