package offline

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner/subtitle"
)

func formatNamed(t *testing.T, name string) (format subtitle.Format) {
	t.Helper()
	require.NoError(t, format.UnmarshalText([]byte(name)))
	return format
}

// threeVideos are 2 s each. The first one's cue outlasts it, and the second has none.
func threeVideos(t *testing.T, format string) string {
	t.Helper()
	var text strings.Builder
	out, err := newOutput(&text, formatNamed(t, format), 3)
	require.NoError(t, err)
	for _, video := range []struct {
		path  string
		items []item
	}{
		{"a.mp4", []item{{object: map[string]string{"type": "signer"}}, {cue: &subtitle.Cue{ID: "s0", Start: time.Second, End: 4500 * time.Millisecond, Text: "Perth", Final: true}}}},
		{"b.mp4", nil},
		{"c.mp4", []item{{cue: &subtitle.Cue{ID: "s0", End: time.Second, Text: "R&D", Final: true}}}},
	} {
		out.begin(video.path)
		for _, next := range video.items {
			require.NoError(t, out.write(next))
		}
		out.end(2 * time.Second)
	}
	require.NoError(t, out.close())
	return text.String()
}

func TestSeveralVideosMakeOneValidDocument(t *testing.T) {
	require.Equal(t, "WEBVTT\n\n"+
		"NOTE a.mp4 starts at 0.000 s\n\n00:00:00.000 --> 00:00:01.000\n[automatic captions]\n\nf1-s0\n00:00:01.000 --> 00:00:04.000\nPerth\n\n"+
		"NOTE c.mp4 starts at 4.000 s\n\nf3-s0\n00:00:04.000 --> 00:00:05.000\nR&amp;D\n\n", threeVideos(t, "vtt"))
	require.Equal(t, "1\n00:00:00,000 --> 00:00:01,000\n[automatic captions]\n\n"+
		"2\n00:00:01,000 --> 00:00:04,000\nPerth\n\n3\n00:00:04,000 --> 00:00:05,000\nR&D\n\n", threeVideos(t, "srt"))
	require.Equal(t, `{"type":"signer"}
{"type":"cue","start":1,"end":4.5,"confidence":0,"file":"a.mp4","id":"f1-s0","text":"Perth","final":true}
{"type":"cue","start":0,"end":1,"confidence":0,"file":"c.mp4","id":"f3-s0","text":"R&D","final":true}
`, threeVideos(t, "jsonl"))
}

func TestCuesOfShortVideosStayOnTheirVideos(t *testing.T) {
	const videos, length = 20, 200 * time.Millisecond
	var text strings.Builder
	out, err := newOutput(&text, formatNamed(t, "srt"), videos)
	require.NoError(t, err)
	for range videos {
		out.begin("clip.mp4")
		require.NoError(t, out.write(item{cue: &subtitle.Cue{End: time.Second, Text: "Rain"}}))
		require.NoError(t, out.write(item{cue: &subtitle.Cue{Start: time.Second, End: 2 * time.Second, Text: "Perth"}}))
		out.end(length)
	}
	require.NoError(t, out.close())
	cues, err := subtitle.Read(strings.NewReader(text.String()))
	require.NoError(t, err)
	require.Len(t, cues, 2*videos)
	for i, cue := range cues[:len(cues)-1] {
		require.Equal(t, time.Duration(i)*length/2, cue.Start)
		require.Equal(t, cue.End, cues[i+1].Start)
	}
}
