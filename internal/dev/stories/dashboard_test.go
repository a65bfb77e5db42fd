package stories

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestInChromiumAPersonHasOnlyTheRepositoriesThatGitHubGivesThem(t *testing.T) {
	w := newWorld(t, setting{settings: "gates: {}\n", repo: githubsim.RepoOptions{Private: true}})
	b := w.openChromium()
	w.on(plan, says(answer{Status: "question", Summary: "Which greeting?"}))
	issue := w.build()
	issue.expectComment("Which greeting?")
	w.repo.Grant(outsider, "read")
	own := w.addRepo("toy", setting{})
	own.Grant(outsider, "write")
	w.hub.SetCallbackURL(w.colony.URL + "/sign-in/finish")
	own.RemoveFromInstallation()
	own.AddToInstallation()
	w.settle()

	b.open(w.colony.URL+"/runs/1", "Sign in to Colony")
	b.signIn(outsider, "Not found")
	for _, page := range []struct{ path, says string }{
		{"/", "No runs yet"}, {"/runs", "There are none"}, {"/ledger", "Nothing was spent"}, {"/runs/1/calls/1", "Not found"},
		{"/runs/1/files/change.diff", "Not found"},
		{fmt.Sprint("/repos/", w.repo.ID), "Not found"}, {fmt.Sprint("/runs?repo=", w.repo.ID), "Not found"},
		{"/runs?q=name", "There are none"}, {"/runs?person=" + maintainer, "There are none"}, {"/backtests", "None yet"},
		{"/new", "acme/toy"}, {"/repos", "acme/toy"},
	} {
		b.open(w.colony.URL+page.path, page.says)
		w.expectNoText(page.path, b.text(), "greeter", "Greet", "greeting")
	}
	// A form of their own, with its good token, sent somewhere else.
	inPage(b, chromedp.Evaluate[string](`document.querySelector("#check").form.action = "/runs/1/cancel"`))
	b.press("#check", "Not found")

	// A page that was opened while they could write is no use once they cannot.
	w.repo.Grant(outsider, "write")
	b.press("header.top button", "Sign in to Colony")
	b.open(w.colony.URL+"/runs/1", "Sign in to Colony")
	b.signIn(outsider, "Which greeting?")
	w.repo.Grant(outsider, "read")
	b.press("#cancel", "Not found")
	w.settle()
	issue.expectLabels("colony", "colony/needs-human")
}

// hostileText would be markup in a page, an escape sequence in a terminal, and backwards in both.
const hostileText = "<img src=x onerror=alert(1)>\x1b[2J\u202e"

func (w *world) expectOnlyText(what, source string) {
	w.Helper()
	w.expectText(what, source, "&lt;img src=x")
	w.expectNoText(what, source, "<img src=x", "\x1b", "\u202e")
}

func TestTheDashboardsButtonsAndPages(t *testing.T) {
	w := newWorld(t, setting{stopClock: true, settings: "plan_approval: true\n"})
	planned := oneTask
	planned.Summary, planned.PRD, planned.Tasks = "Plan "+hostileText, hostileText, []task{{hostileText, hostileText}}
	w.on(plan, says(answer{Status: "question", Summary: "Which? " + hostileText}), says(planned))
	w.on(implement, hangs(), runs(addTest+"; "+goodCode+"; echo '# "+hostileText+"' >>greet.sh",
		answer{Status: "done", Summary: hostileText}))
	w.on(review,
		says(answer{
			Verdict: "approve", Summary: hostileText, Findings: []finding{{"greet.sh", 1, "suggestion", hostileText}},
		}))
	issue := w.watch(w.repo.OpenIssue(maintainer, "Greet "+hostileText, "In `greet.sh`. "+hostileText))
	issue.Label(maintainer, "colony")
	w.settle()
	issue.expectComment("Which?")

	w.newGuest(w.colony.URL).post("/runs/1/cancel", nil, http.StatusUnauthorized, "the App may be private")
	g := w.signedIn()
	begun := w.newGuest(w.colony.URL).get("/sign-in", http.StatusOK).at.String() + "&login=" + outsider
	w.newGuest(w.colony.URL).get(begun, http.StatusForbidden, "began in another browser", "Make public")
	g.get(begun, http.StatusOK, maintainer+" Sign out")
	overview := g.get("/", http.StatusOK, "Needs a person 1 question Greet")
	w.expectOnlyText("the overview", overview.source)
	policy := overview.header.Get("Content-Security-Policy")
	w.expectText("the policy", policy, "default-src 'none'", "script-src 'self';",
		"frame-ancestors 'none'", "form-action 'self'")
	w.expectNoText("the policy", policy, "unsafe", "*", "http")

	asking := g.get("/runs/1", http.StatusOK, "Your answer").form()
	g.post("/runs/1/cancel", url.Values{"stops": asking["stops"]}, http.StatusForbidden, "Nothing was done")
	w.signedIn().post("/runs/1/cancel", asking, http.StatusForbidden)
	g.header.Set("Origin", "http://127.0.0.1:1")
	g.post("/runs/1/cancel", asking, http.StatusForbidden)
	g.header.Del("Origin")
	g.get("/runs/1/cancel", http.StatusNotFound)
	g.post("/runs/1/merge", asking, http.StatusNotFound)
	g.post("/runs/1/answer", asking, http.StatusBadRequest, "Nothing was typed")
	g.post("/runs/1/approve", asking, http.StatusConflict, "no plan is waiting")
	asking.Set("text", "Say\r\nhello.")
	g.post("/runs/1/answer", asking, http.StatusOK)
	w.settle()
	issue.expectComments("On the dashboard, `maintainer` answered", "/colony approve")
	w.expectText("the second prompt", w.callsOf(plan)[1].prompt, "Say\nhello.")

	g.post("/runs/1/approve", asking, http.StatusConflict, "has moved on") // from a page that did not show the plan
	press := func(verb string, texts ...string) {
		t.Helper()
		page := g.get("/runs/1", http.StatusOK)
		w.expectText("the buttons", page.source, `action="/runs/1/`+verb+`"`)
		g.post("/runs/1/"+verb, page.form(), http.StatusOK, texts...)
	}
	press("approve")
	w.awaitCall(implement, 1)
	g.get("/", http.StatusOK, "Running 1 implement Greet")
	press("pause", "Paused by maintainer.")
	press("resume")
	w.settle()
	w.expectPull()

	page := g.get("/runs/1", http.StatusOK, "Pull request #2", "Timeline", "passed test", "approves", `+echo "Hello, $1"`,
		"approved by maintainer", "This run $")
	_, listed, _ := strings.Cut(page.source, `id="checks"`) // past the conversation, which links to some calls too
	links := regexp.MustCompile(`href="(/runs/1/(?:calls|files)/[^"]+)"`).FindAllStringSubmatch(listed, -1)
	calls := w.callsOf()
	for _, link := range links {
		linked := g.get(link[1], http.StatusOK)
		if strings.Contains(link[1], "/files/") {
			w.expectNoText(link[1], linked.source, "<img src=x", "\x1b", "\u202e")
			raw := g.get(link[1]+"?raw", http.StatusOK).header
			w.expectText(link[1], raw.Get("Content-Type")+raw.Get("X-Content-Type-Options"), "text/plain", "nosniff")
			continue
		}
		w.expectOnlyText(link[1], linked.source)
		prompt := webPage{source: submatch(regexp.MustCompile(`(?s)<pre id="prompt"[^>]*>(.*?)</pre>`), linked.source)}.text()
		want := strings.Join(strings.Fields(strings.NewReplacer("\x1b", `\x1b`, "\u202e", `\u202e`).Replace(calls[0].prompt)),
			" ")
		if prompt != want {
			t.Errorf("%s shows the prompt\n%s\nand the model was sent\n%s", link[1], prompt, want)
		}
		calls = calls[1:]
	}
	if len(calls) > 0 {
		t.Errorf("%d calls have no link", len(calls))
	}
	repo := fmt.Sprint("/repos/", w.repo.ID)
	for _, path := range []string{"/runs/1", "/runs", "/runs?group=ended", repo} {
		w.expectOnlyText(path, g.get(path, http.StatusOK).source)
	}
	g.get("/runs?before=1", http.StatusOK, "There are none")
	g.get("/runs/one", http.StatusNotFound)
	g.get("/ledger?month=May", http.StatusBadRequest, "is not a month")
	w.dateOutcomes()
	g.get("/ledger", http.StatusOK)
	g.get("/ledger?month="+storyMonth, http.StatusOK, "By phase", "Repositories active 1")
	g.get("/ledger.csv?month="+storyMonth, http.StatusOK, "Repositories active,Value,1")

	g.post("/repos/check", g.get("/repos", http.StatusOK, "not checked acme/greeter").form(), http.StatusOK)
	w.await("the check", func() bool { return strings.Contains(g.get("/repos", http.StatusOK).text(), "1 of 1 ready") })
	must(w.database().Exec(`INSERT INTO memory (repository_id, kind, text, paths, number, noted_ms)
		VALUES ($1, 'lesson', $2, '[]', 1, 1)`, w.repo.ID, []byte("Quote "+hostileText)))
	w.expectOnlyText(repo, g.get(repo, http.StatusOK, "ok gate test sh test.sh", "Lessons 1 Quote <img").source)

	// Cancelling, and then retrying, carries on with the run.
	w.on(plan, hangs())
	second := w.labelledIssue()
	w.awaitCall(plan, 3)
	cancel := func(from webPage) webPage {
		asked := g.post("/runs/2/cancel", from.form(), http.StatusOK, "Cancel the run?")
		return g.post("/runs/2/cancel", asked.form(), http.StatusOK, "Cancelled by maintainer.")
	}
	revived := g.post("/runs/2/retry", cancel(g.get("/runs/2", http.StatusOK)).form(), http.StatusOK, "revived")
	cancel(revived)
	w.settle()
	second.expectStatus("Cancelled by maintainer.")

	w.hub.RevokeTokens(maintainer)
	g.post("/runs/2/retry", revived.form(), http.StatusUnauthorized, "Sign in")
}

func TestACheckRunLinksToItsRunsPage(t *testing.T) {
	address := freeAddress()
	w := newWorld(t, setting{
		settings: quick, config: func(c *Config) { c.Listen, c.PublicURL = address, "http://"+address },
	})
	w.repo.SetRules("main", githubsim.Rules{MergeQueue: true})
	w.ownPull()
	pull := w.theirPull(githubsim.PullOptions{})
	pull.say("/colony review")
	must(w.repo.Enqueue(maintainer, pull.Number))
	w.settle()

	g, checks := w.signedIn(), w.repo.CheckRuns()
	subjects := []string{"#1 on GitHub", "#3 on GitHub", "#3 on GitHub"} // the last is the merge group's
	if len(checks) != len(subjects) {
		t.Fatalf("the check runs are %+v", checks)
	}
	for i, check := range checks {
		g.get(check.DetailsURL, http.StatusOK, subjects[i])
	}
}
