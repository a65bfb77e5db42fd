package githubsim_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestFailedDeliveriesCanBeFoundAndSentAgain(t *testing.T) {
	w := newWorld(t) // whose issue was opened while there was no URL
	w.SetChaos(githubsim.Chaos{Drop: 1})
	lost := w.issue.Label("maintainer", "colony")
	w.SetChaos(githubsim.Chaos{})
	w.issue.Close("maintainer")
	list := func(cursor string) (*github.HookDelivery, string) {
		page, resp, err := w.app.Apps.ListHookDeliveries(t.Context(), &github.ListCursorOptions{PerPage: 1, Cursor: cursor})
		check(t, err)
		return page[0], resp.Cursor
	}
	newest, cursor := list("")
	equal(t, newest.GetStatus(), "OK")
	failed, cursor := list(cursor)
	equal(t, []string{failed.GetGUID(), failed.GetStatus(), cursor}, []string{lost.GUID, "failed to connect", ""})

	_, resp, _ := w.app.Apps.RedeliverHookDelivery(t.Context(), failed.GetID())
	equal(t, resp.StatusCode, http.StatusAccepted)
	w.Deliveries()
	again, _ := list("")
	equal(t, fmt.Sprintln(again.GetGUID(), again.GetStatus(), again.GetRedelivery()), lost.GUID+" OK true\n")
}

func TestWebhookURLsTakeTurns(t *testing.T) {
	w := newWorld(t)
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer down.Close()
	up := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer up.Close()
	w.SetWebhookURLs(up.URL, down.URL)
	for _, want := range []int{http.StatusOK, 0, http.StatusOK} {
		equal(t, w.issue.Comment("reporter", "Ping").Status, want)
	}
}

func TestChaosAmongWebhooks(t *testing.T) {
	w := newWorld(t)
	w.SetChaos(githubsim.Chaos{Repeat: 1, MaxDelay: time.Millisecond})
	d := w.issue.Close("maintainer")
	equal(t, w.Deliveries(), []githubsim.Delivery{d, d})
	w.SetChaos(githubsim.Chaos{Delay: 1, MaxDelay: 1000 * time.Hour})
	equal(t, w.issue.Reopen("maintainer").Status, 0)
	equal(t, w.Mishaps(), map[githubsim.Mishap]int{githubsim.MishapRepeat: 1, githubsim.MishapDelay: 1})
}

func TestChaosAmongRequests(t *testing.T) {
	w := newWorld(t)
	c := w.clone()
	for chaos, applied := range map[githubsim.Chaos]int{
		{FailBefore: 1}: 0, {FailAfter: 1}: 1, {CutAfter: 1}: 1, {RateLimit: 1}: 0,
		{SecondaryLimit: 1}: 0, {ExpireToken: 1}: 0,
	} {
		before := len(w.issue.Comments())
		w.api = w.withToken(w.token(nil))
		w.SetChaos(chaos)
		wantError(t, w.comment("Hello"), "")
		w.SetChaos(githubsim.Chaos{})
		equal(t, len(w.issue.Comments())-before, applied)
	}
	equal(t, len(w.Mishaps()), 6)
	w.SetChaos(githubsim.Chaos{SecondaryLimit: 1})
	c.wantFailure("429", "fetch")
}

func TestASeedRepeatsItsChaos(t *testing.T) {
	w := newWorld(t)
	token := w.token(nil)
	statuses := func() (all []int) {
		w.SetChaos(githubsim.Chaos{Seed: 7, FailBefore: 0.5})
		for range 20 {
			all = append(all, w.call(token, http.MethodGet, "/repos/acme/shop", "").status)
		}
		return all
	}
	equal(t, statuses(), statuses())
}

func TestTheHookSurroundsEachWrite(t *testing.T) {
	w := newWorld(t)
	c := w.clone()
	c.commit("a.txt", "a\n")
	calls := make(chan string, 10)
	w.OnWrite(func(name string, after bool) bool {
		calls <- fmt.Sprintln(name, after, len(w.issue.Comments()))
		return false
	})
	w.token(nil)
	w.graphQL(queuedQuery, inShop+`"number":1`)
	check(t, w.comment("Hello"))
	c.git("push")
	w.graphQL(enqueueMutation, `"id":"none"`)
	for _, want := range []string{
		"issues/create-comment false 0", "issues/create-comment true 1", "git/push false 1", "git/push true 1",
		"graphql/Enqueue false 1", "graphql/Enqueue true 1",
	} {
		equal(t, <-calls, want+"\n")
	}

	w.OnWrite(func(string, bool) bool { return true })
	wantError(t, w.comment("Never made"), "")
	equal(t, len(w.issue.Comments()), 1)
}

func TestAFaultCanBeForOneInstallation(t *testing.T) {
	w := newWorld(t)
	plans := w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "plans"})
	w.Inject(githubsim.Fault{Installation: plans.InstallationID, Status: http.StatusBadGateway})
	check(t, w.comment("Hello"))
	w.Inject(githubsim.Fault{Installation: w.repo.InstallationID, Status: http.StatusServiceUnavailable})
	wantRefusal(t, w.comment("Hello"), http.StatusServiceUnavailable, "")
}
