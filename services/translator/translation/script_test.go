package translation

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"signwire/test/testkit"
	"signwire/translator/english"
)

func TestAScriptIsTextOrSubtitlesAndOutlivesABadSave(t *testing.T) {
	const text = "It will rain."
	path := filepath.Join(t.TempDir(), "script")
	save := func(content string) { require.NoError(t, os.WriteFile(path, []byte(content), 0o600)) }
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, content := range []string{text, "\uFEFF" + text, wide, "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>" + text + "</i>\r\n", "WEBVTT\n\n00:01.000 --> 00:02.000\n" + text} {
		save(content)
		opened, err := OpenScript(path, "")
		require.NoError(t, err)
		require.Equal(t, text, opened.text)
	}

	opened, err := OpenScript(path, "")
	require.NoError(t, err)
	words, err := english.LoadWords(testkit.Assets(t))
	require.NoError(t, err)
	opened.use(words)
	for content, cause := range map[string]string{"PK\x03\x04\x00": "not plain text", "1\n00:00:01 --> 99\nRain": "line 2", strings.Repeat("a ", largestScript): "larger than"} {
		save(content)
		_, err = opened.Reload()
		require.ErrorContains(t, err, cause)
		_, err = opened.Reload()
		require.NoError(t, err, "a fault is reported once")
		require.Equal(t, text, opened.current.Load().Text())
	}
	save("It will snow.")
	changed, err := opened.Reload()
	require.NoError(t, err)
	require.True(t, changed)
	require.Equal(t, "It will snow.", opened.current.Load().Text())
}
