package gateway

import "crypto/sha256"

// A countedPrompt is a conversation whose tokens the provider has counted. An agent's next request repeats it, so that
// only what has been added needs to be taken at a token for each byte.
type countedPrompt struct {
	model  string
	length int
	digest [sha256.Size]byte
	tokens int64
}

func countPrompt(r *request, tokens int64) *countedPrompt {
	open := r.history[:max(len(r.history)-1, 0)] // without its closing bracket
	return &countedPrompt{r.model, len(open), sha256.Sum256(open), tokens}
}

// tighten lowers the bound on the prompt of a request that continues the conversation.
func (c *countedPrompt) tighten(r *request) {
	if c != nil && c.model == r.model && c.length < len(r.history) && c.digest == sha256.Sum256(r.history[:c.length]) {
		r.prompt = min(r.prompt, c.tokens+r.size-int64(c.length))
	}
}
