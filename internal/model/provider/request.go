package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/text/collect"
)

// The bounds on a request's tokens, where it does not set its own.
const (
	largestPrompt  = 1_050_000
	largestOutput  = 128_000
	promptOverhead = 2_000  // what a provider adds to explain tools
	imageTokens    = 50_000 // a few bytes can hold a large picture
)

var searchModel = regexp.MustCompile(`(?i)-search|deep-research|:online`)

// A Request is a model request that is fit to forward.
type Request struct {
	Protocol       *Protocol
	Model          string
	Options        price.Options
	Streamed       bool
	Prompt, Output int64 // upper bounds, in tokens

	body    document
	history []byte // the conversation, as it stands in the body
	size    int64  // in tokens at the most, however long a prompt may be
}

// A document is the top level of a request.
type document map[string]json.RawMessage

func (d document) streamed() bool { return string(d["stream"]) == "true" }

func (d document) setText(name, text string) { d[name], _ = json.Marshal(text) } // text always can be

func (d document) remove(names ...string) {
	maps.DeleteFunc(d, func(name string, _ json.RawMessage) bool { return slices.Contains(names, name) })
}

func (d document) encode() []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(d) // each part has been parsed
	return body.Bytes()
}

// Parse screens a request to a path that the protocol serves. It writes the top level anew, so that the provider
// cannot read a repeated or oddly spelled field differently from the gateway.
func (p *Protocol) Parse(path string, raw []byte) (*Request, error) {
	var top document
	if json.Unmarshal(raw, &top) != nil || top == nil {
		return nil, errors.New("the request is not a JSON object")
	}
	for _, name := range p.refused {
		if !collect.OneOf(string(top[name]), "", "null", "false", "[]") {
			return nil, fmt.Errorf("%q is not allowed", name)
		}
	}
	maps.DeleteFunc(top, func(name string, _ json.RawMessage) bool { return !slices.Contains(p.forwarded, name) })
	if p.namingPath != nil {
		named := p.namingPath.FindStringSubmatch(strings.TrimPrefix(path, p.Mount))
		top.setText("model", named[1])
		top["stream"] = strconv.AppendBool(nil, named[2] != "")
	}
	if p.impose != nil {
		p.impose(top)
	}

	r, body := &Request{Protocol: p, body: top, Streamed: top.streamed()}, top.encode()
	if history, ok := top[p.history]; ok {
		var compact bytes.Buffer
		_ = json.Compact(&compact, history) // it has just been parsed
		r.history = compact.Bytes()
	}
	if json.Unmarshal(top["model"], &r.Model) != nil || !price.ModelName.MatchString(r.Model) {
		return nil, errors.New("the request does not name a model")
	}
	if searchModel.MatchString(r.Model) {
		return nil, errors.New("a model that searches the web is not allowed")
	}
	for _, name := range p.outputLimits {
		var limit int64
		if top[name] != nil && json.Unmarshal(top[name], &limit) != nil {
			return nil, fmt.Errorf("%q is not a whole number", name)
		}
		r.Output = max(r.Output, limit)
	}
	if r.Output <= 0 {
		r.Output = largestOutput
	}
	r.Output = min(r.Output, largestPrompt)
	if json.Unmarshal(body, &r.Options) != nil {
		return nil, errors.New("the request's service tier is not text")
	}
	attached, err := screen(p, body)
	// No token is shorter than a byte.
	r.size = int64(len(body)) + promptOverhead + attached
	r.Prompt = min(r.size, largestPrompt)
	return r, err
}

// A CountedPrompt is a conversation whose tokens the provider has counted. An agent's next request repeats it, so that
// only what has been added needs to be taken at a token for each byte.
type CountedPrompt struct {
	model  string
	length int
	digest [sha256.Size]byte
	tokens int64
}

// Counted records how many tokens the provider found in the prompt.
func (r *Request) Counted(tokens int64) *CountedPrompt {
	open := r.history[:max(len(r.history)-1, 0)] // without its closing bracket
	return &CountedPrompt{r.Model, len(open), sha256.Sum256(open), tokens}
}

// Tighten lowers the bound on the prompt of a request that continues the conversation.
func (c *CountedPrompt) Tighten(r *Request) {
	if c != nil && c.model == r.Model && c.length < len(r.history) && c.digest == sha256.Sum256(r.history[:c.length]) {
		r.Prompt = min(r.Prompt, c.tokens+r.size-int64(c.length))
	}
}
