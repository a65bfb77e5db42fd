package githubsim

import (
	"html/template"
	"net/http"
	"strconv"
)

// These pages show a public repository plainly, for a person who follows a link to it.

var repoTemplate = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<style>:root { color-scheme: light dark }
body { max-width: 50rem; margin: auto; padding: 1rem; font-family: sans-serif }
pre { white-space: pre-wrap; overflow-wrap: anywhere }</style>
<p>This stands in for GitHub, so Markdown is shown as it was written.
<h1>{{.Title}}</h1>
{{with .State}}<p>It is {{.}}.{{end}}
{{with .Merge}}<form method="post" action="{{.}}"><button id="merge">Merge</button></form>{{end}}
{{range .Links}}<p><a href="{{.To}}">{{.Text}}</a>{{end}}
{{range .Texts}}<hr><pre>{{.}}</pre>{{end}}
`))

type repoPage struct {
	Title, State, Merge string
	Links               []struct{ To, Text string }
	Texts               []string
}

func (v *visit) publicRepo() *Repo {
	if repo, err := v.server.repoNamed(v.params["owner"], v.params["repo"]); err == nil && !repo.private {
		return repo
	}
	return nil
}

func (v *visit) publicIssue() *Issue {
	number, _ := strconv.ParseInt(v.params["number"], 10, 64) // no issue has the number zero
	if repo := v.publicRepo(); repo != nil {
		issue, _ := repo.issue(number)
		return issue
	}
	return nil
}

func showRepo(v *visit) *reply {
	repo := v.publicRepo()
	if repo == nil {
		return nil
	}
	page := repoPage{Title: repo.FullName()}
	for _, issue := range repo.issues {
		page.Links = append(page.Links, struct{ To, Text string }{issue.path(), issue.heading()})
	}
	return htmlReply(repoTemplate, page)
}

func (i *Issue) path() string { return "/" + i.repo.FullName() + "/issues/" + strconv.Itoa(i.Number) }

func (i *Issue) heading() string { return "#" + strconv.Itoa(i.Number) + " " + i.title }

func showIssue(v *visit) *reply {
	issue := v.publicIssue()
	if issue == nil {
		return showRepo(v)
	}
	page := repoPage{Title: issue.heading(), State: issue.state(), Texts: []string{issue.body}}
	if p := issue.pull; p != nil && p.merge != nil {
		page.State = "merged"
	} else if p != nil && page.State != stateClosed {
		page.Merge = issue.path()
	}
	for _, c := range issue.comments() {
		page.Texts = append(page.Texts, c.author+" wrote:\n\n"+c.body)
	}
	return htmlReply(repoTemplate, page)
}

func mergeByButton(v *visit) *reply {
	issue := v.publicIssue()
	if issue == nil || issue.pull == nil {
		return nil
	}
	if err := issue.pull.landAsUsual(issue.repo.Owner); err != nil {
		return textReply(http.StatusConflict, "It cannot be merged: "+err.Error())
	}
	return redirectReply(issue.path())
}
