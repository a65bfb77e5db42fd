package github_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"colony.example/colony/internal/github"
)

func TestACommentCannotReplaceAnAttachment(t *testing.T) {
	const (
		good, evil = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
		assets     = "/user-attachments/assets/"
		signed     = "/storage/user/1/2-" + good + ".png?jwt=signed"
	)
	w := newWorld(t)
	for name, c := range map[string]struct {
		issue    string
		comments []string
	}{
		"the ID in a query":         {"", []string{assets + evil + "?" + good, signed}},
		"the ID in a fragment":      {"", []string{assets + evil + "#/" + good, signed}},
		"the ID in a folder":        {"", []string{assets + good + "/" + evil, signed}},
		"the ID after another":      {"", []string{assets + evil + "." + good, signed}},
		"the ID after an escape":    {"", []string{assets + evil + "%2F" + good, signed}},
		"a link to no attachment":   {"", []string{"/outsider/repo/raw/main/" + good, signed}},
		"a link after the issue's":  {signed, []string{assets + evil + "/" + good}},
		"a link after an older one": {"", []string{signed, assets + evil + "/" + good}},
	} {
		t.Run(name, func(t *testing.T) {
			// The site renders the images above, and serves each file as its own address.
			site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				rendered := func(link string) any {
					return map[string]string{"body_html": `<img src="http://` + r.Host + link + `">`}
				}
				switch {
				case strings.HasSuffix(r.URL.Path, "/access_tokens"):
					fmt.Fprint(out, `{"token":"made-up","expires_at":"2099-01-01T00:00:00Z"}`)
				case strings.HasSuffix(r.URL.Path, "/issues/1"):
					_ = json.NewEncoder(out).Encode(rendered(c.issue))
				case strings.HasSuffix(r.URL.Path, "/comments"):
					var comments []any
					for _, link := range c.comments {
						comments = append(comments, rendered(link))
					}
					_ = json.NewEncoder(out).Encode(comments)
				default:
					fmt.Fprint(out, r.RequestURI)
				}
			}))
			defer site.Close()
			app, err := github.NewApp(github.Config{
				URL: site.URL, APIURL: site.URL + "/api/v3", AppID: 1, PrivateKey: w.hub.PrivateKey, Transport: &http.Transport{},
			})
			check(t, err)
			download, err := app.Attachments(t.Context(), w.repo, 1)
			check(t, err)
			if got, err := download(site.URL + assets + good); string(got) != signed {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}
