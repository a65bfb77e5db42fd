package stories

import (
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func (w *world) awaitLabels(repo *githubsim.Repo, want ...string) {
	w.Helper()
	w.await("Colony's labels", func() bool {
		return !slices.ContainsFunc(want, func(name string) bool {
			return !slices.ContainsFunc(repo.Labels(), func(l githubsim.Label) bool { return l.Name == name })
		})
	})
}

// With no public address, all of this goes by polling.
func TestInChromiumFromAnEmptyFolderToARetriedRun(t *testing.T) {
	w := newStoppedWorld(t, setting{
		files: githubsim.Files{
			".github/colony.yml": "runner: command\ncommand: [sh, -c, echo Reading greet.sh; exec simagent]\n" + useTestGate,
		},
		config: func(c *Config) { c.App, c.PollTick = App{}, 500*time.Millisecond },
	})
	b := w.openChromium()
	w.hub.Uninstall(w.hub.Owner)
	watched := make(chan struct{})
	w.script(implement, func(c call) part {
		if c.n > 1 {
			return edits(addTest + "; " + goodCode)
		}
		select {
		case <-watched:
		case <-w.Context().Done():
		}
		return says(answer{Status: "blocked", Summary: "The disk is full."})
	})
	w.colony = must(product.Start(w.Context(), w.config))

	b.open(w.colony.SetupURL, "Set up Colony")
	b.fill("organisation", "acme")
	b.awaitText("A private App lets only the organisation's members sign in")
	b.fill("public", " ") // the space bar ticks it
	b.press("#continue", "Colony will poll it")
	b.press("#back", "Step 1 of 3")
	b.expect(`document.querySelector("#organisation").value`, "acme")
	b.press("#continue", "Colony will poll it")
	b.awaitText("It will be public")
	b.press("#to-github", "Create GitHub App")
	if !w.hub.Manifest().Public {
		t.Error("the App is private")
	}
	b.press("#create", "Install")
	b.press("#install", "Sign in to Colony")
	b.signIn(maintainer, "acme/greeter")
	w.awaitLabels(w.repo, "colony", "colony/working", "colony/waiting", "colony/needs-human")

	b.open(w.colony.URL, "No runs yet")
	issue := w.labelledIssue()
	b.awaitText("Greet by name")
	b.open(w.colony.URL+"/runs/1", "Greet by name")
	inPage(b, chromedp.Evaluate[bool]("window.unreloaded = true"))
	w.awaitCall(implement, 1)
	b.awaitText("Reading greet.sh")
	close(watched)
	b.awaitText("The disk is full.")
	if !inPage(b, chromedp.Evaluate[bool]("window.unreloaded === true")) {
		t.Error("the page was reloaded, and not updated")
	}
	w.settle()
	issue.expectComment("The disk is full.")
	b.press("#retry", "Pull request #2")
	w.expectText("the run's page", b.text(), `+echo "Hello, $1"`, "It does what was asked.")
	w.settle()
	w.expectPull()
	w.expectCalls(plan, implement, implement, review, decide)

	if slices.ContainsFunc(w.hub.Deliveries(), func(d githubsim.Delivery) bool { return d.Status != 0 }) {
		t.Error("a webhook was delivered")
	}
	w.await("a round of polling that costs nothing of the rate limit", func() bool {
		polls := slices.DeleteFunc(w.hub.Requests(), func(r githubsim.Request) bool { return r.Installation == 0 })
		return !slices.ContainsFunc(polls[len(polls)-8:], func(r githubsim.Request) bool {
			return r.Status != http.StatusNotModified
		})
	})
}

func TestTheSetUpLinkWorksOnceAndItsCredentialsOutlastARestart(t *testing.T) {
	const public = "https://colony.test"
	w := newStoppedWorld(t, setting{settings: "label: agent\n"})
	w.hub.Uninstall(w.hub.Owner)
	address := freeAddress()
	serve := func() (*syncBuffer, func()) {
		cmd, out := w.command("serve"), &syncBuffer{}
		cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "COLONY_GITHUB_") })
		cmd.Env, cmd.Stdout = append(cmd.Env, "COLONY_PUBLIC_URL="+public, "COLONY_LISTEN="+address), out
		return out, w.background(cmd)
	}
	out, stop := serve()
	w.await("the link", func() bool { return strings.HasSuffix(out.String(), "\n\n") })
	token := submatch(regexp.MustCompile(public+`/setup\?token=(\w{26})`), out.String())
	g := w.newGuest("http://" + address)
	g.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	g.get("/", http.StatusServiceUnavailable, "Open the link")
	g.get("/readyz", http.StatusOK)
	g.get("/setup?token=guess", http.StatusForbidden)
	g.post("/setup", url.Values{"site": {w.hub.URL}}, http.StatusForbidden)
	g.get("/setup/finish?code=x&state=guess", http.StatusForbidden)
	g.get("/setup?token="+token, http.StatusOK)
	action := func(p webPage) string {
		own := html.UnescapeString(submatch(regexp.MustCompile(`action="([^"]*)"`), p.source))
		return g.post(own, p.form(), http.StatusTemporaryRedirect).header.Get("Location")
	}
	for _, typed := range []struct{ organisation, site, want string }{
		{"", "", "https://github.com/settings/apps/new?"},
		{" @acme ", "www.GitHub.com/", "https://github.com/organizations/acme/settings/apps/new?"},
		{"https://github.com/acme/", "", "https://github.com/organizations/acme/settings/apps/new?"},
		{"https://github.com/orgs/acme/people", "", "https://github.com/organizations/acme/settings/apps/new?"},
		{"acme", "https://git.example.com/acme", "https://git.example.com/organizations/acme/settings/apps/new?"},
	} {
		page := g.post("/setup", url.Values{"token": {token}, "organisation": {typed.organisation}, "site": {typed.site}},
			http.StatusOK)
		w.expectText("the form's action", action(page), typed.want)
	}
	g.post("/setup", url.Values{"token": {token}, "organisation": {"Acme Inc."}}, http.StatusBadRequest,
		"as it stands in its address")

	handover := g.post("/setup", url.Values{"token": {token}, "organisation": {"acme"}, "site": {w.hub.URL}},
		http.StatusOK, "only members of acme can sign in")
	created := g.post(w.hub.URL+"/settings/apps", g.post(action(handover), handover.form(), http.StatusOK).form(),
		http.StatusFound)
	m := w.hub.Manifest()
	if m.Hook.URL != public+hookPath || !*m.Hook.Active || m.Public ||
		!slices.Equal(m.Events, product.Events) {
		t.Errorf("the manifest is %+v", m)
	}
	finish := strings.TrimPrefix(created.header.Get("Location"), public)
	w.expectText("the next step", g.get(finish, http.StatusSeeOther).header.Get("Location"),
		w.hub.URL, "/installations/new")
	w.hub.SetWebhookURL(g.site + hookPath) // as the operator's proxy would have it
	g.get(finish, http.StatusGone)
	g.get("/setup?token="+token, http.StatusGone, "This link has been used.")
	if mode := must(os.Stat(filepath.Join(w.config.DataDir, credentialsFile))).Mode(); mode != 0o600 {
		t.Errorf("the credentials have mode %v", mode)
	}
	if delivery := w.hub.Install(w.hub.Owner); delivery.Status != http.StatusAccepted {
		t.Errorf("with no restart, a webhook got %d (%v)", delivery.Status, delivery.Err)
	}
	w.awaitLabels(w.repo, "agent", "colony/working")
	stop()

	out, stop = serve()
	w.await("the restart", func() bool { return strings.Count(w.log.String(), `"msg":"serving"`) == 2 })
	w.expectText("the cookie", g.get("/sign-in", http.StatusSeeOther).header.Get("Set-Cookie"), "HttpOnly",
		"Secure", "SameSite=Lax")
	issue := w.openIssue()
	issue.Comment(maintainer, "/colony help")
	w.await("an answer", func() bool { return len(issue.byColony(false)) > 0 })
	issue.expectComment("/colony build")
	stop()
	w.expectNoText("the output", out.String()+w.log.String(), token, w.hub.ClientSecret, w.hub.WebhookSecret, "/setup?")
}

func TestLosingARepositoryCancelsItsRun(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(plan, hangs())
	db := w.database()
	for i, loss := range []struct {
		name string
		lose func(*githubsim.Repo) githubsim.Delivery
	}{
		{"removed", (*githubsim.Repo).RemoveFromInstallation},
		{"archived", (*githubsim.Repo).Archive},
		{"deleted", (*githubsim.Repo).Delete},
		{"sold", func(r *githubsim.Repo) githubsim.Delivery { return r.Transfer("stranger") }},
		{"uninstalled", func(r *githubsim.Repo) githubsim.Delivery { return w.hub.Uninstall(r.Owner) }},
	} {
		repo := w.addRepo(loss.name, setting{settings: "gates: {}\n"})
		w.watch(repo.OpenIssue(maintainer, "Greet by name", "In `greet.sh`.")).Label(maintainer, "colony")
		w.awaitCall(plan, i+1)
		loss.lose(repo)
		w.settle()
		var state, reason string
		err := db.QueryRow(`SELECT state, reason FROM run WHERE repository_id = $1`, repo.ID).Scan(&state, &reason)
		if err != nil || state != "cancelled" || !strings.Contains(reason, "no longer has access") {
			t.Errorf("%s: the run is %s: %s (%v)", loss.name, state, reason, err)
		}
	}

	// Installing again brings nothing back by itself, but puts right what GitHub shows.
	w.hub.Install(w.hub.Owner)
	w.settle()
	w.threads[4].expectStatus("no longer has access")
	w.expectNoText("the labels", strings.Join(w.threads[4].Labels(), " "), "colony/")
	w.expectCalls(plan, plan, plan, plan, plan)
}

func TestARunOutlastsASuspensionANewNameAndANewOwner(t *testing.T) {
	w := newWorld(t, setting{config: func(c *Config) { c.Owners = []string{"acme", "parent"} }})
	w.hub.Install("parent")
	w.on(plan, hangs(), says(oneTask))
	w.script(implement, func(c call) part {
		if len(c.results) == 0 {
			w.repo.Rename("welcomer")
		}
		return edits(addTest + "; " + goodCode)
	})
	w.script(review, func(c call) part {
		if c.n == 1 {
			w.repo.Transfer("parent")
		}
		return says(approval)
	})
	issue := w.labelledIssue()
	w.awaitCall(plan, 1)
	w.hub.Suspend(w.hub.Owner)
	w.settle()
	w.printed(w.command("status"), 0, "Needs a person", "acme/greeter#1 build suspension")
	w.expectCalls(plan)

	w.hub.Unsuspend(w.hub.Owner)
	w.settle()
	w.expectPull()
	issue.expectLabels("colony")
	w.expectCalls(plan, plan, implement, review, decide)
	w.printed(w.command("status"), 0, "parent/welcomer#1 build opened")
}
