package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/oauth2"

	"colony.example/colony/internal/run/fault"
)

// ErrSignedOut means that GitHub no longer takes a person's token.
var ErrSignedOut = errors.New("the sign-in has expired")

// SignIn is "Sign in with GitHub", for the App's own client.
type SignIn struct {
	Config
	ClientID, ClientSecret string
}

func (s SignIn) oauth(callback string) *oauth2.Config {
	return &oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, RedirectURL: callback,
		Endpoint: oauth2.Endpoint{
			AuthURL: s.URL + "/login/oauth/authorize", TokenURL: s.URL + "/login/oauth/access_token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// Page is where a person signs in.
func (s SignIn) Page(callback, state, verifier string) string {
	return s.oauth(callback).AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

var refusedExchanges = map[string]fault.Refusal{
	"bad_verification_code": "That sign-in has been used already, or took too long.",
	"incorrect_client_credentials": "GitHub does not take this server's client ID and secret. Whoever runs it can make " +
		"a new secret in the App's settings, and set COLONY_GITHUB_CLIENT_SECRET.",
	"redirect_uri_mismatch": "This server's address is not among the callback URLs in the App's settings on GitHub.",
	"unverified_user_email": "GitHub wants you to verify your primary email address first.",
}

// Finish exchanges the code that a person came back with for their token.
func (s SignIn) Finish(ctx context.Context, callback, code, verifier string) (string, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, s.httpClient())
	token, err := s.oauth(callback).Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusedExchanges[refused.ErrorCode] != "" {
		return "", refusedExchanges[refused.ErrorCode]
	} else if err != nil {
		return "", fmt.Errorf("signing in: %w", err)
	}
	return token.AccessToken, nil
}

// Person is someone who has signed in.
type Person struct {
	Login    string
	Writable []int64 // the App's repositories that they can write to
	Archived []int64 // of those

	// The accounts whose repositories they cannot be shown.
	Suspended []string // the App is
	Closed    []string // to their token, as under SAML until they have signed in there
}

// Person asks GitHub whose a token is, and what they may do now.
func (s SignIn) Person(ctx context.Context, token string) (Person, error) {
	s.Token = token
	as, err := NewApp(s.Config)
	if err != nil {
		return Person{}, err
	}
	self, err := as.Identity(ctx)
	if hasStatus(err, http.StatusUnauthorized) {
		return Person{}, ErrSignedOut
	} else if err != nil {
		return Person{}, err
	}
	installations, err := list[Installation](ctx, as.at(asApp, "user/installations").itemsIn("installations"))
	person := Person{Login: self.Login}
	for _, installed := range installations {
		if installed.SuspendedAt != "" {
			person.Suspended = append(person.Suspended, installed.Account.Login)
			continue
		}
		repos, failed := as.repositories(ctx, asApp, fmt.Sprintf("user/installations/%d/repositories", installed.ID))
		if hasStatus(failed, http.StatusForbidden, http.StatusNotFound) {
			person.Closed = append(person.Closed, installed.Account.Login)
			continue
		}
		for _, repo := range repos {
			if repo.Permissions.Push {
				person.Writable = append(person.Writable, repo.ID)
			}
			if repo.Archived {
				person.Archived = append(person.Archived, repo.ID)
			}
		}
		err = errors.Join(err, failed)
	}
	return person, wrap(err, "asking what "+self.Login+" may see")
}
