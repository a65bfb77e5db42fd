package phase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// maxSignedFiles bounds a signed delivery: each file is a request, and GitHub allows 80 such in a minute.
const maxSignedFiles = 70

// push sends the run's commits to a branch, and returns the last as GitHub has it. What GitHub turns down is a run.Refusal.
func (a *attempt) push(ctx context.Context, branch string) (run.Commit, error) {
	commits, err := a.pushable(ctx)
	if err == nil {
		err = a.beginWrite(ctx, "")
	}
	if err != nil {
		return run.Commit{}, err
	}
	if a.run.Work.Signed {
		return a.pushSigned(ctx, commits, branch)
	}
	head := commits[len(commits)-1]
	err = a.gitPush(ctx, head, branch, workspace.Push)
	if !errors.Is(err, workspace.ErrRejected) {
		return head, err
	}
	switch complaint := strings.ToLower(err.Error()); {
	case strings.Contains(complaint, "verified signatures"): // a rule on the new branch's own name
		return a.pushSigned(ctx, commits, branch)
	case strings.Contains(complaint, "`workflows` permission"):
		err = a.gitPush(ctx, head, branch, workspace.PushWorkflows)
		if _, outage := errors.AsType[*run.OutageError](err); err == nil || outage || ctx.Err() != nil {
			return head, err
		}
		return head, a.workflowRefusal(ctx)
	}
	return head, run.Refusal("The push to `" + branch + "` was rejected.\n" + markup.Fence(err.Error(), ""))
}

// changesWorkflows reports whether two commits differ in a file that only an App with the workflows permission may push.
func (a *attempt) changesWorkflows(ctx context.Context, from, to run.Commit) (bool, error) {
	changes, err := a.mirror.Changes(ctx, from, to)
	return slices.ContainsFunc(changes, func(c workspace.FileChange) bool { return strings.HasPrefix(c.Path, ".github/workflows/") }), err
}

func (a *attempt) workflowRefusal(ctx context.Context) error {
	const lacks = "the App lacks the `workflows` permission. Its owner can grant that."
	switch ours, err := a.changesWorkflows(ctx, a.run.Work.Start, a.run.Work.Head); {
	case err != nil:
		return err
	case ours:
		return run.Refusal("The push changes a workflow file, and " + lacks)
	}
	return run.Refusal("The work changes no workflow, but the branch's differ from the default branch's, and " + lacks + " Or bring the branch up to date.")
}

func (a *attempt) gitPush(ctx context.Context, head run.Commit, branch string, access workspace.Access) error {
	remote, err := a.Source.Remote(ctx, a.change.Repo, access)
	if err != nil {
		return err
	}
	if a.run.Flow == run.BuildFlow || a.run.Request.Checkout().Onto != "" {
		return a.mirror.Push(ctx, remote, head, branch)
	}
	return a.mirror.Append(ctx, remote, head, branch, a.run.Work.Start)
}

func (a *attempt) trySigning(ctx context.Context) error {
	work := a.run.Work
	_, err := a.Signer.Sign(ctx, a.change.Repo, workspace.SignedCommit{Message: "Check that commits can be signed", Parents: []string{work.Start.SHA}, Tree: work.Start.Tree})
	if refusal, ok := errors.AsType[run.Refusal](err); ok {
		return halt(run.NotReady, "%v", refusal)
	}
	return err
}

// pushSigned has GitHub write each commit again, and only then moves the branch.
func (a *attempt) pushSigned(ctx context.Context, commits []run.Commit, branch string) (run.Commit, error) {
	work := a.run.Work
	parent, files := work.Start, 0
	for i, commit := range commits {
		request := workspace.SignedCommit{Parents: []string{parent.SHA}, Tree: commit.Tree}
		from := parent
		if i == 0 && work.Merging() { // from that side, only the pull request's own files differ
			from, request.Parents = work.Incoming, append(request.Parents, work.Incoming.SHA)
		}
		changes, err := a.mirror.Changes(ctx, from, commit)
		if err != nil {
			return parent, err
		}
		if files += len(changes); files > maxSignedFiles {
			return parent, run.Refusal(fmt.Sprintf("The branch's rules require signed commits, and Colony can have at most %d changed files signed.", maxSignedFiles))
		}
		request.FromTree = from.Tree
		for _, change := range changes {
			file := workspace.SignedFile{Path: change.Path, Mode: string(change.New.Mode), Deleted: change.New.Mode == workspace.Absent}
			if file.Deleted {
				file.Mode = string(change.Old.Mode)
			} else if file.Content, err = a.mirror.Blob(ctx, change.New); err != nil {
				return parent, err
			}
			request.Files = append(request.Files, file)
		}
		if request.Message, err = a.mirror.Message(ctx, commit); err != nil {
			return parent, err
		}
		if parent.SHA, err = a.Signer.Sign(ctx, a.change.Repo, request); err != nil {
			return parent, err
		}
		parent.Tree = commit.Tree
	}
	if err := a.unlessStopped(ctx, ""); err != nil { // signing can take a minute, and nobody sees its commits
		return parent, err
	}
	return parent, a.Signer.MoveBranch(ctx, a.change.Repo, branch, parent.SHA, a.run.Flow == run.BuildFlow)
}
