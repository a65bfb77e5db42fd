package githubsim

import (
	"errors"
	"fmt"
	"slices"
)

const queueBot = "github-merge-queue" + botSuffix

// RunMergeQueue merges the queued pull requests in turn, as far as the first whose merge group
// lacks a required check. One that has come to conflict leaves the queue and stays open.
func (r *Repo) RunMergeQueue() error {
	_, err := r.server.tryAsPerson(func() error {
		for len(r.mergeQueue) > 0 {
			p := r.mergeQueue[0]
			awaited := func(name string) bool { return r.checkState(p.group.after, name) != checkPassing }
			if slices.ContainsFunc(p.rules().RequiredChecks, awaited) {
				return nil
			}
			if err := p.landAsUsual(queueBot); err != nil && !errors.Is(err, errNotMergeable) {
				return fmt.Errorf("merging pull request %d from the queue: %w", p.Number, err)
			}
			if err := p.dequeue(queueBot); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// Enqueue puts a pull request in the merge queue.
func (r *Repo) Enqueue(login string, number int) (Delivery, error) {
	return r.changePull(number, func(p *pull) error { return p.enqueue(login, "") })
}

// Dequeue takes a pull request out of the merge queue.
func (r *Repo) Dequeue(login string, number int) (Delivery, error) {
	return r.changePull(number, func(p *pull) error { return p.dequeue(login) })
}

func (p *pull) queued() bool { return slices.Contains(p.repo.mergeQueue, p) }

func (p *pull) enqueue(sender, head string) error {
	switch {
	case !p.rules().MergeQueue:
		return badInput(fmt.Sprintf("No merge queue found for branch '%s'", p.base.branch))
	case p.queued():
		return badInput("Pull request is already in the queue")
	}
	if err := p.checkReady(head); err != nil {
		return err
	}
	p.repo.mergeQueue = append(p.repo.mergeQueue, p)
	p.announce(sender, "enqueued", detail{})
	return p.startGroup(sender)
}

type mergeGroupEvent struct {
	envelope
	Group struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
}

// startGroup pushes the branch on which the queue wants the required checks again.
func (p *pull) startGroup(sender string) error {
	r := p.repo
	ref := fmt.Sprintf("%sgh-readonly-queue/%s/pr-%d-%s", branchPrefix, p.base.branch, p.Number, r.tip(p.base.branch))
	sha, err := p.writeMerge(sender, mergeOptions{Message: fmt.Sprint("Group ", r.server.nextID())})
	if err != nil {
		return err
	}
	p.group = refUpdate{ref: ref, before: noCommit, after: sha}
	event := mergeGroupEvent{envelope: r.envelope(sender, "checks_requested")}
	event.Group.HeadSHA, event.Group.HeadRef = sha, ref
	r.server.emit("merge_group", event)
	return r.moveRef(queueBot, p.group)
}

func (p *pull) leaveQueue(sender string) {
	if at := slices.Index(p.repo.mergeQueue, p); at >= 0 {
		p.repo.mergeQueue = slices.Delete(p.repo.mergeQueue, at, at+1)
		p.announce(sender, "dequeued", detail{})
	}
}

// dequeue also deletes the merge group's branch.
func (p *pull) dequeue(sender string) error {
	group := p.group
	p.leaveQueue(sender)
	if p.group = (refUpdate{}); group.ref == "" {
		return nil
	}
	return p.repo.moveRef(queueBot, refUpdate{ref: group.ref, before: group.after, after: noCommit})
}
