package githubsim

import (
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// A visit is a request for one of GitHub's pages.
type visit struct {
	server  *Server
	request *http.Request
	params  map[string]string
	body    []byte
	form    url.Values // the query, and a posted form
}

var pages = []struct {
	pattern string
	handle  func(*visit) *reply
}{
	{"POST /settings/apps/new", reviewManifest},
	{"POST /organizations/{org}/settings/apps/new", reviewManifest},
	{"POST /settings/apps", createApp},
	{"GET /apps/{slug}/installations/new", installApp},
	{"POST /apps/{slug}/installations/new", installApp},
	{"GET /github-apps/{slug}/installations/new", installApp},
	{"POST /github-apps/{slug}/installations/new", installApp},
	{"GET /login/oauth/authorize", authorize},
	{"POST /login/oauth/access_token", exchangeCode},
	{"GET /{owner}/{repo}", showRepo},
	{"GET /{owner}/{repo}/issues/{number}", showIssue},
	{"GET /{owner}/{repo}/pull/{number}", showIssue},
	{"POST /{owner}/{repo}/issues/{number}", mergeByButton},
}

// servePage returns nil if there is no such page.
func (s *Server) servePage(r *http.Request, body []byte) (rep *reply) {
	for _, p := range pages {
		params, matches := matchPattern(p.pattern, r.Method, r.URL.EscapedPath())
		if !matches {
			continue
		}
		form, _ := url.ParseQuery(string(body)) // What is not a form has no fields of interest.
		maps.Copy(form, r.URL.Query())
		s.asPerson(func() { rep = p.handle(&visit{s, r, params, body, form}) })
		return rep
	}
	return nil
}

// A formPage is a page with one button.
type formPage struct {
	Title, Method, Action, Button string
	Hidden                        url.Values
	AsksLogin                     bool
}

var formTemplate = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<title>{{.Title}}</title>
<h1>{{.Title}}</h1>
<form method="{{.Method}}" action="{{.Action}}">
{{range $name, $values := .Hidden}}<input type="hidden" name="{{$name}}" value="{{index $values 0}}">
{{end}}{{if .AsksLogin}}<label>Username <input type="text" id="login" name="login" required></label>
{{end}}<button id="{{.Button}}">{{.Title}}</button>
</form>
`))

func (p formPage) reply() *reply { return htmlReply(formTemplate, p) }

func htmlReply[T any](page *template.Template, data T) *reply {
	rep := newReply(http.StatusOK, "text/html; charset=utf-8", nil)
	if err := page.Execute(rep, data); err != nil {
		return errorReply(err)
	}
	return rep
}

// sendBack redirects the browser to the App, with the state that it came with.
// Without an address, the visit ends here.
func (v *visit) sendBack(address string, query url.Values) *reply {
	if address == "" {
		return textReply(http.StatusOK, "Done")
	}
	if state := v.form.Get("state"); state != "" {
		query.Set("state", state)
	}
	if strings.Contains(address, "?") {
		return redirectReply(address + "&" + query.Encode())
	}
	return redirectReply(address + "?" + query.Encode())
}
