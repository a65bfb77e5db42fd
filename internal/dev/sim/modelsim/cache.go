package modelsim

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
)

// cache has the digest of each prefix of a prompt that a provider would keep. Nothing in it expires.
type cache map[[sha256.Size]byte]bool

// A piece is the least part of a prompt that can be matched. A prefix is kept if it ends with a marked one.
type piece struct {
	text   []byte
	marked bool
}

// billingHeader begins a block of Claude Code's that differs with each prompt, and is for the provider, not the model.
const billingHeader = "x-anthropic-billing-header:"

func tokens(size int) int64 { return int64(size+3) / 4 }

// bill reads the longest prefix that is cached, writes up to the last mark, and counts the rest as plain input.
func (c cache) bill(r Request, body []byte) Usage {
	pieces := unaskedPieces(body)
	if r.Provider == Anthropic {
		pieces = messagesPieces(body)
	}
	var size, read, written int
	var kept [][sha256.Size]byte
	prefix := sha256.Sum256([]byte(r.Model + " " + r.Effort))
	for _, p := range pieces {
		size, prefix = size+len(p.text), sha256.Sum256(append(prefix[:], p.text...))
		if c[prefix] {
			read = size
		}
		if p.marked {
			written, kept = size, append(kept, prefix)
		}
	}
	for _, prefix := range kept {
		c[prefix] = true
	}
	written = max(written, read)
	return Usage{CacheRead: tokens(read), CacheWrite: tokens(written - read), Input: tokens(size - written)}
}

// messagesPieces follows Anthropic: tools, system and messages, by the block, marked where the client says.
func messagesPieces(body []byte) (pieces []piece) {
	var request struct {
		Tools, System json.RawMessage
		Messages      []struct{ Content json.RawMessage }
	}
	_ = json.Unmarshal(body, &request) // it has been parsed before
	lists := []json.RawMessage{request.Tools, request.System}
	for _, message := range request.Messages {
		lists = append(lists, message.Content)
	}
	for _, list := range lists {
		var blocks []map[string]any
		if text := ""; json.Unmarshal(list, &text) == nil {
			blocks = append(blocks, map[string]any{"type": "text", "text": text})
		} else {
			_ = json.Unmarshal(list, &blocks) // there may be none
		}
		for _, block := range blocks {
			_, marked := block["cache_control"]
			delete(block, "cache_control")
			if text, _ := block["text"].(string); !strings.HasPrefix(text, billingHeader) {
				pieces = append(pieces, piece{compact(block), marked})
			}
		}
	}
	return pieces
}

// unaskedPieces follows OpenAI and Google, which keep every prefix unasked, in steps of 128 tokens.
// The schema comes first.
func unaskedPieces(body []byte) (pieces []piece) {
	var request struct {
		Text                                   struct{ Format json.RawMessage }
		Tools, Instructions, SystemInstruction json.RawMessage
		Input, Messages, Contents              []map[string]any
	}
	_ = json.Unmarshal(body, &request) // likewise
	prompt := slices.Concat(request.Text.Format, request.Tools, request.Instructions, request.SystemInstruction)
	for _, item := range slices.Concat(request.Input, request.Messages, request.Contents) {
		delete(item, "id") // which the model is not shown
		prompt = append(prompt, compact(item)...)
	}
	const step = 4 * 128
	for chunk := range slices.Chunk(prompt, step) {
		pieces = append(pieces, piece{chunk, len(chunk) == step})
	}
	return pieces
}

// compact writes keys in order, and does not inflate the signs that code is full of.
func compact(value map[string]any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return text.Bytes()
}
