package push

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// push sends the run's commits to a branch, and returns the last as GitHub has it.
func (p Pusher) push(ctx context.Context, branch string) (vcs.Commit, error) {
	commits, err := p.publishable(ctx)
	if err == nil {
		err = p.BeginDelivery(ctx, "")
	}
	if err != nil {
		return vcs.Commit{}, err
	}
	if p.Run.Work.Signed {
		return p.pushSigned(ctx, commits, branch)
	}
	head := commits[len(commits)-1]
	if err = p.gitPush(ctx, head, branch, workspace.Push); !errors.Is(err, workspace.ErrRejected) {
		return head, err
	}
	switch complaint := strings.ToLower(err.Error()); {
	case strings.Contains(complaint, "verified signatures"): // a rule on the new branch's own name
		return p.pushSigned(ctx, commits, branch)
	case strings.Contains(complaint, "`workflows` permission"):
		err = p.gitPush(ctx, head, branch, workspace.PushWorkflows)
		if err == nil || fault.IsOutage(err) || ctx.Err() != nil {
			return head, err
		}
		return head, p.workflowRefusal(ctx)
	}
	return head, fault.Refusal("The push to `" + branch + "` was rejected.\n" + markup.Fence(err.Error(), ""))
}

func (p Pusher) gitPush(ctx context.Context, head vcs.Commit, branch string, access workspace.Access) error {
	remote, err := p.Target.Remote(ctx, p.Repo, access)
	if err != nil {
		return err
	}
	if p.Run.Flow.Branches() || p.Run.Request.Checkout().Onto != "" {
		return p.Mirror.Push(ctx, remote, head, branch)
	}
	return p.Mirror.Append(ctx, remote, head, branch, p.Run.Work.Start)
}

// changesWorkflows reports whether two commits differ in a file that takes the workflows permission to push.
func (p Pusher) changesWorkflows(ctx context.Context, from, to vcs.Commit) (bool, error) {
	changes, err := p.Mirror.Changes(ctx, from, to)
	isWorkflow := func(name string) bool { return strings.HasPrefix(name, ".github/workflows/") }
	return slices.ContainsFunc(workspace.Paths(changes), isWorkflow), err
}

func (p Pusher) workflowRefusal(ctx context.Context) error {
	const lacks = "the App lacks the `workflows` permission. Its owner can grant that."
	switch ours, err := p.changesWorkflows(ctx, p.Run.Work.Start, p.Run.Work.Head); {
	case err != nil:
		return err
	case ours:
		return fault.Refusal("The push changes a workflow file, and " + lacks)
	}
	return fault.Refusal("The work changes no workflow, but the branch's differ from the default branch's, and " +
		lacks + " Or bring the branch up to date.")
}

// publishable returns commits that end in the verified tree and are fit to publish.
// If one on the way holds what a later one took out, such as a secret, a single commit takes their place.
func (p Pusher) publishable(ctx context.Context) ([]vcs.Commit, error) {
	work := p.Run.Work
	commits, err := p.Mirror.Commits(ctx, work.Start, work.Head)
	if err != nil {
		return nil, err
	}
	verified, last := work.CurrentVerification(), len(commits)-1
	if last < 0 || verified == nil || commits[last].Tree != verified.Subject.Tree {
		return nil, fmt.Errorf("commit %s does not have the tree that was verified", work.Head.SHA)
	}
	for i, commit := range commits {
		switch unfit, err := p.isUnfit(ctx, commit, i == last); {
		case err != nil:
			return nil, err
		case unfit || p.Run.Request.Checkout().Trailer != "":
			return p.squash(ctx, commits[0])
		}
	}
	return commits, nil
}

func (p Pusher) isUnfit(ctx context.Context, commit vcs.Commit, verified bool) (bool, error) {
	if rules := p.Run.Work.MessageRules; len(rules) > 0 {
		if message, err := p.Mirror.Message(ctx, commit); err != nil || rules.Unmet(message) != "" {
			return true, err
		}
	}
	if verified {
		return false, nil
	}
	violations, err := p.Violations(ctx, commit)
	return slices.ContainsFunc(violations, func(v evidence.Violation) bool { return !p.Run.Work.Waived(v) }), err
}

func (p Pusher) squash(ctx context.Context, first vcs.Commit) ([]vcs.Commit, error) {
	work := p.Run.Work
	draft := workspace.Draft{Parent: work.Start, Incoming: work.Incoming, Merge: work.Merging(), Author: work.Author}
	changed, err := p.ChangedBy(ctx, work.Head)
	draft.Message = naming.Message(p.Job, p.Run.Title(), p.Run.Summary(), changed)
	if err == nil && !p.Run.Flow.OpensPull() {
		draft.Message, err = p.Mirror.Message(ctx, first)
	}
	if err != nil {
		return nil, err
	}
	if work.MessageRules.Unmet(draft.Message) != "" {
		draft.Message = naming.TitleMessage(p.Job)
	}
	head, err := p.Mirror.Squash(ctx, work.Head, draft)
	return []vcs.Commit{head}, err
}

// maxOffer is how much patch a comment has room for.
const maxOffer = 48_000

func (p Pusher) offerInstead(ctx context.Context, err error) error {
	refusal, _ := errors.AsType[fault.Refusal](err)
	return p.Offer(ctx, string(refusal))
}

// Offer ends the phase with the work as a patch, since it cannot be pushed.
func (p Pusher) Offer(ctx context.Context, reason string) error {
	patch, err := p.Mirror.Applicable(ctx, p.Run.Work.Start, p.Run.Work.Head)
	if err != nil {
		return err
	}
	outcome := run.Undeliverable{Reason: reason}
	// A patch has the lines around its changes too, which the guards have not looked at.
	if !p.Run.Work.Merging() && len(p.Text.Secrets.Find(string(patch))) == 0 {
		outcome.Offer = asOffer(patch)
	}
	return job.Exit{Outcome: outcome}
}

// asOffer encodes a patch that a comment would alter, or has no room for.
func asOffer(patch []byte) run.Offer {
	if text := string(patch); len(text) <= maxOffer && utf8.ValidString(text) && markup.VisibleCharacters(text) == text {
		return run.Offer{Patch: text}
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(patch) // a buffer does not fail
	_ = zip.Close()
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, packed.Bytes()), 76))
	if text := bytes.Join(lines, []byte("\n")); len(text) <= maxOffer {
		return run.Offer{Patch: string(text) + "\n", Encoded: true}
	}
	return run.Offer{}
}
