package github

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"go.yaml.in/yaml/v3"

	"colony.example/colony"
)

// Permissions gives "read" or "write" for each of GitHub's names for a permission.
type Permissions map[string]string

// Manifest describes an App for GitHub to create.
type Manifest struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Public      bool        `json:"public"`
	Events      []string    `yaml:"default_events" json:"default_events,omitempty"`
	Permissions Permissions `yaml:"default_permissions" json:"default_permissions"`

	URL          string   `json:"url"`
	Hook         *Hook    `json:"hook_attributes,omitempty"`
	RedirectURL  string   `json:"redirect_url"`
	SetupURL     string   `json:"setup_url"`
	CallbackURLs []string `json:"callback_urls"`
}

// Hook is where an App's webhooks go.
type Hook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// AppManifest is app.yml, which has none of the addresses.
func AppManifest() (m Manifest) {
	if err := yaml.Unmarshal(colony.Manifest, &m); err != nil {
		panic(err) // the file is Colony's own
	}
	return m
}

// For adds what a site is sure to have. An Enterprise Server does not tell its version to a stranger.
func (m Manifest) For(site *url.URL) Manifest {
	if isCloud(site) {
		m.Events = append(slices.Clone(m.Events), dependencyEvent)
	}
	return m
}

// Lacking lists, as "name: level", what the manifest asks for and has not been granted.
func (m Manifest) Lacking(granted Permissions) (lacking []string) {
	for _, name := range slices.Sorted(maps.Keys(m.Permissions)) {
		if level := m.Permissions[name]; granted[name] != level && granted[name] != "write" {
			lacking = append(lacking, name+": "+level)
		}
	}
	return lacking
}

// Credentials are an App's secrets, in the form in which GitHub hands them over.
type Credentials struct {
	AppID         int64  `json:"id"`
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
	ClientID      string `json:"client_id"`
	ClientSecret  string `json:"client_secret"`
}

// Convert ends the manifest flow. A code can be converted only once.
func Convert(ctx context.Context, config Config, code string) (created Credentials, _ error) {
	client, err := config.clientFor("")
	if err != nil {
		return created, err
	}
	request, err := client.NewRequest(http.MethodPost, "app-manifests/"+url.PathEscape(code)+"/conversions", nil)
	if err == nil {
		_, err = client.Do(ctx, request, &created)
	}
	return created, wrap(classify(withoutURL(err)), "fetching the new App's credentials")
}

// Registration is the App as GitHub has it.
type Registration struct {
	Slug        string
	Page        string `json:"html_url"`
	Owner       account
	Events      []string
	Permissions Permissions
}

// Registration asks afresh each time.
func (a *App) Registration(ctx context.Context) (Registration, error) {
	app, err := get[Registration](ctx, a.at(asApp, "app"))
	return app, wrap(err, "identifying the App")
}
