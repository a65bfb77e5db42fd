package githubsim_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// parse decodes a delivery with go-github, after hiding what it cannot decode.
func parse[Event any](t *testing.T, d githubsim.Delivery) Event {
	t.Helper()
	event, err := github.ParseWebHook(d.Event, bytes.ReplaceAll(d.Payload, []byte("custom_properties"), []byte("hidden")))
	check(t, err)
	return event.(Event)
}

// summaries names each delivery and the kind of account that caused it.
func summaries(t *testing.T, deliveries []githubsim.Delivery) []string {
	var all []string
	for _, d := range deliveries {
		sender := parse[interface{ GetSender() *github.User }](t, d).GetSender()
		all = append(all, fmt.Sprintf("%s/%s by %s", d.Event, d.Action, sender.GetType()))
	}
	return all
}

func TestLabelIsDelivered(t *testing.T) {
	w := newWorld(t)
	d := w.issue.Label("maintainer", "colony")
	equal(t, d.Status, http.StatusAccepted)

	event := parse[*github.IssuesEvent](t, d)
	equal(t, event.GetLabel().GetName(), "colony")
	equal(t, event.GetSender().GetLogin(), "maintainer")
	equal(t, event.GetInstallation().GetID(), w.repo.InstallationID)
	equal(t, event.GetRepo().GetID(), w.repo.ID)
	equal(t, event.GetIssue().Body, nil)

	equal(t, w.issue.Label("maintainer", "colony"), githubsim.Delivery{})
	w.Redeliver(d)
	equal(t, w.Deliveries(), []githubsim.Delivery{d, d})
}

func TestPeopleCauseEventsInOrder(t *testing.T) {
	w := newWorld(t)
	w.issue.Label("triage[bot]", "bug")
	w.issue.Unlabel("maintainer", "bug")
	w.issue.Edit("reporter", "The list is too short", "By one")
	w.issue.Comment("reporter", "Ping")
	_, err := w.issue.EditComment("reporter", w.issue.Comments()[0].ID, "Pong")
	check(t, err)
	w.issue.Close("maintainer")
	w.issue.Reopen("maintainer")
	w.commit("main", githubsim.Files{"a.txt": "a\n"})
	equal(t, summaries(t, w.Deliveries()), []string{
		"issues/labeled by Bot", "issues/unlabeled by User", "issues/edited by User",
		"issue_comment/created by User", "issue_comment/edited by User",
		"issues/closed by User", "issues/reopened by User", "push/ by User",
	})
}

func TestTheAppHearsOfItsOwnWrites(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	sha := w.commit("topic", githubsim.Files{"b.txt": "b\n"})
	check(t, w.comment("Working"))
	check(t, w.send(http.MethodPost, "shop/issues/2/labels", []string{"colony"}))
	check(t, w.send(http.MethodPost,
		"shop/pulls/2/reviews", github.PullRequestReviewRequest{Event: new("COMMENT"), Body: new("Fine")}))
	check(t, w.send(http.MethodPost,
		"shop/check-runs", github.CreateCheckRunOptions{Name: "Colony", HeadSHA: sha, Conclusion: new("success")}))
	w.Close()
	equal(t, slices.Sorted(slices.Values(summaries(t, w.Deliveries()))), []string{
		"check_run/completed by Bot", "check_run/created by Bot", "issue_comment/created by Bot",
		"pull_request/labeled by Bot", "pull_request/opened by Bot", "pull_request/synchronize by User",
		"pull_request_review/submitted by Bot", "push/ by User", "push/ by User",
	})
}

func TestCommentOnAPullRequestSaysSo(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	conversation, err := w.repo.Issue(2)
	check(t, err)
	equal(t, parse[*github.IssueCommentEvent](t, conversation.Comment("maintainer", "Ping")).GetIssue().IsPullRequest(),
		true)
	equal(t, parse[*github.IssueCommentEvent](t, w.issue.Comment("maintainer", "Ping")).GetIssue().IsPullRequest(), false)
}

func TestHeldDeliveriesCanBeReordered(t *testing.T) {
	w := newWorld(t)
	stop := w.HoldDeliveries()
	w.issue.Label("maintainer", "colony")
	check(t, w.comment("Working"))
	equal(t, len(w.Deliveries()), 0)

	for _, d := range slices.Backward(stop()) {
		w.Redeliver(d)
	}
	w.issue.Close("maintainer")
	equal(t, summaries(t, w.Deliveries()),
		[]string{"issue_comment/created by Bot", "issues/labeled by User", "issues/closed by User"})
}

func TestOnlySubscribedEventsAreSent(t *testing.T) {
	w := newWorldWith(t, githubsim.Options{Events: []string{"issues"}})
	equal(t, w.eventsOf(func() {
		w.issue.Comment("reporter", "Ping")
		w.issue.Close("maintainer")
		sha := w.commit("main", githubsim.Files{"a.txt": "a\n"})
		check(t, w.repo.ReportCheck(sha, githubsim.CheckRun{Name: "lint"}))
	}), []string{"issues/closed", "check_run/created"}) // the latter comes with writing checks
}
