package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gosimple/slug"
	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

// specsFolder is the way from here to the usual one, at the checkout's root.
func specsFolder(checkout local.Checkout) string {
	folder := filepath.Join(checkout.Dir, "specs")
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	near, _ := filepath.Rel(here, folder)
	return cmp.Or(near, folder)
}

func specCommand() *cobra.Command {
	b := &session{}
	var issue int
	var folder string
	cmd := newCommand(`spec ["GOAL"]`, b.run(func(ctx context.Context, words []string) error {
		folder = cmp.Or(folder, specsFolder(b.checkout))
		request, err := b.task(ctx, issue, strings.Join(words, " "))
		if err == nil {
			request.Local.Folder, err = filepath.Abs(folder)
		}
		if err == nil {
			err = b.begin(ctx, intent{
				what: "Write a spec: " + request.Title, from: request.Base, result: "a new file in " + folder,
			})
		}
		if err != nil {
			return err
		}
		d, err := b.work(ctx, b.checkout.Repo(), run.SpecFlow, request)
		if err == nil && d.Work.Proposal != nil {
			d, err = b.settleQuestions(ctx, d)
		}
		if err != nil {
			return err
		}
		if d.Work.Proposal == nil {
			return b.summarise(ctx, d)
		}
		return b.saveSpec(d, folder)
	}))
	cmd.Args = func(_ *cobra.Command, words []string) error {
		if goal := strings.Join(words, " "); (issue > 0) == (local.TitleOf(goal) != "") || len(goal) > local.MaxTask {
			return fmt.Errorf("give either a goal, of at most %d KiB, or --issue", local.MaxTask>>10)
		}
		return nil
	}
	b.addFlags(cmd)
	cmd.Flags().IntVar(&issue, "issue", 0, "")
	cmd.Flags().StringVar(&folder, "dir", "", "")
	return cmd
}

// settleQuestions has the spec drafted again, if the person answers any.
func (b *session) settleQuestions(ctx context.Context, draft report.Detail) (report.Detail, error) {
	request, answered := draft.Request, ""
	for _, question := range draft.Work.Proposal.Questions {
		if !b.interactive() {
			break
		}
		b.print("\n%s", question)
		answer, err := b.ask(ctx, "Your answer, or nothing to leave it open:", "")
		if err != nil {
			return draft, nil //nolint:nilerr // the draft is paid for, and is kept
		} else if answer != "" {
			answered += fmt.Sprintf("Question: %s\nAnswer: %s\n\n", question, answer)
		}
	}
	if answered == "" {
		return draft, nil
	}
	request.Comments = []run.Comment{
		{Author: "The first draft", Body: draft.Work.Proposal.Text}, {Author: "A maintainer", Body: answered},
	}
	return b.work(ctx, b.checkout.Repo(), run.SpecFlow, request)
}

func (b *session) saveSpec(d report.Detail, folder string) error {
	proposal := d.Work.Proposal
	text := strings.TrimSpace(proposal.Text) + "\n"
	if !strings.HasPrefix(text, "# ") {
		text = "# " + d.Title + "\n\n" + text
	}
	if len(proposal.Questions) > 0 {
		text += "\n## Open questions\n\n- " + strings.Join(proposal.Questions, "\n- ") + "\n"
	}
	stem := filepath.Join(folder, cmp.Or(strings.Trim(fmt.Sprintf("%.50s", slug.Make(d.Title)), "-"), "spec"))
	file := stem + ".md"
	for n := 2; exists(file); n++ {
		file = fmt.Sprintf("%s-%d.md", stem, n)
	}
	text = markup.VisibleCharacters(b.secrets.Redact(text))
	if err := cmp.Or(os.MkdirAll(folder, 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
		return err
	}
	open := ""
	if len(proposal.Questions) > 0 {
		open = ", with " + words.Count(len(proposal.Questions), "open question")
	}
	b.print("\nWrote %s%s. Read it, and then:\n  %s", file, open, b.again("colony run --specs "+shellWords(folder)))
	return b.result(written{file})
}
