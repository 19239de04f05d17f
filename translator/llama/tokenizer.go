package llama

import (
	"slices"

	"github.com/pkoukk/tiktoken-go"
)

type vocabulary struct {
	// What cuts text into the pieces within which bytes are merged.
	Pattern string         `json:"pattern"`
	Special map[string]int `json:"special"`
	// The bytes of each token, which come in the order of their merges. A special token has none.
	Tokens [][]byte `json:"tokens"`
}

type tokenizer struct {
	codec   *tiktoken.Tiktoken
	special map[string]int
}

func newTokenizer(from vocabulary) (*tokenizer, error) {
	ranks := make(map[string]int, len(from.Tokens))
	// SmolLM2 has no token for some control bytes. They get numbers below zero, which Encode leaves out,
	// as the reference does; the library would give them token 0, which is a special one.
	for value := range 256 {
		ranks[string([]byte{byte(value)})] = -1 - value
	}
	for token, text := range from.Tokens {
		if len(text) > 0 {
			ranks[string(text)] = token
		}
	}
	core, err := tiktoken.NewCoreBPE(ranks, nil, from.Pattern)
	if err != nil {
		return nil, err
	}
	return &tokenizer{codec: tiktoken.NewTiktoken(core, nil, nil), special: from.Special}, nil
}

// Encode turns text into tokens. Text that spells a special token stays text.
func (t *tokenizer) Encode(text string) []int {
	return slices.DeleteFunc(t.codec.EncodeOrdinary(text), func(token int) bool { return token < 0 })
}

// Decode turns tokens into text, leaving out the special ones.
func (t *tokenizer) Decode(tokens []int) string { return t.codec.Decode(tokens) }

// Special finds a special token, such as "<|im_end|>".
func (t *tokenizer) Special(name string) (token int, found bool) {
	token, found = t.special[name]
	return token, found
}
