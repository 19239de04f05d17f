package english

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"format": 1, "prompt": {"instruction": "Translate", "answer": "English:"}, "lora": {"rank": 4}, "video": {"features": 8}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if m, err := readManifest(fstest.MapFS{"manifest.json": {Data: text}}); err == nil {
			require.Equal(t, packFormat, m.Format)
			require.NotEmpty(t, m.Prompt.Answer)
		}
	})
}

func FuzzGrammar(f *testing.F) {
	f.Add("love\tloves\tloves\tloved\tloved\tloving\t\nPerth\t\t\t\t\t\t\n", "words\nPerth\t5\tp\n", "me love Perth two_(2) ^")
	f.Fuzz(func(t *testing.T, forms, words, signs string) {
		e, err := parseEnglish(forms, words)
		if err != nil || strings.Contains(signs, "?") {
			return
		}
		for _, sentence := range sentences(e, signed(signs)) {
			require.NotEmpty(t, sentence.signs())
		}
	})
}
