package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/ui/report"
)

type initialiser struct {
	session
	quick, onlyPersonas, byAgent bool
	project                      run.Project
}

func initCommand() *cobra.Command {
	i := &initialiser{}
	cmd := newCommand("init", i.do)
	cmd.Flags().BoolVar(&i.quick, "quick", false, "")
	cmd.Flags().BoolVar(&i.onlyPersonas, "personas", false, "")
	cmd.Flags().StringVar(&i.project.Name, "name", "", "")
	cmd.Flags().StringVar(&i.project.Description, "description", "", "")
	cmd.Flags().StringVar(&i.project.Stack, "stack", "", "")
	cmd.Flags().BoolVar(&i.byAgent, "agent", false, "")
	i.addSandboxFlag(cmd)
	excludes(cmd, "it only asks for the personas again", "personas", "quick", "agent", "name", "description", "stack")
	excludes(cmd, "it only finds setup and gates; put the rest in "+local.SettingsFile, "agent",
		"name", "description", "stack")
	requires(cmd, "agent", "sandbox")
	return cmd
}

func (i *initialiser) do(ctx context.Context, _ []string) error {
	if i.yes = i.quick; i.byAgent {
		return i.run(i.onboard)(ctx, nil)
	}
	checkout, err := local.Find(ctx, ".")
	if err != nil {
		return err
	}
	old, err := checkout.Settings()
	if err != nil {
		return err
	}
	if len(old) > 0 && !i.onlyPersonas {
		return fmt.Errorf("%s exists: edit it, have it repaired with --agent, or choose the personas again with --personas",
			local.SettingsFile)
	}
	var text []byte
	if i.onlyPersonas {
		text, err = i.redoPersonas(ctx, old)
	} else {
		text, err = i.draft(ctx, checkout)
	}
	if errors.Is(err, errNoAnswer) && !i.onlyPersonas {
		return fmt.Errorf("%w: --quick asks nothing", err)
	} else if err != nil {
		return err
	}
	if _, err := config.Parse(config.File{Name: local.SettingsFile, Content: text}); err != nil {
		return err
	}
	return i.writeSettings(ctx, checkout, text)
}

func (b *session) onboard(ctx context.Context, _ []string) error {
	request, err := b.task(ctx, 0, "Find settings with which setup and the gates run")
	if err == nil {
		err = b.begin(ctx, intent{what: request.Title, from: request.Base, result: local.SettingsFile + ", if you agree"})
	}
	if err != nil {
		return err
	}
	d, err := b.work(ctx, b.checkout.Repo(), run.OnboardFlow, request)
	if err != nil {
		return err
	}
	return b.offerSettings(ctx, d)
}

func (b *session) offerSettings(ctx context.Context, d report.Detail) error {
	if err := b.summarise(ctx, d); err != nil || d.Cause != run.Proposed {
		return err
	}
	files, err := b.checkout.Settings()
	if err != nil {
		return err
	}
	text, _, err := config.Amend(files, d.Work.Proposal.Text)
	if err != nil {
		return err
	}
	return b.writeSettings(ctx, b.checkout, text)
}

func (b *session) writeSettings(ctx context.Context, checkout local.Checkout, text []byte) error {
	b.print("\n%s:\n", local.SettingsFile)
	b.quote(string(text))
	if b.print(""); !b.yes {
		if err := b.consent(ctx, "Write it?", true); err != nil {
			return err
		}
	}
	file := filepath.Join(checkout.Dir, local.SettingsFile)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, text, 0o644)); err != nil {
		return err
	}
	b.print("Wrote it. To try the gates, and then a first run:\n  colony gates\n  colony run \"…\"")
	return nil
}

func (i *initialiser) draft(ctx context.Context, checkout local.Checkout) (_ []byte, err error) {
	files, err := checkout.Files(ctx)
	if err != nil {
		return nil, err
	}
	p, detected := &i.project, detect.Resolve(evidence.Build{}, files)
	p.Name, p.Stack = cmp.Or(p.Name, checkout.Repo().Name), cmp.Or(p.Stack, strings.Join(detect.Stacks(files), ", "))
	starter := config.Starter{Personas: config.Personas{Pack: config.Packs()[0]}, Detected: detected}
	for _, left := range collect.First(detected.LeftToCI, 8) {
		i.print("Left to CI: %s.", markup.OneLine(left.String()))
	}
	if i.quick {
		starter.Project = *p
		return starter.Text()
	}
	if len(detected.Gates) > 0 {
		i.print("Found %s, and these gates, which every change must pass:", cmp.Or(p.Stack, "a project"))
		for _, g := range collect.First(detected.Gates, 8) {
			i.print("  %s: %s  (from %s)", g.Name, markup.Cut(markup.OneLine(g.Command), 100), g.Source())
		}
		if more := len(detected.Gates) - 8; more > 0 {
			i.print("  and %d more", more)
		}
		i.print("")
	}
	for _, field := range []struct {
		question string
		value    *string
	}{{"Name", &p.Name}, {"What is it, in a sentence?", &p.Description}, {"Stack", &p.Stack}} {
		if *field.value, err = i.ask(ctx, field.question, *field.value); err != nil {
			return nil, err
		}
	}
	if starter.Project = *p; len(detected.Gates) == 0 {
		if starter.Test, err = i.ask(ctx, "No gates were found. Which command runs the tests, if any?", ""); err != nil {
			return nil, err
		}
	}
	if starter.Personas, err = i.choosePersonas(ctx); err != nil {
		return nil, err
	}
	return starter.Text()
}

func (i *initialiser) redoPersonas(ctx context.Context, old []config.File) ([]byte, error) {
	if _, err := config.Parse(old...); err != nil {
		return nil, err
	}
	cast, err := i.choosePersonas(ctx)
	if err != nil {
		return nil, err
	}
	return cast.Into(old)
}

func (i *initialiser) choosePersonas(ctx context.Context) (config.Personas, error) {
	packs := config.Packs()
	i.print("\nPersonas question each task, and some of them review the work.")
	for n, name := range packs {
		i.print("  %d  %s\n     %s", n+1, name, strings.Join(config.Roles(name), ", "))
	}
	i.print("  %d  your own", len(packs)+1)
	for {
		answer, err := i.ask(ctx, "Which?", "1")
		n, _ := strconv.Atoi(answer)
		switch n = cmp.Or(n, slices.Index(append(packs, "your own"), strings.ToLower(answer))+1); {
		case err != nil:
			return config.Personas{}, err
		case 1 <= n && n <= len(packs):
			return config.Personas{Pack: packs[n-1]}, nil
		case n == len(packs)+1:
			if own, err := i.ownPersonas(ctx); err != nil || len(own) > 0 {
				return config.Personas{Own: own}, err
			}
		default:
			i.print("Type a number from 1 to %d.", len(packs)+1)
		}
	}
}

func (i *initialiser) ownPersonas(ctx context.Context) (own []run.Persona, err error) {
	for len(own) < config.MaxPersonas {
		var p run.Persona
		i.print("")
		if p.Role, err = i.ask(ctx, "Role, or nothing to finish:", ""); err != nil || p.Role == "" {
			return own, err
		}
		if len([]rune(p.Role)) > 50 ||
			slices.ContainsFunc(own, func(other run.Persona) bool { return strings.EqualFold(other.Role, p.Role) }) {
			i.print("A role is a job's name, of up to 50 characters, that no other has.")
			continue
		}
		if p.Expertise, err = i.ask(ctx, "Expertise:", ""); err == nil {
			p.Perspective, err = i.ask(ctx, "What they care about:", "")
		}
		if err == nil {
			p.Reviewer, err = i.confirm(ctx, "Do they review?", true)
		}
		if own = append(own, p); err != nil {
			return nil, err
		}
	}
	return own, nil
}
