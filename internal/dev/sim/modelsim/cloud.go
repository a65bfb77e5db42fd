package modelsim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The clouds' base URLs are these, under the server's.
const (
	BedrockPath = "/bedrock"
	VertexPath  = "/vertex/v1"
	FoundryPath = "/foundry/anthropic"
	AzurePath   = "/azure"
)

// The one project and region that the clouds know.
const (
	Project      = "sim-project"
	AWSRegion    = "eu-west-1"
	GoogleRegion = "global"
)

func (s *Server) withClouds(direct http.Handler) http.Handler {
	inAzure := func(header string, next http.Handler) http.Handler {
		return admit(next, func(r *http.Request) bool { return r.Header.Get(header) == s.Key || bears(r, s.token("azure")) })
	}
	mux := http.NewServeMux()
	mux.Handle("/", direct)
	mux.Handle("POST "+BedrockPath+"/model/{model}/{method}", admit(http.HandlerFunc(s.serveBedrock), s.signedForAWS))
	mux.Handle("POST "+VertexPath+"/projects/"+Project+"/locations/"+GoogleRegion+"/publishers/anthropic/models/{call}",
		admit(http.HandlerFunc(s.serveVertex), func(r *http.Request) bool { return bears(r, s.token("google")) }))
	mux.Handle("POST "+FoundryPath+"/v1/messages", inAzure("X-Api-Key", s.converse(parseMessages)))
	mux.Handle("POST "+AzurePath+"/openai/v1/responses", inAzure("Api-Key", http.HandlerFunc(s.serveAzure)))
	s.issueTokens(mux)
	return mux
}

// lacks refuses fields that a provider does not know.
func lacks(body []byte, unknown ...string) error {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(body, &fields)
	for _, name := range unknown {
		if fields[name] != nil {
			return fmt.Errorf("%s: Extra inputs are not permitted", name)
		}
	}
	return err
}

// cloudBetas are those that Claude Code or opencode sends when it speaks to Bedrock or Vertex itself.
var cloudBetas = regexp.MustCompile(`^(claude-code|interleaved-thinking|effort|per-turn-control|thinking-token-count|` +
	`thinking-binding-controls|web-search)-[\d-]+$`)

// parseInCloud reads a request to Claude whose path has the model.
func parseInCloud(body []byte, model, version string, betas []string, unknown ...string) (*messagesRequest, error) {
	m := &messagesRequest{Model: model}
	var cloud struct {
		Version string   `json:"anthropic_version"`
		Betas   []string `json:"anthropic_beta"`
		Tools   []json.RawMessage
	}
	unknown = append(unknown, "model", "context_management")
	if err := cmp.Or(lacks(body, unknown...), json.Unmarshal(body, m), json.Unmarshal(body, &cloud)); err != nil {
		return nil, err
	}
	if cloud.Version != version {
		return nil, errors.New("anthropic_version: Field required")
	}
	for _, tool := range cloud.Tools {
		if err := lacks(tool, "eager_input_streaming"); err != nil { // which opencode keeps from Vertex
			return nil, err
		}
	}
	for _, beta := range slices.Concat(betas, cloud.Betas) {
		if beta != "" && !cloudBetas.MatchString(beta) {
			return nil, errors.New("invalid beta flag: " + beta)
		}
	}
	return m, nil
}

func (s *Server) serveVertex(w http.ResponseWriter, r *http.Request) {
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	s.converse(func(body []byte) (conversation, error) {
		m, err := parseInCloud(body, model, "vertex-2023-10-16", strings.Split(r.Header.Get("Anthropic-Beta"), ","))
		if err == nil && (method != map[bool]string{false: "rawPredict", true: "streamRawPredict"}[m.Stream]) {
			err = errors.New("the method does not match the request")
		}
		return m, err
	})(w, r)
}

// serveAzure refuses what Azure's users report that it does.
func (s *Server) serveAzure(w http.ResponseWriter, r *http.Request) {
	s.converse(func(body []byte) (conversation, error) {
		request := new(responsesRequest)
		err := json.Unmarshal(body, request)
		if r.Header.Get("X-Openai-Internal-Codex-Responses-Lite") != "" ||
			slices.ContainsFunc(request.Input, func(item inputItem) bool { return item.Type == "additional_tools" }) ||
			slices.ContainsFunc(request.Tools, func(t tool) bool { return t.Type == "namespace" }) {
			err = errors.New("unsupported_value: tools")
		}
		return request, err
	})(w, r)
}
