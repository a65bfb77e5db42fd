package github

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"colony.example/colony/internal/run"
)

const maxAttachment = 5 << 20

var (
	errNotAttachment = errors.New("it is not on one of GitHub's attachment hosts")

	sitePath = regexp.MustCompile(`^/(user-attachments/assets|storage/user|[^/]+/[^/]+/assets/\d+)/[\w/.-]+$|` +
		`^/(user-attachments|[^/]+/[^/]+)/files/\d+/[^/]+$`)
	storageHost = regexp.MustCompile(
		`^github-production-user-asset-[0-9a-f]+\.s3\.amazonaws\.com$|^objects\.githubusercontent\.com$`)
	assetPath   = regexp.MustCompile(`/(?:\d+-)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\.\w+)?$`)
	imageSource = regexp.MustCompile(`<img [^>]*?\bsrc="([^"]+)"`)
)

// Attachments returns a function that downloads files attached anywhere in some issues or
// pull requests, and refuses every other address. No credential goes with a download.
func (a *App) Attachments(
	ctx context.Context, repo run.Repo, numbers ...int,
) (func(address string) ([]byte, error), error) {
	signed := map[string]string{}
	for _, number := range numbers {
		if err := a.signedImages(ctx, repo, number, signed); err != nil {
			return nil, err
		}
	}
	client := a.config.httpClient()
	client.CheckRedirect = func(r *http.Request, via []*http.Request) error {
		// Anyone can own a bucket with such a name, so one counts only when GitHub points to it.
		if len(via) < 5 && (a.isAttachment(r.URL) || (r.URL.Scheme == "https" && storageHost.MatchString(r.URL.Host))) {
			return nil
		}
		return errNotAttachment
	}
	return func(address string) ([]byte, error) {
		// A private repository's attachment can be had only by the signed link in the rendered page.
		if link, ok := signed[a.assetID(address)]; ok {
			address = link
		}
		if parsed, err := url.Parse(address); err != nil || !a.isAttachment(parsed) {
			return nil, errNotAttachment
		}
		return download(ctx, client, address)
	}, nil
}

func (a *App) isAttachment(address *url.URL) bool {
	switch origin := address.Scheme + "://" + address.Host; origin {
	case a.config.URL:
		return sitePath.MatchString(address.Path) && !strings.Contains(address.Path, "..")
	case "https://user-images.githubusercontent.com", "https://private-user-images.githubusercontent.com":
		return true
	default: // Enterprise Server with subdomain isolation
		return origin == strings.Replace(a.config.URL, "://", "://media.", 1)
	}
}

// assetID is empty unless the address is an attachment's and its path ends in
// one. Anyone who comments can write another attachment's ID elsewhere in a link.
func (a *App) assetID(address string) string {
	if parsed, err := url.Parse(address); err == nil && a.isAttachment(parsed) {
		if match := assetPath.FindStringSubmatch(parsed.EscapedPath()); match != nil {
			return match[1]
		}
	}
	return ""
}

// signedImages maps each asset ID to its first link, which no later comment can displace.
func (a *App) signedImages(ctx context.Context, repo run.Repo, number int, links map[string]string) error {
	type rendered struct {
		HTML        string    `json:"body_html"`
		PullRequest *struct{} `json:"pull_request"`
	}
	const asHTML = "application/vnd.github.html+json"
	issue, err := get[rendered](ctx, a.in(repo, "/issues/%d", number).withHeader("Accept", asHTML))
	texts, lists := []rendered{issue}, []string{"/issues/%d/comments"}
	if issue.PullRequest != nil {
		lists = append(lists, "/pulls/%d/reviews", "/pulls/%d/comments")
	}
	for _, path := range lists {
		if err == nil {
			var more []rendered
			more, err = list[rendered](ctx, a.in(repo, path, number).withHeader("Accept", asHTML))
			texts = append(texts, more...)
		}
	}
	for _, text := range texts {
		for _, match := range imageSource.FindAllStringSubmatch(text.HTML, -1) {
			link := html.UnescapeString(match[1])
			if id := a.assetID(link); id != "" && links[id] == "" {
				links[id] = link
			}
		}
	}
	return wrap(err, "reading the images")
}

func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GitHub answered %d", response.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAttachment+1))
	if len(content) > maxAttachment {
		return nil, fmt.Errorf("it is over %d MiB", maxAttachment>>20)
	}
	return content, err
}
