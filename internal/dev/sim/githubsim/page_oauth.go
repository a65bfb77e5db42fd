package githubsim

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const userTokenLife = 8 * time.Hour

// A consent is what the code of a sign-in stands for.
type consent struct{ login, redirectURI, challenge string }

func authorize(v *visit) *reply {
	s, callbacks := v.server, v.server.registration.callbackURLs
	c := consent{
		login: v.form.Get("login"), redirectURI: v.form.Get("redirect_uri"), challenge: v.form.Get("code_challenge"),
	}
	if c.redirectURI == "" && len(callbacks) > 0 {
		c.redirectURI = callbacks[0]
	}
	switch {
	case v.form.Get("client_id") != s.ClientID:
		return textReply(http.StatusNotFound, "Not Found")
	case !slices.Contains(callbacks, c.redirectURI):
		return textReply(http.StatusBadRequest, "The redirect_uri is not associated with this application.")
	case c.challenge != "" && v.form.Get("code_challenge_method") != "S256":
		return textReply(http.StatusBadRequest, "The code_challenge_method must be S256.")
	case c.login == "":
		v.form.Del("login")
		return formPage{
			Title: "Authorize", Method: http.MethodGet, Action: v.request.URL.Path, Button: "authorize",
			Hidden: v.form, AsksLogin: true,
		}.reply()
	}
	code := rand.Text()
	s.consents[code] = c
	return v.sendBack(c.redirectURI, url.Values{"code": {code}})
}

type codeExchange struct {
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	Code         string `json:"code"`
	RedirectURI  string `json:"redirect_uri"`
	Verifier     string `json:"code_verifier"`
}

type userTokenJSON struct {
	Token       string `json:"access_token,omitempty"`
	Type        string `json:"token_type,omitempty"`
	ExpiresIn   int    `json:"expires_in,omitempty"`
	Error       string `json:"error,omitempty"`
	Description string `json:"error_description,omitempty"`
}

// exchangeCode answers 200 even when it refuses, as GitHub does.
func exchangeCode(v *visit) *reply {
	id, secret, _ := v.request.BasicAuth()
	in := codeExchange{
		ClientID: cmp.Or(v.form.Get("client_id"), id), ClientSecret: cmp.Or(v.form.Get("client_secret"), secret),
		Code: v.form.Get("code"), RedirectURI: v.form.Get("redirect_uri"), Verifier: v.form.Get("code_verifier"),
	}
	_ = json.Unmarshal(v.body, &in) // The body is either JSON or a form.
	out := v.server.redeem(in)
	if strings.Contains(v.request.Header.Get("Accept"), "application/json") {
		return jsonReply(http.StatusOK, out)
	}
	form := url.Values{"access_token": {out.Token}, "token_type": {out.Type}, "expires_in": {strconv.Itoa(out.ExpiresIn)}}
	if out.Error != "" {
		form = url.Values{"error": {out.Error}, "error_description": {out.Description}}
	}
	return newReply(http.StatusOK, "application/x-www-form-urlencoded; charset=utf-8", []byte(form.Encode()))
}

func (s *Server) redeem(in codeExchange) userTokenJSON {
	if in.ClientID != s.ClientID || in.ClientSecret != s.ClientSecret {
		return userTokenJSON{
			Error: "incorrect_client_credentials", Description: "The client_id and/or client_secret passed are incorrect.",
		}
	}
	c, known := s.consents[in.Code]
	delete(s.consents, in.Code)
	proof := sha256.Sum256([]byte(in.Verifier))
	switch {
	case !known || c.challenge != "" && c.challenge != base64.RawURLEncoding.EncodeToString(proof[:]):
		return userTokenJSON{Error: "bad_verification_code", Description: "The code passed is incorrect or expired."}
	case in.RedirectURI != "" && in.RedirectURI != c.redirectURI:
		return userTokenJSON{
			Error:       "redirect_uri_mismatch",
			Description: "The redirect_uri MUST match the registered callback URL for this application.",
		}
	}
	secret := "ghu_" + rand.Text() + rand.Text()[:10]
	s.tokens[secret] = &token{
		login: c.login, viaApp: true, permissions: s.permissions, expires: s.now().Add(userTokenLife),
	}
	return userTokenJSON{Token: secret, Type: "bearer", ExpiresIn: int(userTokenLife.Seconds())}
}
