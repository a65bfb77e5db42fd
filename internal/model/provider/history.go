package provider

import "crypto/sha256"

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
