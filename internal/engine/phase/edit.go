package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

const maxGuidancePatch = 8 << 10

// collectGrace is how long a pause or a stop waits for an agent's edits to be stored.
const collectGrace = 20 * time.Second

// editAnswer is the answer of an agent that changes files.
type editAnswer struct {
	progress
	Title   string `json:"title"`
	Notes   string `json:"notes"`
	Replies []struct {
		Thread  int    `json:"thread"`
		Changed bool   `json:"changed"`
		Reply   string `json:"reply"`
	} `json:"replies"`
}

// draft is the run's next commit, but for its message.
func (a *attempt) draft() workspace.Draft {
	work := a.run.Work
	return workspace.Draft{
		Base: work.Start, Incoming: work.Incoming, Parent: work.Head, Author: work.Author,
		Withhold: func(name string) bool { return path.Base(name) == "AGENTS.md" },
	}
}

// edit has an agent work in the run's checkout, and commits what it leaves there.
func (a *attempt) edit(ctx context.Context, b *brief, draft workspace.Draft, subject func(editAnswer) string) (editAnswer, run.Edit, error) {
	called := false
	reply, result, err := ask(ctx, a, call[editAnswer]{
		brief: b,
		checkout: func(ctx context.Context) (checkout, error) {
			called = true
			return a.agentCheckout(ctx, b)
		},
		collect: func(ctx context.Context, b box, reply *editAnswer) (record.CallResult, error) {
			draft := draft
			if reply == nil || !reply.done() {
				draft.Message, draft.Withhold = "Unfinished", nil
				result, _ := a.collect(ctx, b, draft) // failing that, the edits are still in the checkout
				return result, nil
			}
			draft.Reword = func(changed []string) string { return a.commitMessage(subject(*reply), reply.Summary, changed) }
			if err := a.format(ctx, b); err != nil {
				return record.CallResult{}, err
			}
			return a.collect(ctx, b, draft)
		},
	})
	if err = cmp.Or(err, reply.stop()); err == nil && called {
		err = a.writeMark(checkoutMark{Tree: result.Head.Tree})
	}
	if err != nil {
		return reply, run.Edit{}, err
	}
	a.keepCommits(result.Bundle)
	return reply, run.Edit{Head: result.Head, Note: reply.Summary, Guidance: markup.Cut(result.Withheld, maxGuidancePatch), LeftOut: result.LeftOut}, nil
}

var pythonCache = regexp.MustCompile(`(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache)/`)

// leftOut adds to the run's list the ignored paths that an agent has written to.
func (a *attempt) leftOut(b box) ([]string, error) {
	const most = 100
	listing, err := sandbox.ReadFile(b.home, workspace.LeftOutName, workspace.MaxBundle)
	paths := slices.Clone(a.run.Work.LeftOut)
	for line := range strings.Lines(string(listing)) {
		name := markup.Cut(a.Text.Secrets.Redact(markup.VisibleCharacters(strings.TrimSuffix(line, "\n"))), 300)
		if pythonCache.MatchString(name) || slices.Contains(paths, name) {
			continue
		}
		if len(paths) >= most {
			return append(paths[:most], "and more"), err
		}
		paths = append(paths, name)
	}
	return paths, err
}

// trailerLike finds an agent's lines that would pass for Colony's own record, or for a person's word.
var trailerLike = regexp.MustCompile(`(?im)^(Colony-\w+|[a-z-]+-by):`)

// commitMessage keeps to the repository's convention, except in a merge, which has git's.
func (a *attempt) commitMessage(subject, body string, changed []string) string {
	subject, trailers := a.Text.Title(subject, 100), a.trailer()
	if work := a.run.Work; !work.Merging() || a.run.Phase != run.ResolvePhase {
		subject = convention.Conform(a.run.Policy.Convention, subject, changed)
	}
	if line := a.run.Request.Checkout().Trailer; line != "" {
		trailers += "\n" + line
	}
	if author := a.run.Work.Author; a.run.Policy.Signoff {
		trailers += fmt.Sprintf("\nSigned-off-by: %s <%s>", author.Name, author.Email)
	}
	return trailerLike.ReplaceAllString(subject+"\n\n"+a.Text.Plain(body, 4000), "> $0") + "\n\n" + trailers + "\n"
}

// format runs the repository's formatter on an agent's work. If it fails, the gates will say why.
func (a *attempt) format(ctx context.Context, b box) error {
	formatter := a.run.Policy.Build.Format
	if formatter == "" {
		return nil
	}
	if err := a.housekeep(ctx, b, "listing the files to format", workspace.BeforeFormatCommand(a.run.Work.Head)); err != nil {
		return err
	}
	output := testoutput.New()
	code, stopped, err := a.shell(ctx, b, sandbox.Command{Args: workspace.FormatCommand(formatter), Stdout: output, Stderr: output}, 0)
	if err != nil {
		return err
	}
	result := output.Result(evidence.Gate{}, code, errors.Is(stopped, errTimedOut), 0)
	a.logf("$ %s\n%s\nformat: %s\n\n", formatter, output.Excerpt(), result.Describe())
	return a.housekeep(ctx, b, "undoing the formatter's other changes", workspace.AfterFormatCommand())
}

// trailer is in each of the run's commit messages. It is how a repeated delivery recognises them.
func (a *attempt) trailer() string { return fmt.Sprint("Colony-Run: ", a.run.ID) }

// collect takes the files out of an agent's box, and commits them.
func (a *attempt) collect(ctx context.Context, b box, draft workspace.Draft) (record.CallResult, error) {
	ctx, release := outlasting(ctx, collectGrace)
	defer release()
	if err := a.housekeep(ctx, b, "exporting the agent's work", workspace.ExportCommand(a.run.Work.Head)); err != nil {
		return record.CallResult{}, err
	}
	bundle, err := sandbox.ReadFile(b.home, workspace.BundleName, workspace.MaxBundle)
	if err != nil {
		return record.CallResult{}, unfit(err)
	}
	saved, err := a.mirror.Accept(ctx, bundle, draft)
	if reason, ok := errors.AsType[*workspace.UnfitError](err); ok && ctx.Err() == nil {
		return record.CallResult{}, unfit(reason)
	}
	if err != nil {
		return record.CallResult{}, fmt.Errorf("committing the agent's work: %w", err)
	}
	leftOut, err := a.leftOut(b)
	return record.CallResult{Head: saved.Head, Bundle: saved.Bundle, Withheld: saved.Withheld, LeftOut: leftOut}, err
}

// outlasting is a context that ends a while after another does.
func outlasting(ctx context.Context, grace time.Duration) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { stop(); cancel() }
}

func unfit(reason error) error {
	return halt(run.Obstacle, "Colony refused to take the agent's work out of the sandbox: %v.", reason)
}
