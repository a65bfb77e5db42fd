package webhook_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/webhook"
	"colony.example/colony/internal/github"
)

const (
	secret = "It's a Secret to Everybody"

	about     = `"installation":{"id":1},"repository":{"id":2},"issue":{"number":3},"sender":{"login":"maintainer"}`
	labelled  = `{"action":"labeled","label":{"name":"a+b é"},` + about + `}`
	commented = `{"action":"created","comment":{"id":4,"body":"/colony pause\n/colony status"},` + about + `}`
)

type inbox struct {
	events []store.InboxEvent
	err    error
}

func (i *inbox) Receive(_ context.Context, d github.Delivery) error {
	i.events = append(i.events, intake.Events(d)...)
	return i.err
}

func (i *inbox) post(secret string, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	webhook.Handler(secret, i, slog.New(slog.DiscardHandler)).ServeHTTP(w, r)
	return w
}

func sign(hash func() hash.Hash, secret, body string) string {
	mac := hmac.New(hash, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

// delivery is what GitHub would send, but for the headers given as names and values.
func delivery(event, body string, headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	for header := range slices.Chunk(append([]string{
		"Content-Type", "application/json", "X-GitHub-Event", event, "X-GitHub-Delivery", "guid",
		"X-Hub-Signature-256", "sha256=" + sign(sha256.New, secret, body),
	}, headers...), 2) {
		r.Header.Set(header[0], header[1])
	}
	return r
}

func TestADeliveryIsStored(t *testing.T) {
	for name, r := range map[string]*http.Request{
		"as JSON": delivery("issues", labelled),
		"as a form": delivery("issues", "payload="+url.QueryEscape(labelled),
			"Content-Type", "application/x-www-form-urlencoded"),
	} {
		t.Run(name, func(t *testing.T) {
			var in inbox
			if w := in.post(secret, r); w.Code != http.StatusAccepted || len(in.events) != 1 {
				t.Fatalf("got %d %s, and %d events", w.Code, w.Body, len(in.events))
			}
			var signal github.Signal
			event := in.events[0]
			err := json.Unmarshal(event.Signal, &signal)
			if err != nil || event.RepoID != 2 || event.Number != 3 || signal.Label != "a+b é" {
				t.Errorf("got %+v, holding %+v, %v", event, signal, err)
			}
		})
	}
}

func TestNothingIsStored(t *testing.T) {
	const signature = "X-Hub-Signature-256"
	// GitHub documents this signature.
	const greeting, vector = "Hello, World!", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	sha1Signature := "sha1=" + sign(sha1.New, secret, labelled)
	oversized := labelled + strings.Repeat(" ", 25<<20+1-len(labelled))
	unmeasured := delivery("issues", oversized)
	unmeasured.ContentLength = -1

	for _, c := range []struct {
		name    string
		request *http.Request
		status  int
	}{
		{"without a signature", delivery("issues", labelled, signature, ""), 401},
		{"with a wrong signature",
			delivery("issues", labelled, signature, "sha256="+sign(sha256.New, "guess", labelled)), 400},
		{"with an empty signature", delivery("issues", labelled, signature, "sha256="), 400},
		{"with SHA-1 alone", delivery("issues", labelled, signature, "", "X-Hub-Signature", sha1Signature), 401},
		{"with SHA-1 under the other's name", delivery("issues", labelled, signature, sha1Signature), 401},
		{"over 25 MB", delivery("issues", oversized), 413},
		{"over 25 MB, with no length", unmeasured, 413},
		{"without an ID", delivery("issues", labelled, "X-GitHub-Delivery", ""), 400},
		{"without an event", delivery("", labelled), 400},
		{"of another type", delivery("issues", labelled, "Content-Type", "text/plain"), 400},
		{"of broken JSON", delivery("issues", "{"), 400},
		{"from a webhook that is no App's",
			delivery("issues", `{"action":"closed","repository":{"id":2},"issue":{"number":3}}`), 400},
		{"of an unknown event", delivery("sponsorship", labelled), 202},
		{"of an action that calls for nothing", delivery("issues", `{"action":"pinned",`+about+`}`), 202},
		{"of GitHub's example", delivery("ping", greeting, signature, vector), 202},
		{"of GitHub's example, altered", delivery("ping", greeting+"\n", signature, vector), 400},
	} {
		t.Run(c.name, func(t *testing.T) {
			var in inbox
			if w := in.post(secret, c.request); w.Code != c.status || len(in.events) > 0 {
				t.Errorf("got %d %s, and %d events; want %d", w.Code, w.Body, len(in.events), c.status)
			}
		})
	}
}

func TestWithoutASecretNothingIsAccepted(t *testing.T) {
	var in inbox
	r := delivery("issues", labelled, "X-Hub-Signature-256", "sha256="+sign(sha256.New, "", labelled))
	if w := in.post("", r); w.Code != http.StatusServiceUnavailable || len(in.events) > 0 {
		t.Errorf("got %d, and %d events", w.Code, len(in.events))
	}
}

func TestADeliveryThatWasNotStoredIsNotAcknowledged(t *testing.T) {
	in := inbox{err: errors.New("the disk is full")}
	w := in.post(secret, delivery("issues", labelled))
	if w.Code != http.StatusServiceUnavailable || strings.Contains(w.Body.String(), "disk") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func TestKeysTellARepeatFromNews(t *testing.T) {
	for _, c := range []struct {
		name, event, body, secondID string
		keys                        int
	}{
		{"a redelivery is a repeat", "issues", labelled, "guid", 1},
		{"the same label again is news", "issues", labelled, "another", 2},
		{"each command of a comment is news once", "issue_comment", commented, "another", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			var in inbox
			in.post(secret, delivery(c.event, c.body))
			in.post(secret, delivery(c.event, c.body, "X-GitHub-Delivery", c.secondID))
			keys := map[string]bool{}
			for _, event := range in.events {
				keys[event.Key] = true
			}
			if len(keys) != c.keys {
				t.Errorf("got %v, want %d keys", keys, c.keys)
			}
		})
	}
}
