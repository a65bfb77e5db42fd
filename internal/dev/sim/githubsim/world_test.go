package githubsim_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const owner, name = "acme", "shop"

// A world is a simulator with one repository, one issue, and a receiver that
// answers 202 to a well-signed webhook.
type world struct {
	*githubsim.Server
	t     *testing.T
	repo  *githubsim.Repo
	issue *githubsim.Issue
	app   *github.Client // signs as the App
	api   *github.Client // holds a token with all of the App's permissions
}

func newWorld(t *testing.T) *world {
	t.Helper()
	return newWorldWith(t, githubsim.Options{})
}

func newWorldWith(t *testing.T, opts githubsim.Options) *world {
	t.Helper()
	t.Parallel()
	s, err := githubsim.Start(t.TempDir(), opts)
	check(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := github.ValidatePayload(r, []byte(s.WebhookSecret)); err != nil || github.DeliveryID(r) == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusAccepted)
	}))
	t.Cleanup(receiver.Close)
	t.Cleanup(s.Close)

	w := &world{Server: s, t: t}
	w.repo = w.createRepo(githubsim.RepoOptions{
		Name: name, Files: githubsim.Files{"list.txt": strings.Repeat("item\n", 20)},
	})
	w.issue = w.repo.OpenIssue("reporter", "The list is short", "")
	s.SetWebhookURL(receiver.URL)

	transport, err := ghinstallation.NewAppsTransport(http.DefaultTransport, s.AppID, s.PrivateKey)
	check(t, err)
	w.app = w.client(&http.Client{Transport: transport})
	w.api = w.withToken(w.token(nil))
	return w
}

func (w *world) createRepo(opts githubsim.RepoOptions) *githubsim.Repo {
	w.t.Helper()
	repo, err := w.CreateRepo(opts)
	check(w.t, err)
	return repo
}

func (w *world) client(base *http.Client) *github.Client {
	client, err := github.NewClient(base).WithEnterpriseURLs(w.URL, w.URL)
	check(w.t, err)
	return client
}

func (w *world) withToken(token string) *github.Client { return w.client(nil).WithAuthToken(token) }

func (w *world) token(opts *github.InstallationTokenOptions) string {
	w.t.Helper()
	token, _, err := w.app.Apps.CreateInstallationToken(w.t.Context(), w.repo.InstallationID, opts)
	check(w.t, err)
	return token.GetToken()
}

func (w *world) commit(branch string, files githubsim.Files) string {
	w.t.Helper()
	sha, err := w.repo.Commit(branch, "Change files", files)
	check(w.t, err)
	return sha
}

// send makes a request below the owner's repositories and drops the reply,
// which go-github cannot decode when it holds a repository.
func (w *world) send(method, path string, body any) error {
	req, err := w.api.NewRequest(method, "repos/"+owner+"/"+path, body)
	check(w.t, err)
	_, err = w.api.Do(w.t.Context(), req, nil)
	return err
}

// openPull opens pull request 2, which changes files.
func (w *world) openPull(files githubsim.Files) {
	w.t.Helper()
	w.commit("topic", files)
	check(w.t, w.send(http.MethodPost,
		"shop/pulls", github.NewPullRequest{Title: new("Extend"), Head: new("topic"), Base: new("main")}))
}

// get decodes the reply to a request below the world's repository.
func get[Reply any](w *world, path string, opts ...github.RequestOption) (reply Reply) {
	w.t.Helper()
	req, err := w.api.NewRequest(http.MethodGet, "repos/"+w.repo.FullName()+"/"+path, nil, opts...)
	check(w.t, err)
	_, err = w.api.Do(w.t.Context(), req, &reply)
	check(w.t, err)
	return reply
}

// contribute opens a person's pull request.
func (w *world) contribute(opts githubsim.PullOptions) githubsim.PullRequest {
	w.t.Helper()
	opts.Title = "Extend"
	pull, err := w.repo.OpenPullRequest("contributor", opts)
	check(w.t, err)
	return pull
}

// eventsOf names the webhooks that act causes, in order.
func (w *world) eventsOf(act func()) (names []string) {
	stop := w.HoldDeliveries()
	act()
	for _, d := range stop() {
		names = append(names, d.Event+"/"+d.Action)
	}
	return names
}

func (w *world) untimedRequests() []githubsim.Request {
	log := w.Requests()
	for i := range log {
		equal(w.t, log[i].Time.IsZero(), false)
		log[i].Time = time.Time{}
	}
	return log
}

// did checks a person's action whose result is of no interest.
func (w *world) did(_ any, err error) {
	w.t.Helper()
	check(w.t, err)
}

// git reads the bare repository.
func (w *world) git(args ...string) string {
	w.t.Helper()
	return clone{w.t, w.repo.GitDir}.git(args...)
}

func (w *world) comment(body string) error {
	_, _, err := w.api.Issues.CreateComment(w.t.Context(), owner, name, w.issue.Number, &github.IssueComment{Body: &body})
	return err
}

func (w *world) remote(token string) string {
	return strings.Replace(w.repo.CloneURL, "://", "://x-access-token:"+token+"@", 1)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want an error with %q", err, message)
	}
}

func wantRefusal(t *testing.T, err error, status int, message string) {
	t.Helper()
	refusal, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok || refusal.Response.StatusCode != status || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want %d with %q", err, status, message)
	}
}
