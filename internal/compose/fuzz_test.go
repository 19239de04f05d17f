package compose

import (
	"os"
	"path/filepath"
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

func FuzzWordForms(f *testing.F) {
	f.Add("love\tloves\tloves\tloved\tloved\tloving\t\nPerth\t\t\t\t\t\t\n", "love it (a lot)")
	path := filepath.Join(f.TempDir(), "forms.tsv")
	f.Fuzz(func(t *testing.T, table, gloss string) {
		require.NoError(t, os.WriteFile(path, []byte(table), 0o600))
		if e, err := loadEnglish(path); err == nil {
			require.NotEmpty(t, e.forms(Plain(gloss)))
		}
	})
}
