package phase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// onboard has an agent draft settings, and tries them.
func onboard(ctx context.Context, a attempt) (run.Outcome, error) {
	files, err := a.Target.Settings(ctx, a.Repo)
	if err != nil {
		return nil, err
	}
	answer, err := call.Probe(ctx, a.agents, onboardingPrompt(a, files), func(s specAnswer) (err error) {
		if len(a.Text.Secrets.Find(s.Text)) > 0 || markup.VisibleCharacters(s.Text) != s.Text {
			return errors.New("text may hold no secret and no invisible character")
		} else if strings.TrimSpace(s.Text) != "" {
			_, _, err = config.Amend(files, s.Text)
		}
		return err
	})
	if err != nil || strings.TrimSpace(answer.Text) == "" {
		return run.Concluded{Cause: run.Impossible, Reason: answer.Summary}, err
	}
	return rehearse(ctx, a, files, run.Proposal{Summary: answer.Summary, Text: answer.Text})
}

func onboardingPrompt(a attempt, files []config.File) *prompt.Prompt {
	p, build := a.prompts.New(instructions.Onboard), a.Run.Policy.Build
	for _, file := range files {
		p.Data("The settings in "+file.Name, string(file.Content))
	}
	p.Data("The setup and the gates, as they are", "setup: "+build.Setup+"\n"+
		prompt.Lines(build.Gates, func(g evidence.Gate) string { return g.Name + ": " + g.Invocation() }))
	p.Data("The toolchains", prompt.Lines(build.Tools, evidence.Tool.Describe))
	p.Data("Left to CI", prompt.Lines(build.LeftToCI, evidence.Omission.String))
	p.Data("What is wrong", a.Run.Work.Unready)
	for i, setback := range a.Run.Work.Setbacks {
		p.Data(fmt.Sprintf("Draft %d, which did not work", i+1), setback.Settings+"\n\n"+setback.Failure)
	}
	return p
}

// rehearse commits the settings, and runs them on that commit.
func rehearse(ctx context.Context, a attempt, files []config.File, proposal run.Proposal) (run.Outcome, error) {
	text, policy, err := config.Amend(files, proposal.Text)
	if err != nil {
		return run.Rehearsed{Proposal: proposal, Failure: err.Error()}, nil //nolint:nilerr // the file has changed meanwhile
	}
	draft := a.NextCommit()
	draft.Message = naming.Message(a.Job, run.OnboardingTitle, proposal.Summary, []string{config.Path})
	saved, err := a.Mirror.Write(ctx, []workspace.File{{Path: config.Path, Mode: workspace.Regular, Content: text}}, draft)
	if err == nil && saved.Head == draft.Parent {
		return run.Rehearsed{Proposal: proposal, Failure: "That is what the committed file says already."}, nil
	} else if err == nil {
		err = a.Mirror.Restore(ctx, a.Run.ID, saved)
	}
	if err != nil {
		return nil, err
	}
	tree, err := a.Mirror.Tree(ctx, saved.Head)
	if err != nil {
		return nil, err
	}
	o := run.Rehearsed{Proposal: proposal, Head: saved.Head}
	hadTests := slices.ContainsFunc(a.Run.Policy.Build.Gates, proof.RunsTests)
	o.Gates, o.Failure, err = a.gates.Rehearse(ctx, saved.Head, detect.Candidates(policy.Build, tree), hadTests)
	if o.Failure == "" {
		a.KeepCommits(saved.Bundle)
	}
	return o, err
}
