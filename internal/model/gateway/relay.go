package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"colony.example/colony/internal/run/fault"
)

const maxResponse = 128 << 20

// replyHeaders leave out all that describes the operator's account.
var replyHeaders = []string{
	"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry", "Request-Id", "X-Request-Id",
	"X-Codex-Turn-State",
}

// relay passes the provider's response on, having read each part first.
func (x *exchange) relay(w http.ResponseWriter, response *http.Response) (retryable *fault.Outage) {
	body := &activeReader{io.LimitReader(response.Body, maxResponse), x.session.access.OnActivity}
	switch {
	case response.StatusCode/100 != 2:
		return x.relayError(w, response)
	case response.Header.Get("Content-Encoding") != "" && response.Header.Get("Content-Encoding") != "identity":
		// The client has undone the only encoding that it asked for.
		_ = x.lost(errors.New("its response has an unknown encoding"))
		writeError(w, http.StatusBadGateway, "api_error", "the provider's response cannot be read")
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"):
		return x.relayEvents(w, response, body)
	default:
		x.relayBody(w, response, body)
	}
	return nil
}

func (x *exchange) writeHeader(w http.ResponseWriter, response *http.Response) {
	for _, name := range replyHeaders {
		if value := response.Header.Get(name); value != "" {
			w.Header().Set(name, value)
		}
	}
	w.WriteHeader(response.StatusCode)
}

func (x *exchange) relayBody(w http.ResponseWriter, response *http.Response, body io.Reader) {
	data, err := io.ReadAll(body)
	if err != nil {
		_ = x.lost(err)
		writeError(w, http.StatusBadGateway, "api_error", "the provider's response was cut off")
		return
	}
	x.request.Protocol.ReadBody(&x.response, data)
	x.response.Served, x.response.Seen = true, int64(len(data))
	data, _ = x.finish(data)
	x.writeHeader(w, response)
	_, _ = w.Write(data)
}

// relayEvents sends each server-sent event as soon as it is whole. It holds back those that come before the model's
// first output, since providers also report an overload there.
func (x *exchange) relayEvents(w http.ResponseWriter, response *http.Response, body io.Reader) *fault.Outage {
	var held []byte
	var retryable *fault.Outage
	for events, begun := bufio.NewReader(body), false; !x.response.Ended; {
		event, data, err := nextEvent(events)
		if len(data) > 0 {
			x.request.Protocol.ReadEvent(&x.response, data)
		}
		if x.response.Ended = x.response.Ended || x.response.Stopped && errors.Is(err, io.EOF); x.response.Ended {
			if event, retryable = x.finish(event); transient(retryable) && !begun {
				return retryable
			}
		} else if err != nil {
			if _ = x.lost(err); !begun {
				x.writeHeader(w, response)
				deliver(w, held)
			}
			panic(http.ErrAbortHandler) // the agent must not take this for a proper end
		}
		held = append(held, event...)
		if !begun {
			// An agent that hears nothing for long hangs up.
			if begun = x.response.Served || x.response.Ended || time.Since(x.began) > longestWait; !begun {
				continue
			}
			if x.writeHeader(w, response); x.response.Failure == nil {
				x.session.access.OnServed()
			}
		}
		if !deliver(w, held) {
			break
		}
		held = held[:0]
	}
	return nil
}

// deliver sends bytes at once, and reports whether the agent is still there.
func deliver(w http.ResponseWriter, events []byte) bool {
	_, err := w.Write(events)
	return err == nil && http.NewResponseController(w).Flush() == nil
}

// nextEvent returns an event as it was sent, and its data.
func nextEvent(stream *bufio.Reader) (event, data []byte, err error) {
	for {
		line, err := stream.ReadBytes('\n')
		event = append(event, line...)
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, value...)
		}
		if err != nil || len(bytes.TrimRight(line, "\r\n")) == 0 {
			return event, data, err
		}
	}
}

// finish settles a response. It returns its last part as the agent may see it, and any outage that it reports.
func (x *exchange) finish(last []byte) ([]byte, *fault.Outage) {
	x.settle()
	if failure := x.response.Failure; failure != nil {
		return x.redact(last), x.noteOutage(*failure, 0, 0)
	}
	x.session.record(&x.session.failure, nil)
	x.session.access.OnServed()
	if x.response.Counted {
		return last, nil
	}
	return x.redact(last), nil
}

// redact is for errors only. No model knows the key, and a local server's may
// be an ordinary word.
func (x *exchange) redact(text []byte) []byte { return x.Redact(text, x.sent) }

type activeReader struct {
	io.Reader
	onActivity func()
}

func (r *activeReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.onActivity()
	}
	return n, err
}
