package stories

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func (w *world) ask(title string) *thread {
	w.Helper()
	issue := w.watch(w.repo.OpenIssue(maintainer, title, "In `greet.sh`."))
	issue.Label(maintainer, "colony")
	w.settle()
	return issue
}

func TestInChromiumALeadFindsRunsAndWhatTheyCost(t *testing.T) {
	w := newWorld(t, setting{settings: straightToWork + "max_fix_iterations: 0\n"})
	w.on(implement, says(answer{Status: "question", Summary: "**Which** greeting?"}), edits(addTest+"; "+goodCode),
		edits(addTest+"; "+goodCode), says(answer{Status: "blocked", Summary: "The disk is full."}))
	w.on(review, says(approval), objects(finding{"greet.sh", 1, "blocker", "It shouts."}))
	w.on(decide, says(goAhead), says(answer{Verdict: "no_go", Summary: "It still shouts."}))
	stuck := w.ask("Wave 100% of the time")
	stuck.expectComment("greeting?")
	w.ask("Greet by name")
	good := w.expectPull()
	loud := w.ask("Greet loudly")
	loud.expectComment("NO-GO")
	loud.say("/colony deliver")
	w.expectPull()
	w.ask("Greet in French").expectComment("The disk is full.")

	b := w.atDashboard()
	b.expectRuns("#stopped", "1,4") // a question comes first, however old
	b.follow("#stopped .count", "Filters")
	b.expectRuns("#found", "1,4")
	b.open(w.colony.URL, "Ended lately")
	w.expectNoText("the overview", b.text(), "**")
	b.expect(`document.querySelector("#run-3 .badge").innerText`, "not ready")
	b.expect(`document.querySelector("#run-3 .badge").matches(".good")`, "false")

	// The list keeps itself current, and a run's page sees the merge.
	b.open(w.colony.URL+"/runs", "Greet in French")
	stuck.say("/colony cancel")
	b.awaitText("cancelled")
	b.open(w.colony.URL+"/runs/2", "Pull request #")
	must(w.repo.MergePullRequest(maintainer, good.Number))
	b.awaitText("merged")
	b.open(w.colony.URL, "Ended lately")
	b.expect(`document.querySelector("#ended li[id=run-1] ~ li[id=run-3]") !== null`, "true")

	b.open(w.colony.URL+"/runs", "Greet in French")
	b.fill("q", "greet LOUD")
	b.follow("#search", "Greet loudly")
	b.expectRuns("#found", "3")
	b.expect(`new URLSearchParams(location.search).get("q")`, "greet LOUD")
	day := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	for query, want := range map[string]string{
		"q=%25": "1", "q=acme/greeter%231": "1", "q=nothing": "", "outcome=merged": "2",
		"cause=obstacle": "4", "had=deliver": "3,2",
		"person=" + maintainer: "4,3,2,1", "person=" + outsider: "", fmt.Sprint("q=French&repo=", w.repo.ID): "4",
		"from=" + day(-1) + "&to=" + day(1): "4,3,2,1", "from=" + day(2): "", "to=" + day(-2): "",
	} {
		b.open(w.colony.URL+"/runs?"+query, "Runs")
		b.expectRuns("#found", want)
	}
	b.open(w.colony.URL+"/runs?from="+day(1)+"&to="+day(0), "The first day is after the last.")

	b.open(w.colony.URL+"/ledger", "Merged pull requests")
	w.expectText("the ledger", b.text(), "By repository", "by route", "by the builder's model")
	b.expect(`document.querySelector("#merged a").pathname`, "/runs/2")
	b.follow(`.tiles a[href*="outcome=merged"]`, "Greet by name")
	b.expectRuns("#found", "2")
}

func TestInChromiumNothingThatALeadTypesIsLost(t *testing.T) {
	w := newWorld(t, setting{
		settings: "plan_approval: true\nphases: {review: false}\n", config: func(c *Config) { c.Listen = freeAddress() },
	})
	w.on(plan, says(answer{Status: "question", Summary: "Which **greeting**?"}),
		says(answer{Status: "question", Summary: "In which language?"}), says(oneTask))
	released := make(chan struct{})
	w.script(implement, func(call) part {
		select {
		case <-released:
		case <-w.Context().Done():
		}
		return edits(addTest + "; " + goodCode)
	})
	w.on(fix, edits("echo '# Be kind.' >>greet.sh"))
	b := w.atDashboard()
	b.press("#new", "What should be built?")
	b.fill("text", "Greet by name\nIn greet.sh.")
	b.press("#start", "Which greeting?")
	issue := w.watch(w.repo.Issues()[0])
	w.settle()
	issue.expectComment("greeting")
	w.expectText("the issue", issue.Title()+issue.Body(), "Greet by name", "In greet.sh.")

	b.eval(`document.querySelector("#text").value = "long ".repeat(14000)`)
	b.press("#send", "That is too long")
	b.expect(`document.querySelector("#typed").value.length >= 69999`, "true")

	// A double click sends a form twice.
	b.open(w.colony.URL+"/runs/1", "Which greeting?")
	b.fill("text", "Say hello.")
	b.eval(`fetch(standing.action, {method: "POST", body: new URLSearchParams(new FormData(standing))})`)
	b.follow("#send", "In which language?")
	w.settle()
	issue.expectComments("Say hello.", "In which language?")

	// Someone else answers first, while the lead has a draft, a selection and a link in focus.
	b.fill("text", "Keep it short.")
	b.eval(`getSelection().selectAllChildren(document.querySelector("h1"))`)
	b.eval(`document.querySelector("#heading a").focus()`)
	issue.say("/colony answer English.")
	b.awaitText("The plan:")
	issue.expectComment("/colony approve")
	b.expect(`[document.querySelector("#text").value, getSelection(), document.activeElement.innerText]`,
		"Keep it short.,Greet by name,acme/greeter")

	b.expect(`document.querySelector("#plan").open`, "true")
	b.follow("#approve", "Send the builder a message")
	w.awaitCall(implement, 1)
	w.expectText("the builder's prompt", w.callsOf(implement)[0].prompt, "Keep it short.")
	b.fill("text", "Be kind.")
	b.follow("#send", "the builder gets it with its next call")
	b.fill("text", "Or is it too late?")
	b.press("#cancel", "Cancel the run?")
	b.follow("#keep", "The builder · implement at work")
	b.expect(`document.querySelector("#text").value`, "Or is it too late?")
	close(released)
	b.awaitText("Pull request #2")
	w.settle()
	w.expectPull()
	issue.expectComments("Keep it short.", "Be kind.", "That is in ")
	w.expectText("the builder's next prompt", w.callsOf(implement, fix)[1].prompt, "Be kind.")

	w.stop()
	b.awaitText("Colony's server does not answer.")
	w.start()
	w.await("the page to recover", func() bool { return !strings.Contains(b.text(), "does not answer") })
}

func TestInChromiumARunSaysWhyItFailed(t *testing.T) {
	w := newWorld(t, setting{everyPhase: true, settings: "max_fix_iterations: 1\nphases: {learn: false}\n"})
	b := w.atDashboard()
	inPage(b, chromedp.EmulateViewport(375, 700))
	fitsAPhone := func() { b.expect(`document.documentElement.scrollWidth <= 375`, "true") }

	w.on(checkPlan, objects(finding{"greet.sh", 1, "blocker", "The plan forgets empty names."}))
	rejected := w.ask("Greet everyone")
	rejected.expectComment("did not pass its review")
	b.open(w.colony.URL+"/runs/1", "What the plan's review found")
	b.expect(`document.querySelector("#objections").innerText.includes("forgets empty names")`, "true")

	w.on(checkPlan, says(approval))
	w.on(implement, runs(badCode, answer{Status: "blocked", Summary: "The disk is full."}))
	w.ask("Greet some").expectComment("The disk is full.")
	b.open(w.colony.URL+"/runs/2", "so far, and not checked")
	b.press("#whole-diff", "The change")
	b.expect(`document.querySelector(".lines .added").innerText.trim()`, `+echo "Hello $1"`)
	fitsAPhone()
	b.press("#back", "The builder's conversation")

	w.on(implement, edits(addTest+"; "+badCode+"; echo 'echo "+strings.Repeat("wide", 99)+"' >>tests/hello.sh"))
	w.on(fix, edits("echo '# Still wrong.' >>greet.sh"))
	red := w.ask("Greet by name")
	red.expectComment("Red gates")
	b.open(w.colony.URL+"/runs/3", "Timeline")
	b.expect(`document.querySelector("#timeline tr.bad th").innerText`, "verify ✗")
	b.expect(`getComputedStyle(document.querySelector("#checks .output")).fontFamily.includes("monospace")`, "true")
	fitsAPhone()
	b.press(`#checks .links a:last-child`, "First error")
	fitsAPhone()
	b.press("#back", "Timeline")

	b.press("#cancel", "Cancel the run?")
	b.fill("text", "The wrong approach.")
	b.press("#sure", "Cancelled by maintainer.")
	w.settle()
	red.expectComment("The wrong approach.")
	w.expectNoText("the builder's conversation", b.text(), "wrong approach")
	red.Close(maintainer)
	b.open(w.colony.URL+"/runs/3", "is closed. To try again")
	b.expect(`document.querySelector("#retry")`, "null")

	w.on(checkPlan, objects(finding{"greet.sh", 1, "blocker", "It still forgets them."}))
	rejected.say("/colony cancel")
	rejected.say("/colony build")
	rejected.expectComment("did not pass its review")
	b.open(w.colony.URL+"/runs/1", "Run 4 came after it")
	b.open(w.colony.URL+"/runs/4", "Other runs on this work")
	b.expectRuns("#related", "1")
}

func TestInChromiumTheTabKeyReachesADoubtAndEverythingElse(t *testing.T) {
	w := pythonWorld(t, byDefault)
	w.on(implement, edits(rudely+"; sed -i s/Hello/Oi/ test_greet.py"))
	w.on(review, says(answer{Verdict: "approve", Summary: "Read.", Rulings: []ruling{{1, true, "It was asked for."}}}))
	w.build()
	w.expectPull()
	b := w.atDashboard()
	for path, says := range map[string]string{
		"/": "Ended lately", "/runs?outcome=succeeded": "Greet by name", "/runs/1": "finds it fine: It was asked for.",
		"/runs/1/calls/1": "Prompt", "/runs/1/files/change.diff": "The change", "/new": "New task", "/repos": "Check all",
		fmt.Sprint("/repos/", w.repo.ID): "Lessons", "/ledger": "Total spend", "/backtests": "None yet",
	} {
		b.open(w.colony.URL+path, says)
		b.eval(`window.unreached = new Set([...document.querySelectorAll(
			"a[href], button, select, textarea, summary, input:not([type=hidden])")].filter((e) => e.checkVisibility()))`)
		b.eval(`addEventListener("keyup", () => {
			if (getComputedStyle(document.activeElement).outlineStyle !== "none") unreached.delete(document.activeElement);
		})`)
		for presses := 0; presses < 200 && b.eval("unreached.size") != "0"; presses++ {
			inPage(b, chromedp.KeyEvent("\t"))
		}
		b.expect(`[...unreached].map((e) => location.pathname + e.outerHTML)`, "")
	}
}

func TestInChromiumRepositoriesAreShownAsTheyAre(t *testing.T) {
	w := newWorld(t, setting{config: func(c *Config) { c.Listen, c.Owners = freeAddress(), []string{"acme", "parent"} }})
	w.addRepo("untested", setting{settings: "gates: {}\n"})
	old := w.addRepo("old", setting{})
	w.hub.Install("parent")
	w.addRepo("guarded", setting{}).Transfer("parent")
	w.settle()
	old.Archive()
	w.settle()
	b := w.atDashboard()
	b.open(w.colony.URL+"/repos", "archived")
	b.press("#check", "2 of 3 ready")
	b.awaitText("untested")
	w.settle()

	must(w.database().Exec(`INSERT INTO memory (repository_id, kind, text, paths, number, noted_ms)
		VALUES ($1, 'lesson', $2, '[]', 1, 1)`, w.repo.ID, []byte("Quote every name.")))
	page := fmt.Sprint(w.colony.URL, "/repos/", w.repo.ID)
	b.open(page, "Quote every name.")
	b.press("#lessons button", "Colony notes one when")

	w.pushToMain(githubsim.Files{"tests/slow.sh": "sleep 600\n"})
	b.press("#check", "This is the last result.")
	w.stop()
	w.start()
	b.open(page, "sh test.sh")
	b.expect(`document.querySelector("h1 .badge").innerText`, "ready")

	// One installation that refuses, as under single sign-on, hides only its own repositories.
	id := w.count(`SELECT installation_id FROM repository WHERE name = 'guarded'`)
	lift := w.hub.Inject(githubsim.Fault{
		Path: fmt.Sprint("/user/installations/", id, "/"), Status: http.StatusForbidden,
		Message: "Resource protected by organization SAML enforcement.",
	})
	signInAgain := func(expected string) {
		b.press("header.top button", "Sign in to Colony")
		b.open(w.colony.URL+"/repos", "Sign in to Colony")
		b.signIn(maintainer, expected)
	}
	signInAgain("GitHub would not list the repositories of parent")
	b.awaitText("acme/greeter")
	lift()
	w.hub.Suspend("parent")
	signInAgain("The App is suspended on parent")
	w.expectNoText("the repositories", b.text(), "None yet", "guarded")
}

func TestInChromiumABacktestFromAnotherMachineIsShown(t *testing.T) {
	w := newWorld(t, setting{})
	b := w.atDashboard()
	stored := string(must(os.ReadFile("../../../testdata/formats/backtest1.json")))
	upload := func(content, expected string) {
		b.open(w.colony.URL+"/backtests", "Add one from another machine")
		b.eval(fmt.Sprintf(`((files) => (files.items.add(new File([%s], "result.json")), file.files = files.files))
			(new DataTransfer())`, must(json.Marshal(content))))
		b.press("#add", expected)
	}
	upload("{}", "That is not a backtest")
	upload(strings.Replace(stored, `"variant": "`, `"variant": "unlisted `, 1), "That is not a backtest")
	upload(stored, "With 95% intervals")
	b.open(w.colony.URL+"/backtests", "solved")
}

func TestInChromiumSetUpAndSignInRecover(t *testing.T) {
	w := newStoppedWorld(t, setting{config: func(c *Config) { c.App, c.Listen = App{}, freeAddress() }})
	b := w.openChromium()
	w.hub.Uninstall(w.hub.Owner)
	restart := func() {
		w.stop()
		w.colony = must(product.Start(w.Context(), w.config))
	}
	toStepTwo := func() {
		b.open(w.colony.SetupURL, "Set up Colony")
		b.fill("organisation", "https://github.com/orgs/acme/people")
		b.press("#continue", "will create it for acme")
	}
	restart()
	toStepTwo()
	restart()
	b.press("#to-github", "No App was created.")

	// Once the person is at GitHub, a restart loses nothing.
	toStepTwo()
	b.press("#to-github", "Create GitHub App")
	restart()
	b.press("#create", "Install")
	b.press("#install", "Sign in to Colony")

	w.hub.Inject(githubsim.Fault{Path: "/login/oauth/access_token", Status: http.StatusBadGateway, Times: 1})
	b.signIn(maintainer, "GitHub did not finish the sign-in.")
	w.expectNoText("the page", b.text(), "oauth2")

	w.config.Listen = freeAddress()
	restart()
	moved := "http://" + w.config.Listen
	w.hub.SetCallbackURL(moved + "/sign-in/finish")
	b.open(moved, moved+"/sign-in/finish")
	b.signIn(maintainer, "Overview")
	b.expect("location.origin", moved)
	b.open(moved+"/sign-in/finish?code=used&state=old", "Overview") // as Back does
}
