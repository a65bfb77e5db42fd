package githubsim

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"
)

const docsURL = "https://docs.github.com/rest"

// A reply is a buffered http.ResponseWriter. One without a status drops the
// connection.
type reply struct {
	status int
	header http.Header
	body   []byte
	file   string // streamed in place of body
}

func (r *reply) Header() http.Header    { return r.header }
func (r *reply) WriteHeader(status int) { r.status = status }

func (r *reply) Write(p []byte) (int, error) {
	r.body = append(r.body, p...)
	return len(p), nil
}

func (r *reply) send(w http.ResponseWriter, req *http.Request) {
	if r.status == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), r.header)
	if r.file != "" {
		http.ServeFile(w, req, r.file)
		return
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // A client that has gone needs no answer.
}

func newReply(status int, contentType string, body []byte) *reply {
	return &reply{status: status, header: http.Header{"Content-Type": {contentType}}, body: body}
}

func fileReply(path string) *reply {
	return &reply{status: http.StatusOK, header: http.Header{"Content-Type": {"text/plain"}}, file: path}
}

func jsonReply(status int, v any) *reply {
	return newReply(status, "application/json; charset=utf-8", mustMarshal(v))
}

// mustMarshal encodes this package's own types, which always can be.
func mustMarshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// A refusal is an error in the form that GitHub gives it.
type refusal struct {
	Message string          `json:"message"`
	Errors  json.RawMessage `json:"errors,omitempty"` // objects, but strings for reviews
	Docs    string          `json:"documentation_url"`
	Status  int             `json:"status,string"`

	header http.Header
}

func (r *refusal) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%d %s %s", r.Status, r.Message, r.Errors))
}

func refuse(status int, message string) *refusal {
	return &refusal{Status: status, Message: message, Docs: docsURL}
}

var errNotFound = refuse(http.StatusNotFound, "Not Found")

func badInput(message string) error { return refuse(http.StatusUnprocessableEntity, message) }

// errorReply takes any error but a refusal for the simulator's own failure.
func errorReply(err error) *reply {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		r = refuse(http.StatusInternalServerError, err.Error())
	}
	rep := jsonReply(r.Status, r)
	for name, values := range r.header {
		rep.header[http.CanonicalHeaderKey(name)] = values
	}
	return rep
}

// A violation is one reason for "Validation Failed".
type violation struct {
	Resource string `json:"resource"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Message  string `json:"message,omitempty"`
}

func (v violation) refusal() *refusal {
	r := refuse(http.StatusUnprocessableEntity, "Validation Failed")
	r.Errors = mustMarshal([]violation{v})
	return r
}

func invalid(resource, field string) error {
	return violation{Resource: resource, Code: "invalid", Field: field}.refusal()
}

func rejected(resource, message string) error {
	return violation{Resource: resource, Code: "custom", Message: message}.refusal()
}

// Limits, in characters.
const (
	maxTitle = 256
	maxBody  = 65536
	maxLabel = 50

	maxLabelDescription = 100
)

func checkLength(resource, field, value string, limit int) error {
	if utf8.RuneCountInString(value) <= limit {
		return nil
	}
	message := fmt.Sprintf("%s is too long (maximum is %d characters)", field, limit)
	return violation{Resource: resource, Code: "custom", Field: field, Message: message}.refusal()
}
