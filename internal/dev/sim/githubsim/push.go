package githubsim

import (
	"cmp"
	"slices"
	"strings"
)

// Push is one accepted change of a ref.
type Push struct {
	Pusher string
	Ref    string // in full, such as refs/heads/main
	Before string // all zeros for a new ref
	After  string // all zeros for a deleted one
	Forced bool   // not a fast-forward
}

// Pushes returns every push since the repository was created, oldest first.
// Merges and the API's changes to refs count as pushes.
func (r *Repo) Pushes() []Push {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return slices.Clone(r.pushes)
}

// noCommit stands for a ref that does not exist, before or after a push.
const noCommit = "0000000000000000000000000000000000000000"

type refUpdate struct{ ref, before, after string }

func (u refUpdate) creates() bool { return u.before == noCommit }
func (u refUpdate) deletes() bool { return u.after == noCommit }

func (u refUpdate) branch() (name string, isBranch bool) {
	return strings.CutPrefix(u.ref, branchPrefix)
}

// commitsAdded returns the commits that an update brings to its ref. For a new
// ref, they are those that no other branch has.
func (r *Repo) commitsAdded(u refUpdate) ([]commit, error) {
	switch branch, _ := u.branch(); {
	case u.deletes():
		return nil, nil
	case u.creates():
		return r.log(u.after, "--not", "--exclude="+branch, "--branches")
	}
	return r.log(u.before + ".." + u.after)
}

func (r *Repo) moveBranch(pusher, branch, sha string) error {
	return r.moveRef(pusher, refUpdate{ref: branchPrefix + branch, before: cmp.Or(r.tip(branch), noCommit), after: sha})
}

// moveRef is a push that does not come over git.
func (r *Repo) moveRef(pusher string, u refUpdate) error {
	if u.before == u.after {
		return nil
	}
	if _, err := r.git("update-ref", u.ref, u.after, u.before); err != nil {
		return err
	}
	return r.pushed(pusher, u)
}

// pushed records that a ref has moved, and sets off what follows from that.
func (r *Repo) pushed(pusher string, u refUpdate) error {
	commits, err := r.commitsAdded(u)
	if err != nil {
		return err
	}
	forced := !u.creates() && !u.deletes() && !r.isAncestor(u.before, u.after)
	r.lastPush = r.server.now()
	r.pushes = append(r.pushes, Push{Pusher: pusher, Ref: u.ref, Before: u.before, After: u.after, Forced: forced})
	r.server.emit("push", r.pushEvent(pusher, u, forced, commits))

	branch, isBranch := u.branch()
	if !isBranch {
		return nil
	}
	for _, p := range r.pulls() {
		if err := p.follow(pusher, branch, u); err != nil {
			return err
		}
	}
	if u.deletes() {
		return nil
	}
	return r.triggerWorkflows(pusher, "push", side{r, branch, u.after})
}

func (p *pull) follow(pusher, branch string, u refUpdate) error {
	isHead, isBase := p.head.is(p.repo, branch), p.base.is(p.repo, branch)
	switch {
	case !isHead && !isBase, p.state() != stateOpen:
	case u.deletes():
		p.setState(pusher, stateClosed)
	case isHead:
		return p.headMoved(pusher, u.after)
	default:
		p.trial = nil // As on GitHub, base.sha stays behind until the head moves.
	}
	return nil
}
