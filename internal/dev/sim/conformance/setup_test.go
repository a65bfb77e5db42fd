package conformance_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"testing"

	"github.com/google/go-github/v62/github"
)

func (w world) driveSetup(t *testing.T) {
	ctx := t.Context()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.FormValue("code"))
	}))
	defer site.Close()
	text := func(resp *http.Response, err error) string {
		t.Helper()
		check(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		check(t, err)
		return string(body)
	}
	//nolint:bodyclose // text does.
	post := func(path string, form url.Values) string { return text(http.PostForm(w.URL+path, form)) }

	manifest := fmt.Sprintf(`{"url": %[1]q, "redirect_url": %[1]q, "callback_urls": [%[1]q], "default_permissions": `+
		`{"issues": "write"}}`, site.URL)
	draft := regexp.MustCompile(`name="draft" value="(\w+)"`).FindStringSubmatch(post("/settings/apps/new",
		url.Values{"manifest": {manifest}}))
	_, _, err := w.app.Apps.CompleteAppManifest(ctx, post("/settings/apps", url.Values{"draft": {draft[1]}}))
	check(t, err)

	//nolint:bodyclose // text does.
	code := text(http.Get(w.URL + "/login/oauth/authorize?login=maintainer&client_id=" + w.ClientID))
	granted, err := url.ParseQuery(post("/login/oauth/access_token",
		url.Values{"client_id": {w.ClientID}, "client_secret": {w.ClientSecret}, "code": {code}}))
	check(t, err)
	person, err := github.NewClient(nil).WithAuthToken(granted.Get("access_token")).WithEnterpriseURLs(w.URL, w.URL)
	check(t, err)
	w.Suspend(owner)
	for _, path := range []string{"user", "user/installations", fmt.Sprintf("user/installations/%d/repositories",
		w.repo.InstallationID)} {
		req, err := person.NewRequest(http.MethodGet, path, nil)
		check(t, err)
		_, err = person.Do(ctx, req, nil)
		check(t, err)
	}
	w.Unsuspend(owner)

	w.repo.Rename("store")
	w.send(t, http.MethodGet, "labels", nil, nil)
	w.send(t, http.MethodPost, "issues/1/comments", github.IssueComment{Body: new("Moved")}, nil)
}

func (w world) driveDeliveries(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	w.SetWebhookURL(receiver.URL)
	defer w.SetWebhookURL("")
	w.Suspend(owner)
	w.Unsuspend(owner)
	check(t, w.repo.CreateBranch("release"))
	_, resp, err := w.app.Apps.ListHookDeliveries(t.Context(), &github.ListCursorOptions{PerPage: 1})
	check(t, err)
	older, _, err := w.app.Apps.ListHookDeliveries(t.Context(), &github.ListCursorOptions{Cursor: resp.Cursor})
	check(t, err)
	_, _, _ = w.app.Apps.RedeliverHookDelivery(t.Context(), older[0].GetID()) // go-github takes a 202 for an error.
	w.Deliveries()
}
