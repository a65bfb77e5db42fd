package githubsim

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
)

func reviewManifest(v *visit) *reply {
	s := v.server
	s.manifest = Manifest{}
	err := json.Unmarshal([]byte(v.form.Get("manifest")), &s.manifest)
	if err = cmp.Or(err, s.manifest.problems()); err != nil {
		return textReply(http.StatusUnprocessableEntity, "Invalid GitHub App configuration\n"+err.Error())
	}
	code := rand.Text()
	s.drafts[code] = &draft{Manifest: s.manifest, owner: cmp.Or(v.params["org"], s.Owner)}
	return formPage{
		Title: "Create GitHub App", Method: http.MethodPost, Action: "/settings/apps", Button: "create",
		Hidden: url.Values{"draft": {code}, "state": {v.form.Get("state")}},
	}.reply()
}

func createApp(v *visit) *reply {
	code := v.form.Get("draft")
	d := v.server.drafts[code]
	if d == nil {
		return textReply(http.StatusNotFound, "Not Found")
	}
	d.created = true
	return v.sendBack(d.RedirectURL, url.Values{"code": {code}})
}

func installApp(v *visit) *reply {
	s := v.server
	switch {
	case v.params["slug"] != s.Slug:
		return textReply(http.StatusNotFound, "Not Found")
	case v.request.Method == http.MethodGet:
		return formPage{
			Title: "Install", Method: http.MethodPost, Action: v.request.URL.Path, Button: "install", Hidden: v.form,
		}.reply()
	}
	id := strconv.FormatInt(s.install(s.registration.owner).id, 10)
	return v.sendBack(s.registration.setupURL, url.Values{"installation_id": {id}, "setup_action": {"install"}})
}
