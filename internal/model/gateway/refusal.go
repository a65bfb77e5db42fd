package gateway

import (
	"encoding/json"
	"net/http"

	"colony.example/colony/internal/model/provider"
)

// errorBody is an error as providers write it.
type errorBody struct {
	Type  string           `json:"type"`
	Error provider.Failure `json:"error"`
}

// refuse sends the one reply at which both Claude Code and Codex stop at once.
// At any other, one of them retries, waits or tries another model.
func refuse(w http.ResponseWriter, reason error) {
	w.Header().Set("X-Should-Retry", "false")
	writeError(w, http.StatusTooManyRequests, "insufficient_quota", reason.Error())
}

func writeError(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	failure := provider.Failure{Type: code, Code: code, Message: "colony: " + message}
	_ = json.NewEncoder(w).Encode(errorBody{"error", failure})
}
