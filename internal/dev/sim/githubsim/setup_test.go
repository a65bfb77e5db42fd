package githubsim_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// site is only ever named in a redirect, which no test follows.
const site = "https://colony.example"

func (w *world) postManifest(m githubsim.Manifest) page {
	text, err := json.Marshal(m)
	check(w.t, err)
	return w.submit(http.MethodPost, "/organizations/rival/settings/apps/new?state=a%26b",
		url.Values{"manifest": {string(text)}})
}

func TestRegisteringAndInstalling(t *testing.T) {
	w := newWorld(t)
	m := githubsim.Manifest{
		URL: site, RedirectURL: site + "/created", SetupURL: site + "/installed",
		Hook:   githubsim.ManifestHook{URL: "http://localhost/hook", Active: new(false)},
		Events: []string{"issues"}, Permissions: githubsim.Permissions{"issues": "write"},
	}
	back := w.press(w.postManifest(m), "create", url.Values{}).sentTo(t, m.RedirectURL)
	equal(t, back.Get("state"), "a&b")
	equal(t, w.Manifest(), m)

	config, _, err := w.client(nil).Apps.CompleteAppManifest(t.Context(), back.Get("code"))
	check(t, err)
	equal(t, []string{config.GetPEM(), config.GetClientSecret(), config.GetOwner().GetLogin()},
		[]string{string(w.PrivateKey), w.ClientSecret, "rival"})
	equal(t, config.WebhookSecret, nil)
	_, _, err = w.client(nil).Apps.CompleteAppManifest(t.Context(), back.Get("code"))
	wantRefusal(t, err, http.StatusNotFound, "")
	app, _, err := w.app.Apps.Get(t.Context(), "")
	check(t, err)
	equal(t, app.Events, m.Events)
	equal(t, app.Permissions.Contents, nil)

	equal(t, w.eventsOf(func() {
		back = w.press(w.submit(http.MethodGet, "/github-apps/colony/installations/new", nil),
			"install", url.Values{}).sentTo(t, m.SetupURL)
	}), []string{"installation/created"})
	plans := w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "plans"})
	equal(t, back,
		url.Values{"installation_id": {strconv.FormatInt(plans.InstallationID, 10)}, "setup_action": {"install"}})
}

func TestManifestsThatGitHubRefuses(t *testing.T) {
	w := newWorld(t)
	for want, m := range map[string]githubsim.Manifest{
		`"url" wasn't supplied`:     {},
		"isn't reachable":           {URL: site, Hook: githubsim.ManifestHook{URL: w.URL}},
		"permissions: push":         {URL: site, Events: []string{"repository", "push"}},
		"permissions: installation": {URL: site, Events: []string{"installation"}},
	} {
		contains(t, w.postManifest(m).text, want)
	}
}

func TestSigningIn(t *testing.T) {
	w := newWorld(t)
	secret := w.createRepo(githubsim.RepoOptions{Name: "secret", Private: true})
	w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "plans", Private: true})
	secret.Grant("ada", "maintain")
	w.SetCallbackURL(site + "/callback")
	challenge := sha256.Sum256([]byte("verifier"))
	authorize := func(redirect string) page {
		return w.submit(http.MethodGet, "/login/oauth/authorize", url.Values{
			"client_id": {w.ClientID}, "redirect_uri": {redirect}, "state": {"s"},
			"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
		})
	}
	signIn := func(verifier string) url.Values {
		back := w.press(authorize(site+"/callback"), "authorize", url.Values{"login": {"ada"}}).sentTo(t, site+"/callback")
		equal(t, back.Get("state"), "s")
		form := url.Values{
			"client_id": {w.ClientID}, "client_secret": {w.ClientSecret}, "code": {back.Get("code")},
			"code_verifier": {verifier},
		}
		reply, err := url.ParseQuery(w.submit(http.MethodPost, "/login/oauth/access_token", form).text)
		check(t, err)
		again := w.request(http.MethodPost, w.URL+"/login/oauth/access_token", form.Encode(), "Accept", "application/json")
		equal(t, again.status, http.StatusOK)
		contains(t, again.text, `"error":"bad_verification_code"`)
		return reply
	}
	equal(t, authorize(site+"/callback/more").status, http.StatusBadRequest)
	equal(t, signIn("wrong").Get("error"), "bad_verification_code")

	token := signIn("verifier").Get("access_token")
	read := func(path string) string { return w.call(token, http.MethodGet, path, "").text }
	repos := fmt.Sprintf("/user/installations/%d/repositories", secret.InstallationID)
	contains(t, read("/user"), `"login":"ada"`)
	contains(t, read("/user/installations"), `"total_count":1`)
	contains(t, read(repos), `"permissions":{"admin":false,"maintain":true,"push":true,"triage":true,"pull":true}`)
	secret.Grant("ada", "")
	equal(t, strings.Contains(read(repos), "acme/secret"), false)
	w.RevokeTokens("ada")
	contains(t, read("/user"), "Bad credentials")
}

func TestAPersonalTokenActsWithinItsRole(t *testing.T) {
	w := newWorld(t)
	token := w.PersonalToken("ada")
	c := clone{t, t.TempDir()}
	c.git("clone", strings.Replace(w.repo.CloneURL, "://", "://ada:"+token+"@", 1), ".")
	c.commit(".github/workflows/ci.yml", "on: push\n")
	c.wantFailure("403", "push", "origin", "HEAD:topic")
	open := func() page {
		return w.call(token, http.MethodPost, "/repos/acme/shop/pulls", `{"title":"Add CI","head":"topic","base":"main"}`)
	}
	equal(t, open().status, http.StatusForbidden)

	w.repo.Grant("ada", "write")
	w.ExpireTokens()
	c.git("push", "origin", "HEAD:topic")
	equal(t, w.repo.Pushes()[0].Pusher, "ada")
	contains(t, open().text, `"login":"ada"`)
	for _, path := range []string{
		"", "/issues/1/comments", "/pulls/2", "/commits/topic/check-runs", "/commits/topic/status", "/actions/runs",
	} {
		equal(t, w.call(token, http.MethodGet, "/repos/acme/shop"+path, "").status, http.StatusOK)
	}
}
