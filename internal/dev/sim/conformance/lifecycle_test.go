package conformance_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// send makes a request that go-github has no method for, or whose reply it cannot decode.
func (w world) send(t *testing.T, method, path string, body, reply any) {
	t.Helper()
	req, err := w.api.NewRequest(method, "repos/acme/shop/"+path, body)
	check(t, err)
	_, err = w.api.Do(t.Context(), req, reply)
	check(t, err)
}

func (w world) openPull(t *testing.T, opts githubsim.PullOptions) githubsim.PullRequest {
	t.Helper()
	pull, err := w.repo.OpenPullRequest("contributor", opts)
	check(t, err)
	return pull
}

func (w world) driveThreads(t *testing.T) {
	pull := w.openPull(t, githubsim.PullOptions{Title: "Add c", Files: githubsim.Files{"c.md": "c\n"}, Fork: true})
	_, err := w.repo.Review("maintainer", pull.Number, "REQUEST_CHANGES", "",
		githubsim.ReviewComment{Path: "c.md", Line: 1, Body: "Short"})
	check(t, err)
	id := w.repo.Threads(pull.Number)[0].ID
	w.send(t, http.MethodPost, fmt.Sprintf("pulls/%d/comments/%d/replies", pull.Number, id),
		github.PullRequestComment{Body: new("Longer now")}, nil)
	w.send(t, http.MethodPost, fmt.Sprintf("pulls/comments/%d/reactions", id), github.Reaction{Content: new("eyes")}, nil)
	w.send(t, http.MethodGet, fmt.Sprintf("pulls/%d/reviews", pull.Number), nil, nil)
	w.send(t, http.MethodGet, fmt.Sprintf("pulls/%d", pull.Number), nil, nil)
	w.graphQL(t, "Threads", variables{Owner: owner, Name: name, Number: pull.Number})
}

func (w world) driveCI(t *testing.T) {
	check(t,
		w.repo.EnableActions(githubsim.Workflow{
			Name: "CI", Jobs: []githubsim.Job{{Name: "test", Script: "false"}}, NeedsApproval: true,
		}))
	pull := w.openPull(t, githubsim.PullOptions{Title: "Add d", Files: githubsim.Files{"d.md": "d\n"}})
	w.send(t, http.MethodGet, "actions/runs?head_sha="+pull.HeadSHA, nil, nil)
	check(t, w.repo.RunCI())

	var checks github.ListCheckRunsResults
	w.send(t, http.MethodGet, "commits/main/check-runs", nil, &checks)
	var runs struct {
		Runs []struct{ ID int64 } `json:"workflow_runs"`
	}
	w.send(t, http.MethodGet, "actions/runs?head_sha="+checks.CheckRuns[0].GetHeadSHA(), nil, &runs)
	job, run := checks.CheckRuns[0].GetID(), runs.Runs[0].ID
	w.send(t, http.MethodGet, fmt.Sprintf("check-runs/%d/annotations", job), nil, nil)
	_, _, err := w.api.Actions.GetWorkflowJobLogs(t.Context(), owner, name, job, 0)
	check(t, err)
	w.send(t, http.MethodPost, fmt.Sprintf("actions/runs/%d/rerun-failed-jobs", run), nil, nil)

	w.send(t, http.MethodGet, "commits/main/status", nil, nil)
	check(t, w.repo.ReportStatus(w.head, "deploy", "failure", "No room"))
	w.send(t, http.MethodGet, "commits/colony/1-add-b/status", nil, nil)
}

func (w world) driveGitData(t *testing.T) {
	ctx, git := t.Context(), w.api.Git
	blob, _, err := git.CreateBlob(ctx, owner, name, &github.Blob{Content: new("ZQo="), Encoding: new("base64")})
	check(t, err)
	tree, _, err := git.CreateTree(ctx, owner, name, w.head, []*github.TreeEntry{
		{Path: new("e.md"), Mode: new("100644"), Type: new("blob"), SHA: blob.SHA},
		{Path: new("b.md"), Mode: new("100644"), Type: new("blob")},
	})
	check(t, err)
	commit, _, err := git.CreateCommit(ctx, owner, name,
		&github.Commit{Message: new("Add e"), Tree: tree, Parents: []*github.Commit{{SHA: &w.head}}}, nil)
	check(t, err)

	const ref = "heads/colony/signed"
	_, _, err = git.CreateRef(ctx, owner, name, &github.Reference{Ref: new(ref), Object: &github.GitObject{SHA: &w.head}})
	check(t, err)
	_, _, err = git.UpdateRef(ctx, owner, name,
		&github.Reference{Ref: new(ref), Object: &github.GitObject{SHA: commit.SHA}}, false)
	check(t, err)
	w.send(t, http.MethodGet, "git/ref/"+ref, nil, nil)
	w.send(t, http.MethodDelete, "git/refs/"+ref, nil, nil)
}

func (w world) driveMerges(t *testing.T) {
	w.repo.SetRules("release/*", githubsim.Rules{
		RequiredChecks: []string{"test"}, Approvals: 1, Signatures: true, MergeQueue: true,
		Deployments: []string{"staging"},
	})
	var rules []struct {
		Ruleset int64 `json:"ruleset_id"`
	}
	w.send(t, http.MethodGet, "rules/branches/release/1?per_page=100", nil, &rules)
	if len(rules) != 6 {
		t.Fatalf("got %d rules, want one of each type", len(rules))
	}
	w.send(t, http.MethodGet, fmt.Sprint("rulesets/", rules[0].Ruleset), nil, nil)

	pull := w.openPull(t, githubsim.PullOptions{Title: "Add f", Files: githubsim.Files{"f.md": "f\n"}, Draft: true})
	path := fmt.Sprintf("pulls/%d", pull.Number)
	var node struct {
		ID string `json:"node_id"`
	}
	w.send(t, http.MethodGet, path, nil, &node)
	w.graphQL(t, "Ready", variables{ID: node.ID})
	w.repo.Grant("maintainer", "write")
	w.send(t, http.MethodPost, fmt.Sprintf("issues/%d/assignees", pull.Number),
		github.IssueRequest{Assignees: &[]string{"maintainer"}}, nil)
	w.send(t, http.MethodGet, path, nil, nil) // now mergeable

	w.repo.SetRules("main", githubsim.Rules{MergeQueue: true, Classic: true})
	w.graphQL(t, "BranchRule", variables{Owner: owner, Name: name, Ref: "refs/heads/main"})
	w.graphQL(t, "Enqueue", variables{ID: node.ID, Head: pull.HeadSHA})
	w.graphQL(t, "Queued", variables{Owner: owner, Name: name, Number: pull.Number})
	w.graphQL(t, "Progress", variables{Owner: owner, Name: name, Number: pull.Number})
	w.send(t, http.MethodGet, "git/matching-refs/heads/gh-readonly-queue/", nil, nil)
	w.graphQL(t, "Dequeue", variables{ID: node.ID})
	w.send(t, http.MethodGet, path+"/commits", nil, nil)
	w.send(t, http.MethodGet, "compare/main..."+pull.HeadSHA, nil, nil)

	w.repo.SetRules("main", githubsim.Rules{})
	_, _, err := w.api.PullRequests.Merge(t.Context(), owner, name, pull.Number, "",
		&github.PullRequestOptions{SHA: pull.HeadSHA, MergeMethod: "squash"})
	check(t, err)
	w.send(t, http.MethodGet, path, nil, nil)
}

func (w world) driveBacklog(t *testing.T) {
	ctx, issues := t.Context(), w.api.Issues
	part, _, err := issues.Create(ctx, owner, name,
		&github.IssueRequest{Title: new("Add g"), Body: new("A part"), Labels: &[]string{"colony"}})
	check(t, err)
	w.send(t, http.MethodPost, "issues/1/sub_issues", map[string]int64{"sub_issue_id": part.GetID()}, nil)
	w.send(t, http.MethodGet, "issues/1/sub_issues?per_page=100", nil, nil)
	w.send(t, http.MethodPost, "issues/1/dependencies/blocked_by", map[string]int64{"issue_id": part.GetID()}, nil)
	w.send(t, http.MethodGet, "issues/1/dependencies/blocked_by?per_page=100", nil, nil)

	_, _, err = issues.Edit(ctx, owner, name, part.GetNumber(),
		&github.IssueRequest{State: new("closed"), StateReason: new("not_planned")})
	check(t, err)
	_, _, err = issues.ListByRepo(ctx, owner, name,
		&github.IssueListByRepoOptions{State: "all", Creator: w.Bot(), Since: time.Unix(1, 0)})
	check(t, err)
	w.graphQL(t, "Closing", variables{Owner: owner, Name: name, Number: part.GetNumber()})
}

func (w world) drivePolling(t *testing.T) {
	w.send(t, http.MethodPost, "labels", github.Label{Name: new("bug"), Color: new("ff0000"), Description: new("Broken")},
		nil)
	w.send(t, http.MethodGet, "labels?per_page=100", nil, nil)
	w.send(t, http.MethodDelete, "labels/bug", nil, nil)
	pull := w.openPull(t, githubsim.PullOptions{Title: "Add h", Files: githubsim.Files{"h.md": "h\n"}})
	_, err := w.repo.Review("maintainer", pull.Number, "COMMENT", "",
		githubsim.ReviewComment{Path: "h.md", Line: 1, Body: "Short"})
	check(t, err)
	issue, err := w.repo.Issue(pull.Number)
	check(t, err)
	issue.Label("maintainer", "bug")
	issue.Unlabel("maintainer", "bug")
	issue.Comment("maintainer", "Ping")
	issue.Edit("contributor", "Add an h", "Longer")
	issue.Close("maintainer")
	issue.Reopen("maintainer")
	w.send(t, http.MethodGet, "issues?sort=updated&direction=asc&labels=colony&state=all", nil, nil)
	w.send(t, http.MethodGet, fmt.Sprintf("issues/%d/timeline", pull.Number), nil, nil)
	w.send(t, http.MethodGet, fmt.Sprintf("pulls/%d/comments", pull.Number), nil, nil)
	w.graphQL(t, "Edited", variables{Owner: owner, Name: name, Number: pull.Number})
	w.graphQL(t, "Editors", variables{Owner: owner, Name: name, Number: 1})
	var comments []github.IssueComment
	w.send(t, http.MethodGet, fmt.Sprintf("issues/%d/comments", pull.Number), nil, &comments)
	w.graphQL(t, "CommentEdited", variables{ID: comments[0].GetNodeID()})

	req, err := w.api.NewRequest(http.MethodGet, "repos/acme/shop/pulls", nil)
	check(t, err)
	resp, err := w.api.Do(t.Context(), req, nil)
	check(t, err)
	req.Header.Set("If-None-Match", resp.Header.Get("ETag"))
	if resp, _ := w.api.Do(t.Context(), req, nil); resp.StatusCode != http.StatusNotModified {
		t.Errorf("got %s, want 304", resp.Status)
	}
}
