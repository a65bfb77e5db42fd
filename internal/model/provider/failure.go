package provider

import (
	"errors"
	"net/http"
	"slices"
	"strings"
)

// The causes of an outage. They stand in for the provider's own words, which may quote the key or the agent.
var (
	ErrKey   = errors.New("it rejected the key")
	ErrQuota = errors.New("the account's quota or credit is used up")
	ErrRate  = errors.New("it is limiting requests")
	ErrDown  = errors.New("it is overloaded or failing")

	errRequest = errors.New("the request was at fault")
)

// Failure is an error as providers write it.
type Failure struct {
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Cause is nil if the request itself was at fault. The status is 0 for an error within a response.
func (f Failure) Cause(status int) error {
	switch {
	case f.means(errRequest):
		return nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden, f.means(ErrKey):
		return ErrKey
	case status == http.StatusPaymentRequired, f.means(ErrQuota):
		return ErrQuota
	case status == http.StatusTooManyRequests, f.means(ErrRate):
		return ErrRate
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == 0 && f.means(ErrDown):
		return ErrDown
	}
	return nil
}

// means asks every provider, since a company's gateway may pass one's errors on in another's protocol.
func (f Failure) means(cause error) bool {
	begins := func(text string) bool { return strings.HasPrefix(f.Message, text) }
	return slices.ContainsFunc(All, func(p *Provider) bool {
		return errors.Is(p.causes[f.Type], cause) || errors.Is(p.causes[f.Code], cause) ||
			errors.Is(cause, ErrQuota) && slices.ContainsFunc(p.quotaMessages, begins)
	})
}
