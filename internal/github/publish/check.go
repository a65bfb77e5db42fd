package publish

import (
	"context"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

func (p *Publisher) ensureCheck(ctx context.Context, v view, repo run.Repo, pull int) error {
	polling, err := p.Store.Polling(ctx)
	if err != nil {
		return err
	}
	check := p.check(v, pull)
	check.Button = !polling
	return p.GitHub.EnsureCheck(ctx, repo, check)
}

func (r Renderer) check(v view, pull int) github.Check {
	check := github.Check{Pull: pull, Commit: v.Head, Key: runKey(v.Run), Summary: render(r, "check", v)}
	gates := *v.Work.CurrentVerification()
	const noGo = "The pull request as a whole has no GO yet. "
	var verdict string
	switch {
	case v.Approves():
		verdict = "GO"
	case v.Work.CurrentDecision() != nil:
		verdict = noGo + "GO for Colony's own commits"
	case v.Work.StartApproved:
		verdict = "No blockers"
	default:
		verdict = noGo + "No blockers"
	}
	// GitHub lets a neutral check through a merge rule, so every caveat is a failure.
	switch caveats := v.Caveats(); {
	case len(caveats) > 0:
		check.Conclusion, check.Title = github.Failure, caveats[0]
	case len(gates.Gates) == 0:
		check.Conclusion, check.Title = github.Neutral, verdict+", but there are no gates"
	case len(gates.Ran()) == 0:
		check.Conclusion, check.Title = github.Neutral, verdict+", but Colony ran no gate: "+gateSummary(gates)
	default:
		check.Conclusion, check.Title = github.Success, verdict+": "+gateSummary(gates)
	}
	check.Title = r.Text.Title(check.Title, 200)

	if round := v.Work.CurrentRound(); round != nil {
		for _, f := range round.Findings {
			if f.Path != "" && len(check.Annotations) < github.MaxAnnotations {
				check.Annotations = append(check.Annotations, github.Annotation{
					Path: r.Text.Secrets.Redact(f.Path), Line: max(f.Line, 1), Failure: f.Blocker,
					Title: r.Text.Title(strings.Join(f.Personas, ", "), 200), Message: r.Text.Plain(f.Message, 8000),
				})
			}
		}
	}
	return check
}
