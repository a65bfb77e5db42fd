package githubsim

import (
	"fmt"
	"hash/crc32"
	"net/url"
	"strings"
	"time"
)

const botSuffix = "[bot]"

type userJSON struct {
	identity
	userLinks
	Login      string `json:"login"`
	Type       string `json:"type"`
	HTMLURL    string `json:"html_url"`
	AvatarURL  string `json:"avatar_url"`
	GravatarID string `json:"gravatar_id"`
	SiteAdmin  bool   `json:"site_admin"`
}

// UserID returns the ID of an account. Every login has one.
func UserID(login string) int64 { return int64(crc32.ChecksumIEEE([]byte(strings.ToLower(login)))) }

func (s *Server) userJSON(login string) userJSON {
	kind := "User"
	if strings.HasSuffix(login, botSuffix) {
		kind = "Bot"
	} else if login == s.Owner || login == s.registration.owner || s.installationOf(login) != nil ||
		len(s.reposOf(login)) > 0 {
		kind = "Organization"
	}
	return userJSON{
		identity:  identify("U", UserID(login)),
		userLinks: linksFrom[userLinks](s.APIURL + "/users/" + url.PathEscape(login)),
		Login:     login,
		Type:      kind,
		HTMLURL:   s.URL + "/" + url.PathEscape(login),
		AvatarURL: fmt.Sprintf("%s/avatars/u/%d", s.URL, UserID(login)),
	}
}

type profileJSON struct {
	userJSON
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
	Name        null      `json:"name"`
	Company     null      `json:"company"`
	Blog        null      `json:"blog"`
	Location    null      `json:"location"`
	Email       null      `json:"email"`
	Hireable    null      `json:"hireable"`
	Bio         null      `json:"bio"`
	PublicRepos int       `json:"public_repos"`
	PublicGists int       `json:"public_gists"`
	Followers   int       `json:"followers"`
	Following   int       `json:"following"`
}

func (s *Server) profileJSON(login string) profileJSON {
	return profileJSON{userJSON: s.userJSON(login), CreatedAt: s.created, UpdatedAt: s.created}
}

type collaboratorJSON struct {
	userJSON
	RoleName string `json:"role_name"`
}

type permissionJSON struct {
	Permission string           `json:"permission"`
	RoleName   string           `json:"role_name"`
	User       collaboratorJSON `json:"user"`
}

type appJSON struct {
	identity
	Slug        string      `json:"slug"`
	ClientID    string      `json:"client_id,omitempty"`
	Name        string      `json:"name"`
	Owner       userJSON    `json:"owner"`
	Description null        `json:"description"`
	ExternalURL string      `json:"external_url"`
	HTMLURL     string      `json:"html_url"`
	CreatedAt   time.Time   `json:"created_at"`
	UpdatedAt   time.Time   `json:"updated_at"`
	Permissions Permissions `json:"permissions"`
	Events      []string    `json:"events"`
}

func (s *Server) appJSON(a app) appJSON {
	page := s.URL + "/apps/" + a.slug
	described := appJSON{
		identity:    identify("A", a.id),
		Slug:        a.slug,
		Name:        a.slug,
		Owner:       s.userJSON(a.slug),
		ExternalURL: page,
		HTMLURL:     page,
		CreatedAt:   s.created,
		UpdatedAt:   s.created,
		Permissions: Permissions{"checks": write},
		Events:      []string{},
	}
	if a == s.app() {
		described.Owner, described.Permissions, described.Events = s.userJSON(s.registration.owner), s.permissions, s.events
		described.Name, described.ClientID = s.registration.name, s.ClientID
	}
	return described
}

type credentialsJSON struct {
	appJSON
	ClientSecret  string  `json:"client_secret"`
	WebhookSecret *string `json:"webhook_secret"`
	PEM           string  `json:"pem"`
}

type tokenJSON struct {
	Token       string      `json:"token"`
	ExpiresAt   time.Time   `json:"expires_at"`
	Permissions Permissions `json:"permissions"`
}
