package push

import (
	"context"
	"errors"
	"fmt"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// maxSignedFiles bounds a signed delivery: each file is a request, and GitHub allows 80 such in a minute.
const maxSignedFiles = 70

// TrySigning halts the run if GitHub will not sign its commits.
func TrySigning(ctx context.Context, j *job.Job) error {
	start := j.Run.Work.Start
	_, err := j.Target.Sign(ctx, j.Repo, workspace.SignedCommit{
		Message: "Check that commits can be signed", Parents: []string{start.SHA}, Tree: start.Tree,
	})
	if refusal, ok := errors.AsType[fault.Refusal](err); ok {
		return job.Halt(run.NotReady, "%v", refusal)
	}
	return err
}

// pushSigned has GitHub write each commit again, and only then moves the branch.
func (p Pusher) pushSigned(ctx context.Context, commits []vcs.Commit, branch string) (vcs.Commit, error) {
	parent, files := p.Run.Work.Start, 0
	for i, commit := range commits {
		request := workspace.SignedCommit{Parents: []string{parent.SHA}, Tree: commit.Tree}
		from := parent
		if i == 0 && p.Run.Work.Merging() { // from that side, only the pull request's own files differ
			from, request.Parents = p.Run.Work.Incoming, append(request.Parents, p.Run.Work.Incoming.SHA)
		}
		changes, err := p.Mirror.Changes(ctx, from, commit)
		if err != nil {
			return parent, err
		}
		if files += len(changes); files > maxSignedFiles {
			const limit = "The branch's rules require signed commits, and Colony can have at most %d changed files signed."
			return parent, fault.Refusal(fmt.Sprintf(limit, maxSignedFiles))
		}
		request.FromTree = from.Tree
		for _, change := range changes {
			file := workspace.SignedFile{Path: change.Path, Mode: string(change.New.Mode)}
			if file.Deleted = change.New.Mode == workspace.Absent; file.Deleted {
				file.Mode = string(change.Old.Mode)
			} else if file.Content, err = p.Mirror.Blob(ctx, change.New); err != nil {
				return parent, err
			}
			request.Files = append(request.Files, file)
		}
		if request.Message, err = p.Mirror.Message(ctx, commit); err != nil {
			return parent, err
		}
		if parent.SHA, err = p.Target.Sign(ctx, p.Repo, request); err != nil {
			return parent, err
		}
		parent.Tree = commit.Tree
	}
	if err := p.BeginWrite(ctx, ""); err != nil { // signing can take a minute, and nobody sees its commits
		return parent, err
	}
	return parent, p.Target.MoveBranch(ctx, p.Repo, branch, parent.SHA, p.Run.Flow.Branches())
}
