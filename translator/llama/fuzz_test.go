package llama

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// tiny has the tokens a, b, space and ab, after a special one.
const tiny = `{"format": 1, "layers": 1, "width": 1, "heads": 1, "key_heads": 1, "head_width": 1,
	"pattern": " ?\\p{L}+|\\s+|.", "special": {"<end>": 0}, "tokens": ["", "YQ==", "Yg==", "IA==", "YWI="]}`

func FuzzDescription(f *testing.F) {
	f.Add(tiny)
	f.Add(strings.Replace(tiny, `"width": 1`, `"width": -9`, 1))
	f.Add(strings.Replace(tiny, `\\s+|.`, `\\s*`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		model, err := parseDescription([]byte(text))
		if err != nil {
			return
		}
		require.Positive(t, model.Width())
		require.Positive(t, model.projectedWidth())
		for _, token := range model.Encode("ab, ba") {
			require.NotEmpty(t, model.Decode([]int{token}))
		}
	})
}

func FuzzTokenizer(f *testing.F) {
	model, err := parseDescription([]byte(tiny))
	require.NoError(f, err)
	f.Add("ab  ba <end> é\x00\xff")
	f.Fuzz(func(t *testing.T, text string) {
		tokens := model.Encode(text)
		require.NotContains(t, tokens, 0)
		known := strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[strings.ContainsRune("ab ", r)] }, text)
		require.Equal(t, known, model.Decode(tokens))
	})
}

func FuzzReadAdapter(f *testing.F) {
	model, err := parseDescription([]byte(tiny))
	require.NoError(f, err)
	f.Add(make([]byte, 32), 2)
	f.Add(make([]byte, 16), 1<<60+1)
	f.Fuzz(func(t *testing.T, data []byte, rank int) {
		if adapter, err := model.ReadAdapter(data, rank); err == nil {
			require.Len(t, data, 4*(len(adapter.down[0].Data)+len(adapter.up[0].Data)))
		}
	})
}
