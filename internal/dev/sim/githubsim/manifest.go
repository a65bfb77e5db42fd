package githubsim

import (
	"cmp"
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Manifest describes an App to be registered.
type Manifest struct {
	Name                  string       `json:"name"`
	Description           string       `json:"description"`
	URL                   string       `json:"url"`
	Public                bool         `json:"public"`
	Hook                  ManifestHook `json:"hook_attributes,omitzero"`
	RedirectURL           string       `json:"redirect_url"`
	CallbackURLs          []string     `json:"callback_urls"`
	SetupURL              string       `json:"setup_url"`
	SetupOnUpdate         bool         `json:"setup_on_update"`
	RequestOAuthOnInstall bool         `json:"request_oauth_on_install"`
	Events                []string     `json:"default_events"`
	Permissions           Permissions  `json:"default_permissions"`
}

// ManifestHook says where an App's webhooks go.
type ManifestHook struct {
	URL    string `json:"url"`
	Active *bool  `json:"active,omitempty"` // nil means true
}

// activeURL is empty if no webhooks are wanted.
func (h ManifestHook) activeURL() string {
	if h.Active != nil && !*h.Active {
		return ""
	}
	return h.URL
}

// A registration is what the App has been told about itself.
type registration struct {
	owner, name  string
	callbackURLs []string
	setupURL     string
}

// A draft is a manifest on its way to becoming the App.
type draft struct {
	Manifest
	owner   string
	created bool // its button has been pressed
}

// Manifest returns the manifest that was last posted, even if it was refused.
func (s *Server) Manifest() Manifest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.manifest
}

// SetCallbackURL says where people may be sent after signing in, as for an App
// that is registered by hand.
func (s *Server) SetCallbackURL(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.registration.callbackURLs = []string{url}
}

// permissions include the one that every App gets.
func (m Manifest) permissions() Permissions {
	all := Permissions{"metadata": read}
	maps.Copy(all, m.Permissions)
	return all
}

// knownEvents are those that a manifest may name: Enterprise Server 3.18's.
var knownEvents = filter(allEvents, func(e string) bool { return e != "issue_dependencies" })

func (m Manifest) problems() error {
	var problems []error
	note := func(message string) { problems = append(problems, errors.New(message)) }
	if m.URL == "" || m.Hook != (ManifestHook{}) && m.Hook.URL == "" {
		note(`"url" wasn't supplied.`)
	}
	if isLoopback(m.Hook.activeURL()) {
		note("Hook url is not supported because it isn't reachable over the public Internet")
	}
	if events := filter(m.Events, func(e string) bool { return !slices.Contains(knownEvents, e) }); len(events) > 0 {
		note("Default events unsupported: " + strings.Join(events, ", "))
	}
	granted := m.permissions()
	events := filter(m.Events, func(e string) bool { return !granted.allow(eventPermissions[e], read) })
	if len(events) > 0 {
		note("Default events are not supported by permissions: " + strings.Join(events, ", "))
	}
	return errors.Join(problems...)
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}

// register makes the one App what a draft describes. Its ID, slug and secrets stay.
func (s *Server) register(d *draft) {
	s.registration = registration{
		owner: d.owner, name: cmp.Or(d.Name, s.Slug), callbackURLs: d.CallbackURLs, setupURL: d.SetupURL,
	}
	s.permissions, s.events = d.permissions(), append([]string{}, d.Events...)
	s.webhooks.sendTo(d.Hook.activeURL())
}
