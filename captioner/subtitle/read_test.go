package subtitle

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const cleanSRT = "1\n00:00:01,500 --> 00:00:03,000\nRain & wind\nin Perth\n\n2\n00:01:04,000 --> 01:00:00,000\n25\n\n" +
	"3\n01:00:00,000 --> 01:00:01,000\nCafé\n"

func TestSubtitlesAreReadAsPeopleSaveThem(t *testing.T) {
	want := []Cue{
		{Start: 1500 * time.Millisecond, End: 3 * time.Second, Text: "Rain & wind\nin Perth"},
		{Start: 64 * time.Second, End: time.Hour, Text: "25"},
		{Start: time.Hour, End: time.Hour + time.Second, Text: "Café"},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanSRT)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"clean":          cleanSRT,
		"Notepad":        "\uFEFF" + strings.ReplaceAll(cleanSRT, "\n", "\r\n"),
		"UTF-16":         utf16,
		"no numbers":     strings.NewReplacer("1\n00", "00", "2\n00", "00", "3\n01", "01").Replace(cleanSRT),
		"no blank lines": strings.ReplaceAll(cleanSRT, "\n\n", "\n"),
		"double spaced":  strings.ReplaceAll(cleanSRT, "\n", "\n\n"),
		"tags":           strings.NewReplacer("Rain", `{\an8}<font color="red"><I>Rain</I></font>`, "wind\n", "wind<br>").Replace(cleanSRT),
		"WebVTT": "WEBVTT - news\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.5 --> 00:03.000 line:0\n" +
			"<v Ann>Rain &amp; <00:02.000>wind\nin Perth\n\nNOTE checked\nby ear\n\n01:04.000 --> 1:00:00.000\n25\n\n" +
			"last one\n01:00:00.000-->01:00:01.000\n<c.loud>Café</c>",
	} {
		cues, err := Read(strings.NewReader(file))
		require.NoError(t, err, name)
		assert.Equal(t, want, cues, name)
	}
}

func TestEmptySubtitlesHaveNoCues(t *testing.T) {
	for _, file := range []string{"", "\uFEFF\r\n", "WEBVTT", "WEBVTT\nKind: captions\n\nNOTE nothing is signed\n"} {
		cues, err := Read(strings.NewReader(file))
		require.NoError(t, err, file)
		assert.Empty(t, cues, file)
	}
}

func TestDamagedSubtitlesAreRefused(t *testing.T) {
	for file, cause := range map[string]string{
		"Rain in Perth.\n":                                      "no cue with times",
		"WEBVTT\n\nRain in Perth.\n":                            "no cue with times",
		strings.Replace(cleanSRT, "04,000 -->", "04,000 ->", 1): "line 7: \"00:01:04,000 -> 01:00:00,000\" is not two times",
		strings.Replace(cleanSRT, " 00:00:03,000", "", 1):       "line 2: \"00:00:01,500 -->\" is not two times",
		strings.Replace(cleanSRT, "00:00:03", "00:00:00", 1):    "ends before it starts",
		strings.Replace(cleanSRT, "é", "\xe9", 1):               "line 12 is not UTF-8",
	} {
		_, err := Read(strings.NewReader(file))
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(cleanSRT)
	f.Add("WEBVTT\n\nNOTE a\n\n0:1 --> 0:2\n\n0:2 --> 0:3")
	f.Fuzz(func(t *testing.T, file string) {
		cues, _ := Read(strings.NewReader(file))
		for _, cue := range cues {
			assert.LessOrEqual(t, cue.Start, cue.End)
		}
	})
}
