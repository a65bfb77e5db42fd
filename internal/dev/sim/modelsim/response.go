package modelsim

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
)

// A response is a body in parts: one JSON document, or server-sent events.
type response struct {
	contentType string
	parts       []string
}

func document(v any) response {
	return response{contentType: "application/json", parts: []string{string(mustMarshal(v))}}
}

type event interface{ name() string }

func stream[E event](events ...E) response {
	r := response{contentType: "text/event-stream"}
	for _, e := range events {
		r.parts = append(r.parts, fmt.Sprintf("event: %s\ndata: %s\n\n", e.name(), mustMarshal(e)))
	}
	return r
}

// unnamed is a stream whose events have only data.
func unnamed(events ...[]byte) response {
	r := response{contentType: "text/event-stream"}
	for _, data := range events {
		r.parts = append(r.parts, fmt.Sprintf("data: %s\r\n\r\n", data))
	}
	return r
}

func (r response) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", r.contentType)
	for _, part := range r.parts {
		fmt.Fprint(w, part)
		_ = http.NewResponseController(w).Flush() // A client that has gone needs no more.
	}
}

var errorTypes = map[int]string{
	http.StatusBadRequest:      "invalid_request_error",
	http.StatusUnauthorized:    "authentication_error",
	http.StatusForbidden:       "permission_error",
	http.StatusNotFound:        "not_found_error",
	http.StatusTooManyRequests: "rate_limit_error",
	529:                        "overloaded_error",
}

// writeError uses Anthropic's form, which includes OpenAI's.
func writeError(w http.ResponseWriter, status int, message string) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	body := struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{cmp.Or(errorTypes[status], "api_error"), message}}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s", mustMarshal(body))
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }
