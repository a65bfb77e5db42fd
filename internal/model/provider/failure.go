package provider

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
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
	Code    code   `json:"code"`
	Message string `json:"message"`
}

// A code is a word, or with some providers a status.
type code string

func (c *code) UnmarshalJSON(data []byte) error {
	*c = code(strings.Trim(strings.TrimPrefix(string(data), "null"), `"`))
	return nil
}

// Refusal is an error of Colony's own, in a form that the clients of every protocol can read.
func Refusal(kind, message string) Failure { return Failure{kind, code(kind), "colony: " + message} }

type failureBody struct {
	Type  string  `json:"type"`
	Error Failure `json:"error"`
}

// Body is the failure as a response, or as an event.
func (f Failure) Body() []byte {
	body, _ := json.Marshal(failureBody{"error", f}) // text always can be
	return body
}

// ReadFailure reads the start of a response. If that is not an error's, the failure is zero, and the status decides.
func ReadFailure(response io.Reader) (_ Failure, body []byte) {
	var parsed failureBody
	body, _ = io.ReadAll(io.LimitReader(response, 64<<10))
	_ = json.Unmarshal(body, &parsed)
	return parsed.Error, body
}

// Cause is nil if the request itself was at fault. The status is 0 for an error within a response.
func (f Failure) Cause(status int) error {
	if status == 0 {
		status, _ = strconv.Atoi(string(f.Code))
	}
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

// means asks every protocol, since a company's gateway may pass one's errors on in another.
func (f Failure) means(cause error) bool {
	return slices.ContainsFunc(Protocols, func(p *Protocol) bool {
		for start, meant := range p.messages {
			if errors.Is(meant, cause) && strings.HasPrefix(f.Message, start) {
				return true
			}
		}
		return errors.Is(p.causes[f.Type], cause) || errors.Is(p.causes[string(f.Code)], cause)
	})
}
