package gateway

import (
	"encoding/json"
	"net/http"
)

// errorBody is an error as both providers write it.
type errorBody struct {
	Type  string   `json:"type"`
	Error apiError `json:"error"`
}

type apiError struct {
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

const quotaCode = "insufficient_quota"

// refuse sends the one reply at which both Claude Code and Codex stop at once.
// At any other, one of them retries, waits or tries another model.
func refuse(w http.ResponseWriter, reason error) {
	w.Header().Set("X-Should-Retry", "false")
	writeError(w, http.StatusTooManyRequests, quotaCode, reason.Error())
}

func writeError(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(errorBody{"error", apiError{code, code, "colony: " + message}})
}
