package github

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
)

// MergeMethods lists the ways of merging that the repository allows.
func (a *App) MergeMethods(ctx context.Context, repo run.Repo) ([]string, error) {
	found, err := a.repository(ctx, repo)
	var methods []string
	settings := map[string]*bool{"squash": found.Squash, "merge": found.Merge, "rebase": found.Rebase}
	for method, allowed := range settings {
		if allowed == nil || *allowed { // GitHub does not always say, and then the merge itself will
			methods = append(methods, method)
		}
	}
	return methods, err
}

// Merge merges a pull request if its head is still the one in the facts. GitHub's refusal is a fault.Refusal.
func (a *App) Merge(ctx context.Context, repo run.Repo, pull pr.Facts, method string) error {
	err := a.in(repo, "/pulls/%d/merge", pull.Number).write(ctx, http.MethodPut, struct {
		SHA    string `json:"sha"`
		Method string `json:"merge_method"`
	}{pull.Head, method})
	// A base that moved during the merge is worth another try.
	forbidden := hasStatus(err, http.StatusMethodNotAllowed) && !strings.Contains(err.Error(), "Base branch was modified")
	if forbidden || hasStatus(err, http.StatusConflict) {
		return fault.Refusal(err.Error())
	}
	return refusedIfForbidden(wrap(err, "merging"))
}

// MarkReady ends a pull request's being a draft, if it still is one and has that head.
func (a *App) MarkReady(ctx context.Context, repo run.Repo, number int, head string) error {
	facts, err := a.PullFacts(ctx, repo, number)
	if err != nil || !facts.Open || !facts.Draft || facts.Head != head {
		return err
	}
	err = a.graphQL(ctx, repo, "Ready", variables{ID: facts.NodeID}, nil)
	return wrap(err, "marking the pull request as ready")
}

type queueEntry struct {
	ID             string // of the pull request
	IsInMergeQueue bool
}

func (a *App) queueEntry(ctx context.Context, repo run.Repo, number int) (queueEntry, error) {
	entry, err := queryItem[queueEntry](ctx, a, repo, "Queued", variables{Number: number})
	return entry, wrap(err, "reading the merge queue")
}

// InQueue reports whether a pull request is in the merge queue.
func (a *App) InQueue(ctx context.Context, repo run.Repo, number int) (bool, error) {
	entry, err := a.queueEntry(ctx, repo, number)
	return entry.IsInMergeQueue, err
}

// Enqueue is Merge for a branch with a merge queue.
func (a *App) Enqueue(ctx context.Context, repo run.Repo, pull pr.Facts) error {
	err := a.graphQL(ctx, repo, "Enqueue", variables{ID: pull.NodeID, Head: pull.Head}, nil)
	if refusal, ok := errors.AsType[graphQLError](err); ok {
		return fault.Refusal(refusal.Error())
	}
	return wrap(err, "joining the merge queue")
}

// Dequeue takes a pull request out of the merge queue, if it is there.
func (a *App) Dequeue(ctx context.Context, repo run.Repo, number int) error {
	entry, err := a.queueEntry(ctx, repo, number)
	if err != nil || !entry.IsInMergeQueue {
		return err
	}
	err = a.graphQL(ctx, repo, "Dequeue", variables{ID: entry.ID}, nil)
	return wrap(err, "leaving the merge queue")
}

// The queue makes a branch for each merge group, named for the last pull request in it. Its push comes to every App,
// whereas the merge_group event needs a permission of its own.
const groupPrefix = "gh-readonly-queue/"

var groupBranch = regexp.MustCompile(`^` + groupPrefix + `.+/pr-(\d+)-[0-9a-f]+$`)

// grouped is the signal that a branch is at a commit, if that is a merge group's.
func (s Signal) grouped(branch, commit string) []Signal {
	match := groupBranch.FindStringSubmatch(branch)
	if match == nil {
		return nil
	}
	s.Number, _ = strconv.Atoi(match[1])
	s.OnPull, s.Branch, s.Commit, s.Source = true, branch, commit, "merge-group-"+commit
	return s.as(MergeGrouped, s.Number > 0)
}

// SweepMergeGroups returns what webhooks would have brought about the merge groups that there are now.
func (a *App) SweepMergeGroups(ctx context.Context, repo run.Repo) (found []Delivery, _ error) {
	tips, err := a.branchesFrom(ctx, repo, groupPrefix)
	for _, branch := range slices.Sorted(maps.Keys(tips)) {
		found = append(found, Delivery{Signals: Signal{Repo: repo, Swept: true}.grouped(branch, tips[branch])})
	}
	return found, err
}
