package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"colony.example/colony"
	"colony.example/colony/internal/check/cilog"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

const (
	explanation = "`colony doctor --live` made this, and closes it again by itself."
	scratchFile = "colony-doctor.txt"

	workflowFile = ".github/workflows/colony-doctor.yml"
	workflowJob  = "colony-doctor"
)

func (e *Live) tryGitHub(ctx context.Context) {
	defer e.cleanUp(ctx)
	e.tryIssue(ctx)
	rules, err := e.app.Rules(ctx, e.job.Repo, e.base())
	onPush, failed := e.app.PushRules(ctx, e.job.Repo, e.branch())
	if !e.failed("live-rules", cmp.Or(err, failed)) {
		e.Add("live-ok", "rules", "Those of branches can be read.")
	}
	head, seeded, err := e.push(ctx, onPush.Signatures || rules.Signatures)
	if e.failed("live-push", err) {
		return
	}
	e.Add("live-ok", "push", e.branch())
	pull, err := e.openPull(ctx)
	if e.failed("live-pull", err) {
		return
	}
	e.Add("live-ok", "pull request", fmt.Sprintf("#%d is open.", pull.Number))
	if !e.failed("live-review", e.review(ctx, pull)) {
		e.Add("live-ok", "review", "It has a comment on a line.")
	}
	if !e.failed("live-check", e.postCheck(ctx, pull)) {
		e.Add("live-ok", "check run", "It is posted.")
	}
	if !seeded {
		e.Add("live-workflow-untried", workflowFile)
	} else if !e.failed("live-workflow", e.readLog(ctx, head)) {
		e.Add("live-ok", "workflow", "A push starts it, and its log can be read.")
	}
	if !e.failed("live-merge", e.merge(ctx, pull, rules)) {
		e.Add("live-ok", "merge", "It is merged into "+e.base()+".")
	}
}

func (e *Live) label() string  { return "colony-" + e.name }
func (e *Live) title() string  { return "Colony's live check " + e.name }
func (e *Live) branch() string { return e.job.Run.Policy.BranchPrefix + e.name }
func (e *Live) base() string   { return e.branch() + "-base" }

// tryIssue uses a label of its own, on which no server acts.
func (e *Live) tryIssue(ctx context.Context) {
	repo := e.job.Repo
	issue, err := e.app.CreateIssue(ctx, repo, e.title(), explanation)
	if err == nil {
		err = e.app.AddLabel(ctx, repo, issue.Number, e.label())
	}
	if e.failed("live-issue", err) {
		return
	}
	labelled := time.Now()
	since := func() time.Duration { return time.Since(labelled).Round(time.Millisecond) }
	e.Add("live-ok", "issue", fmt.Sprintf("#%d is filed and labelled.", issue.Number))

	var arrival *github.Arrival
	if e.webhooks {
		_, err = await(ctx, time.Minute, func() (_ bool, err error) {
			arrival, err = e.app.LabelArrival(ctx, repo, issue.CreatedAt)
			return arrival != nil, err
		})
	}
	switch {
	case e.failed("live-deliveries", err):
	case arrival == nil:
		e.Add("live-webhook-none")
	case arrival.Status/100 == 2:
		e.Add("live-ok", "webhook", fmt.Sprintf("The label arrived within %s.", since()))
	case arrival.Status == http.StatusBadRequest, arrival.Status == http.StatusUnauthorized:
		e.Add("live-webhook-refused", arrival.Outcome)
	default:
		e.Add("live-webhook-lost", arrival.Outcome)
	}

	err = expect(ctx, time.Minute, "the label is not in the issue's timeline", func() (bool, error) {
		return e.app.WasLabelled(ctx, repo, e.label())
	})
	if !e.failed("live-polling", err) {
		e.Add("live-ok", "polling", fmt.Sprintf("It found the label within %s.", since()))
	}
}

// expect is await for something that must happen.
func expect(ctx context.Context, patience time.Duration, orElse string, happened func() (bool, error)) error {
	ok, err := await(ctx, patience, happened)
	if err == nil && !ok {
		return fmt.Errorf("after %s, %s", patience, orElse)
	}
	return err
}

// push makes the scratch base at the default branch's tip, and a branch with one commit more.
func (e *Live) push(ctx context.Context, signed bool) (head vcs.Commit, seeded bool, err error) {
	j, tip := e.job, e.job.Run.Work.Trusted
	files := []workspace.File{{Path: scratchFile, Mode: workspace.Regular, Content: []byte(e.name + "\n")}}
	remote, err := e.app.Remote(ctx, j.Repo, workspace.PushWorkflows)
	if seeded = err == nil; seeded {
		files = append(files, workspace.File{Path: workflowFile, Mode: workspace.Regular, Content: colony.DoctorWorkflow})
	} else { // the App may not write workflows, unless its owner has allowed that
		remote, err = e.app.Remote(ctx, j.Repo, workspace.Push)
	}
	author, failed := e.app.Author(ctx, j.Repo)
	tree, unread := j.Mirror.Tree(ctx, tip)
	if err = cmp.Or(err, failed, unread); err != nil {
		return head, false, err
	}
	seeded = seeded || slices.Contains(tree.Paths(), workflowFile)
	draft := workspace.Draft{Base: tip, Parent: tip, Author: author, Message: "chore: check that Colony can push"}
	saved, err := j.Mirror.Write(ctx, files, draft)
	if err = cmp.Or(err, j.Mirror.Borrow(ctx, saved)); err != nil {
		return head, false, err
	}
	head = saved.Head
	if err := j.Mirror.Push(ctx, remote, tip, e.base()); err != nil {
		return head, false, err
	} else if !signed {
		return head, seeded, j.Mirror.Push(ctx, remote, head, e.branch())
	}
	commit := workspace.SignedCommit{
		Message: draft.Message, Parents: []string{tip.SHA}, FromTree: tip.Tree, Tree: head.Tree,
	}
	for _, f := range files {
		commit.Files = append(commit.Files, workspace.SignedFile{Path: f.Path, Mode: string(f.Mode), Content: f.Content})
	}
	if head.SHA, err = e.app.Sign(ctx, j.Repo, commit); err == nil {
		err = e.app.MoveBranch(ctx, j.Repo, e.branch(), head.SHA, true)
	}
	return head, seeded, err
}

func (e *Live) openPull(ctx context.Context) (github.Pull, error) {
	wanted := github.NewPull{Title: e.title(), Body: explanation, Head: e.branch(), Base: e.base(), Draft: true}
	pull, err := e.app.CreatePull(ctx, e.job.Repo, wanted)
	if wanted.Draft = false; errors.Is(err, github.ErrNoDrafts) { // as a run would
		return e.app.CreatePull(ctx, e.job.Repo, wanted)
	}
	return pull, err
}

func (e *Live) review(ctx context.Context, pull github.Pull) error {
	err := e.app.CreateReview(ctx, e.job.Repo, pull.Number, github.NewReview{
		Commit: pull.Head.SHA, Body: explanation,
		Comments: []github.LineComment{{Path: scratchFile, Line: 1, Body: "Colony can comment on a line."}},
	})
	if err != nil {
		return err
	}
	return expect(ctx, time.Minute, "the review has no thread", func() (bool, error) {
		threads, err := e.app.Threads(ctx, e.job.Repo, pull.Number)
		return len(threads) > 0, err
	})
}

func (e *Live) postCheck(ctx context.Context, pull github.Pull) error {
	err := e.app.EnsureCheck(ctx, e.job.Repo, github.Check{
		Pull: pull.Number, Commit: pull.Head.SHA, Key: e.name, Conclusion: github.Success, Title: e.title(),
		Summary: explanation, Annotations: []github.Annotation{{Path: scratchFile, Line: 1, Message: "And mark one."}},
	})
	if err != nil {
		return err
	}
	return expect(ctx, time.Minute, "the commit does not list it", func() (bool, error) {
		posted, err := e.app.OwnCheck(ctx, e.job.Repo, pull.Head.SHA)
		return posted != nil, err
	})
}

func (e *Live) readLog(ctx context.Context, head vcs.Commit) error {
	return expect(ctx, 5*time.Minute, "no job of it has ended and left a log", func() (bool, error) {
		checks, err := e.app.CI(ctx, e.job.Repo, head.SHA)
		i := slices.IndexFunc(checks, func(c ci.Check) bool {
			return c.Kind == ci.JobCheck && c.Name == workflowJob && c.State != ci.Pending
		})
		if i < 0 {
			return false, err
		} else if checks[i].State != ci.Passed {
			return false, fmt.Errorf("its job is marked as %s. %s", checks[i].State, checks[i].Summary)
		}
		log, err := e.app.JobLog(ctx, e.job.Repo, checks[i].ID)
		if log == nil {
			return false, err
		}
		defer log.Close()
		var plain strings.Builder
		if _, err = cilog.Read(io.LimitReader(log, 1<<20), &plain, 1<<10); err == nil &&
			!strings.Contains(plain.String(), "\nColony read 42\n") {
			err = errors.New("its log lacks the line that it printed")
		}
		return true, err
	})
}

func (e *Live) merge(ctx context.Context, pull github.Pull, rules pr.Rules) error {
	repo := e.job.Repo
	allowed, err := e.app.MergeMethods(ctx, repo)
	method, ok := pr.MergeMethod(e.job.Run.Policy.Merge, allowed, rules)
	if err = cmp.Or(err, e.app.MarkReady(ctx, repo, pull.Number, pull.Head.SHA)); err != nil || !ok {
		return cmp.Or(err, errors.New("the repository does not allow `merge.method`"))
	}
	var facts pr.Facts
	err = expect(ctx, time.Minute, "GitHub has not said whether it can be merged", func() (_ bool, err error) {
		facts, err = e.app.PullFacts(ctx, repo, pull.Number)
		return facts.Mergeable != nil, err
	})
	if err != nil {
		return err
	}
	return e.app.Merge(ctx, repo, facts, method)
}

// cleanUp finds what was made by its name, since a write can take effect though its reply is lost.
func (e *Live) cleanUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	repo := e.job.Repo
	issues, err := e.app.OwnIssues(ctx, repo, time.Now().Add(-24*time.Hour))
	pulls, failed := e.app.Pulls(ctx, repo, e.branch())
	for _, pull := range pulls {
		issues = append(issues, pull.Issue)
	}
	for _, issue := range issues {
		if issue.Open() && issue.Title == e.title() {
			err = errors.Join(err, e.app.CloseIssue(ctx, repo, issue.Number))
		}
	}
	err = errors.Join(err, failed, e.app.DeleteLabel(ctx, repo, e.label()))
	for _, branch := range []string{e.branch(), e.base()} {
		tip, failed := e.app.BranchTip(ctx, repo, branch)
		if tip != "" {
			failed = e.app.DeleteBranch(ctx, repo, branch, tip)
		}
		err = errors.Join(err, failed)
	}
	if err != nil {
		e.Add("live-untidy", err, e.name)
	} else {
		e.Add("live-ok", "clean-up", "What it opened is closed, and its branches and label are gone.")
	}
}
