package modelsim

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

func (s *Server) serveBedrock(w http.ResponseWriter, r *http.Request) {
	s.converse(func(body []byte) (conversation, error) {
		model := r.PathValue("model")
		m, err := parseInCloud(body, model, "bedrock-2023-05-31", nil, "stream")
		if err != nil {
			return nil, err
		} else if !strings.Contains(model, ".anthropic.claude-") && !strings.HasPrefix(model, "arn:aws:bedrock:") {
			return nil, errors.New("the provided model identifier is invalid")
		}
		m.Stream = r.PathValue("method") == "invoke-with-response-stream"
		return framed{m}, nil
	})(w, r)
}

// framed is a conversation whose events are sent in AWS's binary frames.
type framed struct{ *messagesRequest }

func (f framed) respond(step Step, bill func(output []byte) Usage) response {
	r := f.messagesRequest.respond(step, bill)
	if !f.Stream {
		return r
	}
	r.contentType = "application/vnd.amazon.eventstream"
	for i, event := range r.parts {
		_, data, _ := strings.Cut(strings.TrimSpace(event), "data: ")
		r.parts[i] = Frame("event", "chunk", mustMarshal(struct {
			Bytes []byte `json:"bytes"`
		}{[]byte(data)}))
	}
	return r
}

// Frame is one message of a stream of Bedrock's: an event or an exception.
func Frame(class, kind string, payload []byte) string {
	message := eventstream.Message{Payload: payload}
	message.Headers.Set(":message-type", eventstream.StringValue(class))
	message.Headers.Set(":"+class+"-type", eventstream.StringValue(kind))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	var frame strings.Builder
	_ = eventstream.NewEncoder().Encode(&frame, message) // a builder takes anything
	return frame.String()
}

var awsAuthorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=` + awsKeyID +
	`/(\d{8}/` + AWSRegion + `/bedrock/aws4_request), ?SignedHeaders=([\w;-]+), ?Signature=(\w+)$`)

// signedForAWS checks a Signature Version 4 without AWS's library, which is what Colony signs with.
func (s *Server) signedForAWS(r *http.Request) bool {
	parts := awsAuthorization.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil || r.Header.Get("X-Amz-Security-Token") != s.token("aws-session") {
		return bears(r, s.Key)
	}
	scope, signed, signature := parts[1], parts[2], parts[3]
	body, _ := io.ReadAll(r.Body) // or the signature will not match
	r.Body = io.NopCloser(bytes.NewReader(body))

	path := strings.NewReplacer("%", "%25", ":", "%3A", "@", "%40").Replace(r.URL.EscapedPath()) // escaped again
	canonical, headers := sha256.New(), r.Header.Clone()
	headers.Set("Host", r.Host)
	fmt.Fprintf(canonical, "%s\n%s\n%s\n", r.Method, path, r.URL.Query().Encode())
	for name := range strings.SplitSeq(signed, ";") {
		fmt.Fprintf(canonical, "%s:%s\n", name, strings.Join(headers.Values(name), ","))
	}
	fmt.Fprintf(canonical, "\n%s\n%x", signed, sha256.Sum256(body))
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, canonical.Sum(nil))

	key := []byte("AWS4" + s.token("aws-secret"))
	for _, part := range append(strings.Split(scope, "/"), text) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key) == signature
}
