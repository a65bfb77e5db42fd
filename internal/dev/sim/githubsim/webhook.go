package githubsim

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Delivery is an attempt to send a webhook. The zero Delivery stands for an
// action that changed nothing, such as adding a label twice.
type Delivery struct {
	GUID    string
	Event   string
	Action  string
	Payload []byte
	Status  int   // the receiver's answer; zero if held or delayed, or if there is no webhook URL
	Err     error // why the receiver could not be reached
}

type webhooks struct {
	urls     []string
	turn     int        // counts the attempts begun
	outbox   []Delivery // caused by the change under way
	holding  bool
	held     []Delivery
	attempts []*attempt
}

// An attempt is a Delivery in GitHub's log.
type attempt struct {
	Delivery
	id         int64
	at         time.Time
	redelivery bool
}

// Without keep-alives, a receiver that restarts is never sent to on a dead connection.
var webhookClient = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// SetWebhookURL says where to send webhooks. While it is empty they are lost.
func (s *Server) SetWebhookURL(url string) { s.SetWebhookURLs(url) }

// SetWebhookURLs sends webhooks to each address in turn, as a load balancer does.
func (s *Server) SetWebhookURLs(urls ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhooks.sendTo(urls...)
}

func (w *webhooks) sendTo(urls ...string) {
	w.urls, w.turn = filter(urls, func(url string) bool { return url != "" }), 0
}

// HoldDeliveries keeps new webhooks back until stop, which returns them unsent.
// Pass them to Redeliver in any order, or lose them.
func (s *Server) HoldDeliveries() (stop func() []Delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhooks.holding = true
	return func() []Delivery {
		s.mu.Lock()
		defer s.mu.Unlock()
		held := s.webhooks.held
		s.webhooks.holding, s.webhooks.held = false, nil
		return held
	}
}

// Redeliver sends a webhook under its original GUID, and returns the new attempt.
func (s *Server) Redeliver(d Delivery) Delivery { return s.attempt(d, s.post) }

func (s *Server) attempt(d Delivery, post func(url string, d Delivery) (int, error)) Delivery {
	url := s.nextWebhookURL()
	if url == "" {
		return d
	}
	d.Status, d.Err = post(url, d)
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &s.webhooks
	again := slices.ContainsFunc(w.attempts, func(a *attempt) bool { return a.GUID == d.GUID })
	w.attempts = append(w.attempts, &attempt{Delivery: d, id: s.nextID(), at: s.now(), redelivery: again})
	return d
}

func (s *Server) nextWebhookURL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &s.webhooks
	if len(w.urls) == 0 {
		return ""
	}
	w.turn++
	return w.urls[(w.turn-1)%len(w.urls)]
}

// Deliveries waits for the webhooks under way, then returns every attempt.
func (s *Server) Deliveries() []Delivery {
	s.delivering.wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return each(s.webhooks.attempts, func(a *attempt) Delivery { return a.Delivery })
}

func (s *Server) post(url string, d Delivery) (status int, err error) {
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(d.Payload))
	if err != nil {
		return 0, err
	}
	mac := hmac.New(sha256.New, []byte(s.WebhookSecret))
	mac.Write(d.Payload)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "GitHub-Hookshot/simulated")
	req.Header.Set("X-GitHub-Event", d.Event)
	req.Header.Set("X-GitHub-Delivery", d.GUID)
	req.Header.Set("X-GitHub-Hook-ID", "1")
	req.Header.Set("X-GitHub-Hook-Installation-Target-ID", strconv.FormatInt(s.AppID, 10))
	req.Header.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	req.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	resp, err := webhookClient.Do(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

func newGUID() string {
	b := make([]byte, 16)
	rand.Read(b)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
