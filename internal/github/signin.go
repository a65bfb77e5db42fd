package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/oauth2"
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

// Finish exchanges the code that a person came back with for their token.
func (s SignIn) Finish(ctx context.Context, callback, code, verifier string) (string, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, s.httpClient())
	token, err := s.oauth(callback).Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return "", fmt.Errorf("signing in: %w", err)
	}
	return token.AccessToken, nil
}

// Person is someone who has signed in.
type Person struct {
	Login    string
	Writable []int64 // the App's repositories that they can write to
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
			continue
		}
		repos, failed := as.repositories(ctx, asApp, fmt.Sprintf("user/installations/%d/repositories", installed.ID))
		for _, repo := range repos {
			if repo.Permissions.Push {
				person.Writable = append(person.Writable, repo.ID)
			}
		}
		err = errors.Join(err, failed)
	}
	return person, wrap(err, "asking what "+self.Login+" may see")
}
