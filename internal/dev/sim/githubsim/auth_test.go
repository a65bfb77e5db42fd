package githubsim_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestAppJWT(t *testing.T) {
	w := newWorld(t)
	key, err := jwt.ParseRSAPrivateKeyFromPEM(w.PrivateKey)
	check(t, err)
	sign := func(method jwt.SigningMethod, issuer int64, life time.Duration) string {
		claims := jwt.RegisteredClaims{
			Issuer: strconv.FormatInt(issuer, 10), ExpiresAt: jwt.NewNumericDate(time.Now().Add(life)),
		}
		signed, err := jwt.NewWithClaims(method, claims).SignedString(key)
		check(t, err)
		return signed
	}
	valid := sign(jwt.SigningMethodRS256, w.AppID, 9*time.Minute)
	app, _, err := w.withToken(valid).Apps.Get(t.Context(), "")
	check(t, err)
	equal(t, app.GetOwner().GetLogin()+"/"+app.GetSlug(), "acme/colony")

	for fault, signed := range map[string]string{
		"signature": valid[:len(valid)-8] + "AAAAAAAA",
		"algorithm": sign(jwt.SigningMethodRS512, w.AppID, time.Minute),
		"issuer":    sign(jwt.SigningMethodRS256, w.AppID+1, time.Minute),
		"expired":   sign(jwt.SigningMethodRS256, w.AppID, -time.Minute),
		"too long":  sign(jwt.SigningMethodRS256, w.AppID, time.Hour),
		"no JWT":    w.token(nil),
	} {
		t.Run(fault, func(t *testing.T) {
			_, _, err := w.withToken(signed).Apps.Get(t.Context(), "")
			wantRefusal(t, err, http.StatusUnauthorized, "")
		})
	}
}

func TestTokensCannotBeWidened(t *testing.T) {
	w := newWorld(t)
	foreign := w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "shop"})
	mint := func(installation int64, opts github.InstallationTokenOptions) error {
		_, _, err := w.app.Apps.CreateInstallationToken(t.Context(), installation, &opts)
		return err
	}
	workflows := github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{Workflows: new("write")}}
	elsewhere := github.InstallationTokenOptions{RepositoryIDs: []int64{foreign.ID}}
	wantRefusal(t, mint(w.repo.InstallationID, workflows), http.StatusUnprocessableEntity, "not granted")
	wantRefusal(t, mint(w.repo.InstallationID, elsewhere), http.StatusUnprocessableEntity, "not accessible")
	wantRefusal(t, mint(1, elsewhere), http.StatusNotFound, "")
	check(t, mint(foreign.InstallationID, elsewhere))

	_, _, err := w.api.Repositories.Get(t.Context(), "rival", "shop")
	wantRefusal(t, err, http.StatusNotFound, "")
}

func TestNarrowedToken(t *testing.T) {
	w := newWorld(t)
	w.createRepo(githubsim.RepoOptions{Name: "other"})
	w.api = w.withToken(w.token(&github.InstallationTokenOptions{
		Repositories: []string{name},
		Permissions:  &github.InstallationPermissions{Issues: new("read")},
	}))
	check(t, w.send(http.MethodGet, "shop", nil))
	check(t, w.send(http.MethodGet, "shop/issues/1", nil))
	wantRefusal(t, w.comment("Hello"), http.StatusForbidden, "Resource not accessible by integration")
	wantRefusal(t, w.send(http.MethodGet, "other", nil), http.StatusNotFound, "")

	w.ExpireTokens()
	wantRefusal(t, w.send(http.MethodGet, "shop", nil), http.StatusUnauthorized, "Bad credentials")
}

func TestPullRequestPermissionDoesNotCoverIssues(t *testing.T) {
	w := newWorldWith(t, githubsim.Options{Permissions: githubsim.Permissions{"pull_requests": "write"}})
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	wantRefusal(t, w.comment("Hello"), http.StatusForbidden, "not accessible")
	check(t, w.send(http.MethodPost, "shop/issues/2/comments", github.IssueComment{Body: new("Hello")}))
}
