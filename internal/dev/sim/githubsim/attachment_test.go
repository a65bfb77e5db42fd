package githubsim_test

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// download follows redirects, and sends an Authorization header only if given one.
func download(t *testing.T, url, authorization string) (status int, content string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	resp, err := http.DefaultClient.Do(req)
	check(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(t, err)
	return resp.StatusCode, string(body)
}

func TestPublicAttachment(t *testing.T) {
	w := newWorld(t)
	_, content := download(t, w.repo.Attach([]byte("image")), "")
	equal(t, content, "image")
}

func TestPrivateAttachmentNeedsItsSignedLink(t *testing.T) {
	w := newWorld(t)
	w.repo = w.createRepo(githubsim.RepoOptions{Name: "private", Private: true})
	url := w.repo.Attach([]byte("image"))
	w.repo.OpenIssue("reporter", "Look", "![]("+url+")").Comment("reporter", "![]("+url+")")
	type rendered struct {
		HTML string `json:"body_html"`
	}
	asHTML := func(r *http.Request) { r.Header.Set("Accept", "application/vnd.github.html+json") }
	equal(t, get[rendered](w, "issues/1"), rendered{})
	issue := get[rendered](w, "issues/1", asHTML)
	equal(t, get[[]rendered](w, "issues/1/comments", asHTML), []rendered{issue})

	link := regexp.MustCompile(`<img src="([^"]+)"`).FindStringSubmatch(issue.HTML)[1]
	_, content := download(t, link, "")
	equal(t, content, "image")
	for _, refused := range []string{url, link + "x"} {
		status, _ := download(t, refused, "")
		equal(t, status, http.StatusNotFound)
	}
	status, _ := download(t, link, "token "+w.token(nil))
	equal(t, status, http.StatusBadRequest)
}
