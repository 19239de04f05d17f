package subtitle

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"
)

func cueAt(start, end float64, text string, doubtful ...bool) Cue {
	cue := Cue{Start: time.Duration(start * float64(time.Second)), End: time.Duration(end * float64(time.Second)), Text: text, Doubtful: doubtful}
	if text == UncaptionedNotice {
		cue.Kind = Uncaptioned
	}
	return cue
}

func written(t *testing.T, name string, cues ...Cue) *bytes.Buffer {
	t.Helper()
	var format Format
	require.NoError(t, format.UnmarshalText([]byte(name)))
	var out bytes.Buffer
	writer, err := format.NewWriter(&out, "")
	require.NoError(t, err)
	for _, cue := range cues {
		require.NoError(t, writer.Write(cue))
	}
	require.NoError(t, writer.Close())
	return &out
}

// drawn gives the times and the bare text that a player would show. ffmpeg cannot read TTML, so go-astisub does.
func drawn(t *testing.T, name string, file *bytes.Buffer) (cues []string) {
	t.Helper()
	if name != "ttml" {
		ffmpeg := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-copyts", "-i", "-", "-f", "ttml", "-")
		ffmpeg.Stdin = file
		converted, err := ffmpeg.Output()
		require.NoError(t, err)
		file = bytes.NewBuffer(converted)
	}
	read, err := astisub.ReadFromTTML(file)
	require.NoError(t, err)
	texts, _ := readBack(read)
	for i, item := range read.Items {
		cues = append(cues, fmt.Sprintf("%g-%g %s", item.StartAt.Seconds(), item.EndAt.Seconds(), texts[i]))
	}
	return cues
}

// broadcast_test.go has the same test for the formats that count frames.
func TestEveryTextFormatShowsWhatThePlayerSays(t *testing.T) {
	for _, name := range []string{"vtt", "srt", "ttml"} {
		file := written(t, name, cueAt(5, 7, "I like cut.", false, false, true), cueAt(7, 12, UncaptionedNotice), cueAt(12, 13, "cut…", true))
		want := []string{"2-5 [automatic captions]", "5-7 I like cut[?].", "7-12 [signing not captioned]", "12-13 cut[?]…"}
		require.Equal(t, want, drawn(t, name, file), name)
		require.NotContains(t, written(t, name).String(), "[", "a file without signing has no cue")
	}
	require.Len(t, written(t, "stl").Bytes(), stlHeadSize)
	require.Equal(t, "Scenarist_SCC V1.0\n\n", written(t, "scc").String())
}

func TestLabelsAndNoticesNeverLieOverACaption(t *testing.T) {
	const notice = UncaptionedNotice
	for want, cues := range map[string][]Cue{
		"0.5-2 [automatic captions]\ncut[?]": {cueAt(0.5, 2, "cut", true)},
		"0-1 [automatic captions], 1-2 a, 2-400 b, 400-401 c, 407-410 [automatic captions], 410-411 d": {
			cueAt(1, 2, "a"), cueAt(2, 400, "b"), cueAt(400, 401, "c"), cueAt(410, 411, "d"),
		},
		"0-1 [automatic captions], 1-2 " + notice + ", 2-3 a, 3-8 " + notice: {cueAt(1, 6, notice), cueAt(2, 3, "a"), cueAt(5, 8, notice)},
		"0-1 [automatic captions], 1-4 a":                                    {cueAt(1, 4, "a"), cueAt(2, 4.25, notice)},
	} {
		read, err := Read(written(t, "srt", cues...))
		require.NoError(t, err)
		var got []string
		for _, cue := range read {
			got = append(got, fmt.Sprintf("%g-%g %s", cue.Start.Seconds(), cue.End.Seconds(), cue.Text))
		}
		require.Equal(t, want, strings.Join(got, ", "))
	}
}

func TestJSONLinesKeepCueObjectsForWords(t *testing.T) {
	require.Equal(t, `{"type":"cue","start":5,"end":7,"confidence":0,"id":"","text":"cut","final":false}
{"type":"uncaptioned","start":7,"end":12,"confidence":0,"id":"","text":"[signing not captioned]","final":false}
`, written(t, "jsonl", cueAt(5, 7, "cut", true), cueAt(7, 12, UncaptionedNotice)).String())
}
