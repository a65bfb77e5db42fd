package githubsim

import "slices"

// BlockBy marks the issue as blocked by another, of any repository. A duplicate
// or a cycle changes nothing.
func (i *Issue) BlockBy(login string, blocker *Issue) Delivery {
	return i.repo.server.asPerson(func() {
		if i.checkBlocker(blocker) == nil {
			i.addBlocker(login, blocker)
		}
	})
}

// Unblock undoes BlockBy.
func (i *Issue) Unblock(login string, blocker *Issue) Delivery {
	return i.repo.server.asPerson(func() {
		if at := slices.Index(i.blockers, blocker); at >= 0 {
			i.blockers = slices.Delete(i.blockers, at, at+1)
			i.announceDependency(login, "removed", blocker)
		}
	})
}

// BlockedBy returns the numbers of the issue's blockers, open or closed, in the
// order they were added.
func (i *Issue) BlockedBy() []int {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return numbers(i.blockers)
}

func (i *Issue) checkBlocker(blocker *Issue) error {
	switch {
	case i.pull != nil || blocker.pull != nil:
		return rejected("Issue", "Only issues can have dependencies")
	case slices.Contains(i.blockers, blocker):
		return rejected("Issue", "Target issue has already been taken")
	case blocker.leadsTo(i, map[*Issue]bool{}):
		return rejected("Issue", "This dependency would create a cycle")
	}
	return nil
}

// leadsTo reports whether target is the issue or blocks it, directly or not.
func (i *Issue) leadsTo(target *Issue, seen map[*Issue]bool) bool {
	if seen[i] {
		return false
	}
	seen[i] = true
	return i == target || slices.ContainsFunc(i.blockers, func(b *Issue) bool { return b.leadsTo(target, seen) })
}

func (i *Issue) addBlocker(sender string, blocker *Issue) {
	i.blockers = append(i.blockers, blocker)
	i.announceDependency(sender, "added", blocker)
}

type dependencyJSON struct {
	BlockedID  int64     `json:"blocked_issue_id"`
	Blocked    issueJSON `json:"blocked_issue"`
	BlockingID int64     `json:"blocking_issue_id"`
	Blocking   issueJSON `json:"blocking_issue"`
}

type dependencyEvent struct {
	envelope
	dependencyJSON
	BlockedRepo  *repoJSON `json:"blocked_issue_repo,omitempty"`
	BlockingRepo *repoJSON `json:"blocking_issue_repo,omitempty"`
}

// announceDependency emits an event for each end of the link, which names the other end's repository.
func (i *Issue) announceDependency(sender, change string, blocker *Issue) {
	link := dependencyJSON{BlockedID: i.id, Blocked: i.json(), BlockingID: blocker.id, Blocking: blocker.json()}
	i.repo.server.emit("issue_dependencies", dependencyEvent{
		envelope: i.repo.envelope(sender, "blocked_by_"+change), dependencyJSON: link, BlockingRepo: new(blocker.repo.json()),
	})
	i.repo.server.emit("issue_dependencies", dependencyEvent{
		envelope: blocker.repo.envelope(sender, "blocking_"+change), dependencyJSON: link, BlockedRepo: new(i.repo.json()),
	})
}
