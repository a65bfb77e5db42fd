package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/ui/report"
	"colony.example/colony/internal/ui/web"
)

// tellBatch completes the account of a batch, prints it, and writes it as a page, whose path it returns.
func (b *session) tellBatch(ctx context.Context, batch *report.Batch) (file string, err error) {
	dir := b.config.DataDir
	if b.checkout.Dir != "" {
		dir = b.checkout.DataDir(dir)
	}
	for i := range batch.Tasks {
		if b.checkout.Dir != "" {
			b.completeOnCheckout(ctx, &batch.Tasks[i], batch.Stopped != "")
		} else {
			b.completeOnServer(&batch.Tasks[i])
		}
	}
	batch.Next = append(adviceOnMerging(batch.With(report.Built)), batch.Next...)
	b.tell("batch", batch)
	var page bytes.Buffer
	if err := web.WriteBatch(&page, *batch, b.secrets); err != nil {
		return "", err
	}
	file = filepath.Join(dir, "reports", fmt.Sprintf("batch-%d.html", batch.ID))
	b.print("\nThe report:\n  %s", file)
	return file, cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, page.Bytes(), 0o600))
}

func (b *session) completeOnCheckout(ctx context.Context, t *report.Task, batchGoesOn bool) {
	work := t.Of.Work
	if t.Commit != "" {
		t.Commits = b.checkout.Commits(ctx, cmp.Or(work.Start.SHA, t.Commit+"^"), t.Commit)
	}
	if pull := work.PullRequest; pull != nil && pull.Number > 0 && b.options.Origin != nil {
		t.Link = fmt.Sprintf("%s/pull/%d", b.options.Origin.URL, pull.Number)
	}
	t.Detail = localWords.Replace(t.Detail)
	needsPerson := t.Fate == report.Stuck || t.Fate == report.Waiting || t.Fate == report.Planned
	if leftPaused := t.Of.State == run.Paused && !batchGoesOn; t.Run != 0 && (needsPerson || leftPaused) {
		t.Next = append([]report.Advice{{To: "To see all of it", Command: fmt.Sprint("colony show ", t.Run)}},
			advice(t.Of, b.again(""))...)
	}
	if work.Guidance != nil {
		t.Next = append(t.Next, adviceOnGuidance(t.Run))
	}
}

// completeOnServer points to GitHub, where Colony's comments say how to go on.
func (b *session) completeOnServer(t *report.Task) {
	repo := b.config.GitHubURL + "/" + t.Of.Repo
	if pull := t.Of.Work.PullRequest; pull != nil {
		t.Link = fmt.Sprintf("%s/pull/%d", repo, pull.Number)
		t.Commits = []report.Commit{{SHA: pull.Head, Subject: t.Of.Entry.Run.Title()}}
	} else if t.Of.Number > 0 {
		t.Link = fmt.Sprintf("%s/issues/%d", repo, t.Of.Number)
	}
}

// sameCommand is this one without some of its flags, and with some more.
func sameCommand(without []string, with ...string) string {
	words := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(word string) bool { return slices.Contains(without, word) })
	return "colony " + shellWords(append(words, with...)...)
}

func adviceOnMerging(built []report.Task) (all []report.Advice) {
	// A build stands on one that was delivered before it.
	slices.SortStableFunc(built, func(x, y report.Task) int { return x.Of.Updated.Compare(y.Of.Updated) })
	var pulls []string
	for i, t := range built {
		r := t.Of.Entry.Run
		isUnder := func(later report.Task) bool { return later.Of.Work.BaseBranch == t.Branch }
		switch {
		case r.Cause == run.Opened:
			pulls = append(pulls, fmt.Sprint("#", r.Work.PullRequest.Number))
		case r.Cause == run.Branched && r.Result() != run.Flawed && !slices.ContainsFunc(built[i+1:], isUnder):
			all = append(all, report.Advice{To: "To take the work", Command: "git merge " + shellWords(t.Branch)})
		}
	}
	stacked := slices.ContainsFunc(built, func(t report.Task) bool {
		return t.Of.Request.Local != nil && t.Of.Work.BaseBranch != t.Of.Request.Local.Home
	})
	if stacked && len(pulls) > 1 {
		all = append(all, report.Advice{
			To: "Review the pull requests, and merge them in this order: " + strings.Join(pulls, ", "),
		})
	} else if len(pulls) > 0 {
		all = append(all, report.Advice{To: "Review and merge " + strings.Join(pulls, ", ")})
	}
	return all
}
