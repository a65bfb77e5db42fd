package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Vertex serves Claude on Google Cloud.
var Vertex = &Provider{
	Name:        "vertex",
	Speaks:      []*Protocol{Messages},
	Switch:      "CLAUDE_CODE_USE_VERTEX",
	URLVariable: "ANTHROPIC_VERTEX_BASE_URL",
	Locate:      locateVertex,
	Identity: &Identity{
		Files: []string{"GOOGLE_APPLICATION_CREDENTIALS"},
		Follow: func(content []byte) string {
			var account struct {
				Source struct{ File string } `json:"credential_source"`
			}
			_ = json.Unmarshal(content, &account) // Google's library will say what is wrong with it
			return account.Source.File
		},
		find: findGoogleIdentity,
	},
	Lags: true,
	name: func(u Upstream, model string) (string, bool) {
		if name, date, _ := snapshot(model); date != "" {
			model = name + "@" + date
		}
		return model, u.Region != "global"
	},
	address: func(u Upstream, out *outgoing) {
		method := "rawPredict"
		if out.streamed {
			method = "streamRawPredict"
		}
		out.path = fmt.Sprintf("/projects/%s/locations/%s/publishers/anthropic/models/%s:%s",
			u.Project, u.Region, url.PathEscape(out.model), method)
		out.query.Del("beta")
		out.body.remove("model")
		out.body.setText("anthropic_version", "vertex-2023-10-16")
		if betas := takeBetas(out.header); len(betas) > 0 {
			out.header.Set("Anthropic-Beta", strings.Join(betas, ","))
		}
	},
}

func locateVertex(u *Upstream, setting func(string) string) error {
	u.Region = setting("CLOUD_ML_REGION")
	u.Project = cmp.Or(setting("ANTHROPIC_VERTEX_PROJECT_ID"), setting("GOOGLE_CLOUD_PROJECT"))
	if !plainName.MatchString(u.Region) || !plainName.MatchString(u.Project) {
		return errors.New("it needs ANTHROPIC_VERTEX_PROJECT_ID, and CLOUD_ML_REGION, such as global or europe-west1")
	}
	host := u.Region + "-aiplatform.googleapis.com"
	switch u.Region {
	case "global":
		host = "aiplatform.googleapis.com"
	case "us", "eu":
		host = "aiplatform." + u.Region + ".rep.googleapis.com"
	}
	u.BaseURL = cmp.Or(u.BaseURL, "https://"+host+"/v1")
	return nil
}

func findGoogleIdentity(ctx context.Context, _ Upstream, transport *http.Transport) (signer, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport, Timeout: time.Minute})
	tokens, err := google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return nil, err
	}
	return func(r *http.Request, _ []byte) error {
		token, err := tokens.Token()
		if err == nil {
			token.SetAuthHeader(r)
		}
		return err
	}, nil
}
