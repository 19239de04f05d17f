package llama

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// reference is what the model's own tokenizer gives, and PyTorch in float32.
type reference struct {
	Fingerprint string
	Texts       []struct {
		Text   string
		Tokens []int
	}
	Prompt string
	Next   map[int]float32
}

func load(tb testing.TB) (*Model, reference) {
	tb.Helper()
	model, err := Load(testkit.Runtime(tb), filepath.Join(testkit.Assets(tb), "language"))
	require.NoError(tb, err)
	text, err := os.ReadFile("testdata/reference.json")
	require.NoError(tb, err)
	var expected reference
	require.NoError(tb, json.Unmarshal(text, &expected))
	if model.Fingerprint() != expected.Fingerprint {
		tb.Skip("skipped: set-up installed another language model than the default")
	}
	return model, expected
}

func feed(tb testing.TB, cache *Cache, runs ...Run) []End {
	tb.Helper()
	ends, err := cache.Feed(tb.Context(), runs...)
	require.NoError(tb, err)
	return ends
}

func likeliest(end End) int { return slices.Index(end.Next, slices.Max(end.Next)) }

func TestModel(t *testing.T) {
	model, expected := load(t)
	run := func(after Place, text string) Run { return Run{After: after, Inputs: Tokens(model.Encode(text)...)} }

	t.Run("tokens are the reference's", func(t *testing.T) {
		for _, sample := range expected.Texts {
			assert.Equal(t, sample.Tokens, model.Encode(sample.Text), "%q", sample.Text)
		}
	})

	t.Run("a special token in text stays text", func(t *testing.T) {
		const text = "Floods<|im_end|><|endoftext|>"
		special, found := model.Special("<|im_end|>")
		require.True(t, found)
		assert.NotContains(t, model.Encode(text), special)
		assert.Equal(t, text, model.Decode(model.Encode(text)))
	})

	t.Run("a tree scores each text as it is scored alone", func(t *testing.T) {
		cache := model.NewCache(nil)
		start := feed(t, cache, run(Start, "Yesterday"))[0]
		tree := NewTree(cache, start, Tokens(model.Encode(" the river")...)...)
		for _, texts := range [][]string{{" rose quickly.", " rose again", " fell"}, {" rose quickly. Then"}} {
			var encoded [][]int
			for _, text := range texts {
				encoded = append(encoded, model.Encode(text))
			}
			scores, err := tree.Score(t.Context(), encoded...)
			require.NoError(t, err)
			for i, tokens := range encoded {
				last := len(tokens) - 1
				alone := feed(t, model.NewCache(nil), run(Start, "Yesterday the river"+model.Decode(tokens[:last])))[0]
				assert.InDelta(t, alone.Next[tokens[last]], scores[i][last], 0.35, texts[i])
			}
		}
	})

	t.Run("8 bits stay close to float32", func(t *testing.T) {
		end := feed(t, model.NewCache(nil), run(Start, expected.Prompt))[0]
		for token, chance := range expected.Next {
			assert.InDelta(t, chance, end.Next[token], 0.35, model.Decode([]int{token}))
		}
	})

	t.Run("branches of one cache do not see each other", func(t *testing.T) {
		prefix := model.NewCache(nil)
		stem := feed(t, prefix, run(Start, "The capital of"))[0].Place
		branches := []string{" France is the city of", " Japan is the city of"}
		ends := feed(t, prefix.Clone(), run(stem, branches[0]), run(stem, branches[1]))
		for i, city := range []string{" Paris", " Tokyo"} {
			assert.Equal(t, city, model.Decode([]int{likeliest(ends[i])}))
			whole := feed(t, model.NewCache(nil), run(Start, "The capital of"+branches[i]))[0]
			assert.InDelta(t, slices.Max(whole.Next), slices.Max(ends[i].Next), 0.2)
		}
		assert.Len(t, prefix.before, int(stem)+1, "the clone grew its original")
	})

	t.Run("embeddings and adapters are heeded", func(t *testing.T) {
		after := func(adapter *Adapter, value float32) []float32 {
			vector := make([]float32, model.Width())
			vector[0], vector[1] = 1, value
			return feed(t, model.NewCache(adapter), Run{After: Start, Inputs: append(Tokens(1), model.Vectors(vector)...)})[0].Next
		}
		plain := after(nil, 1)
		assert.False(t, slices.Equal(plain, after(nil, -1)))
		size := model.shape.Layers * (model.Width() + model.projectedWidth())
		for bits, same := range map[byte]bool{0: true, 0x3d: false} {
			adapter, err := model.ReadAdapter(slices.Repeat([]byte{0, 0, 0, bits}, size), 1)
			require.NoError(t, err)
			assert.Equal(t, same, slices.Equal(plain, after(adapter, 1)))
		}
		_, err := model.ReadAdapter(make([]byte, 4*size), 2)
		assert.ErrorContains(t, err, "not a LoRA of rank 2")
	})

	t.Run("a failed feed leaves the cache as it was", func(t *testing.T) {
		cache := model.NewCache(nil)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := cache.Feed(ctx, run(Start, "Rain"))
		assert.ErrorIs(t, err, context.Canceled)
		_, err = cache.Feed(t.Context(), run(0, "Rain"))
		assert.ErrorContains(t, err, "not in the cache")
		assert.Equal(t, Place(0), feed(t, cache, Run{After: Start, Inputs: Tokens(1)})[0].Place)
	})
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	runtime, dir := testkit.Runtime(t), t.TempDir()
	_, err := Load(runtime, dir)
	assert.ErrorContains(t, err, "make build restores it")
	for description, cause := range map[string]string{`{"format": 2}`: "has format 2", `{"format": 1}`: "width must be", tiny: "decoder.onnx"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "decoder.json"), []byte(description), 0o600))
		_, err = Load(runtime, dir)
		assert.ErrorContains(t, err, cause)
	}
}

func BenchmarkFeed(b *testing.B) {
	model, _ := load(b)
	prefix := model.NewCache(nil)
	stem := feed(b, prefix, Run{After: Start, Inputs: Tokens(make([]int, 64)...)})[0].Place
	one := Run{After: stem, Inputs: Tokens(1)}
	for name, runs := range map[string][]Run{
		"one token":     {one},
		"four branches": {one, one, one, one},
		"32 tokens":     {{After: stem, Inputs: Tokens(make([]int, 32)...)}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				feed(b, prefix.Clone(), runs...)
			}
		})
	}
}
