package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/discussion"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/text/markup"
)

// Origin is the checkout's repository on GitHub, reached with the person's own token.
type Origin struct {
	*github.App
	Repo  run.Repo
	URL   string
	token string
}

// Origin finds it. The token goes only to the GitHub that the settings name, whatever the remotes say.
func (c Checkout) Origin(ctx context.Context, config server.Config) (*Origin, error) {
	name := c.NameOnGitHub(ctx, config.GitHubURL)
	if name == "" {
		return nil, fmt.Errorf("this repository has no remote on %s: add one, "+
			"or set COLONY_GITHUB_URL for Enterprise Server", config.GitHubURL)
	}
	site, err := config.GitHub()
	if err != nil {
		return nil, err
	}
	if site.Token = token(ctx, site.URL); site.Token == "" {
		return nil, errors.New("there is no GitHub token: set GH_TOKEN, or run `gh auth login`")
	}
	o := &Origin{token: site.Token}
	if o.App, err = github.NewApp(site); err != nil {
		return nil, err
	}
	if o.Repo, err = o.Find(ctx, name); err != nil {
		return nil, fmt.Errorf("%w; check that your token can see it", err)
	}
	o.URL = site.URL + "/" + o.Repo.String()
	return o, nil
}

// NameOnGitHub is "owner/name" by the checkout's remotes, or nothing.
func (c Checkout) NameOnGitHub(ctx context.Context, site string) string {
	remotes, _ := c.git(ctx, "remote")
	for _, remote := range append([]string{"origin"}, strings.Fields(remotes)...) {
		if address, err := c.git(ctx, "remote", "get-url", "--", remote); err == nil && github.NameOf(site, address) != "" {
			return github.NameOf(site, address)
		}
	}
	return ""
}

func token(ctx context.Context, site string) string {
	if set := strings.TrimSpace(cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))); set != "" {
		return set
	}
	address, _ := url.Parse(site) // it was read as one
	out, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", address.Host).Output()
	return strings.TrimSpace(string(out))
}

// Task is an issue's text and comments as they are now, which the person who names it stands behind.
func (o *Origin) Task(ctx context.Context, number int) (run.Request, error) {
	issue, err := o.Issue(ctx, o.Repo, number)
	if err == nil && (!issue.Open() || issue.IsPull()) {
		err = fmt.Errorf("%s#%d is not an open issue", o.Repo, number)
	}
	task := run.Request{Number: number, Title: markup.VisibleCharacters(issue.Title), Body: markup.Visible(issue.Body)}
	if err == nil && issue.Comments > 0 {
		seen := run.Seen{At: issue.UpdatedAt.Add(time.Second), Reporter: issue.User.Login}
		task.Comments, task.Withheld, err = discussion.Comments(ctx, o.App, run.Ref{Repo: o.Repo, Number: number}, "", seen)
	}
	return task, err
}

// CheckPushed refuses a branch that GitHub does not have, or has without some of the person's commits:
// a pull request would publish them.
func (c Checkout) CheckPushed(ctx context.Context, o *Origin, branch run.Pin) error {
	tip, err := o.BranchTip(ctx, o.Repo, branch.Name)
	if err != nil || tip == branch.SHA {
		return err
	}
	if tip == "" {
		return fault.Refusal("GitHub has no branch " + branch.Name +
			" for a pull request to go into: push it, or switch to one that it has")
	}
	if !c.contains(ctx, tip, branch.SHA) {
		return fault.Refusal("your " + branch.Name +
			" is not GitHub's, and a pull request would carry the difference: push or pull first")
	}
	return nil
}
