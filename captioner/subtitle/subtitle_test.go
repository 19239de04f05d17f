package subtitle

import (
	"encoding/json"
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

func awkwardCues() []Cue {
	return []Cue{
		{ID: "a --> b", Start: 1500 * time.Millisecond, End: 3 * time.Second, Text: "<b>R&D</b> --> {\\an8}\r\n\nx\x00y"},
		{Start: 4 * time.Second, End: 5 * time.Second, Text: " \n"},
		{Start: 100 * time.Hour, End: 100 * time.Hour, Text: "Perth"},
	}
}

func TestVTTKeepsTextAsText(t *testing.T) {
	out := encoded(t, openVTT, "news\n\n-->.mp4", awkwardCues()...)
	require.Equal(t, "WEBVTT\n\nNOTE news --&gt;.mp4\n\n"+
		"a --&gt; b\n00:00:01.500 --> 00:00:03.000\n&lt;b&gt;R&amp;D&lt;/b&gt; --&gt; {\\an8}\nx y\n\n"+
		"100:00:00.000 --> 100:00:00.001\nPerth\n\n", out.String())
}

func TestFFmpegReadsSRTTextAsText(t *testing.T) {
	out := encoded(t, openSRT, "", awkwardCues()...)
	visible := func(text string) string { return strings.NewReplacer(wordJoiner, "", "\r", "").Replace(text) }
	want := "1\n00:00:01,500 --> 00:00:03,000\n<b>R&D</b> --> {\\an8}\nx y\n\n2\n100:00:00,000 --> 100:00:00,001\nPerth\n\n"
	require.Equal(t, want, visible(out.String()))

	// The text encoder drops whatever the reader took for markup.
	ffmpeg := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-f", "srt", "-i", "-", "-c:s", "text", "-f", "srt", "-")
	ffmpeg.Stdin = out
	read, err := ffmpeg.Output()
	require.NoError(t, err)
	require.Contains(t, visible(string(read)), "<b>R&D</b> --> ")
	require.Contains(t, visible(string(read)), "Perth")
}

func TestObjectsHaveThePublicFields(t *testing.T) {
	spelling := &pb.Spelling{Start: durationpb.New(time.Second), End: durationpb.New(1840 * time.Millisecond), Letters: "PERTN", Confidence: 0.499999}
	for want, object := range map[string]any{
		`{"type":"spelling","start":1,"end":1.84,"confidence":0.4999,"file":"a.mp4","letters":"PERTN","word":"Perth"}`: Origin{File: "a.mp4"}.Spelling(&pb.Word{Text: "Perth", Spelling: spelling}),
		`{"type":"spelling","start":1,"end":1.84,"confidence":0.4999,"file":"a.mp4","letters":"PERTN"}`:                Origin{File: "a.mp4"}.Spelling(&pb.Word{Spelling: spelling}),
		`{"type":"cue","start":0,"end":2,"confidence":0,"channel":"main","id":"c1","text":"a\nb","final":false}`: Origin{Channel: "main"}.Cue(
			Cue{ID: "c1", End: 2 * time.Second, Text: "a\nb", Confidence: float32(math.NaN())}),
	} {
		got, err := json.Marshal(object)
		require.NoError(t, err)
		require.JSONEq(t, want, string(got))
	}
}

func TestASignerIsReportedTwiceASecondAndOnEachChange(t *testing.T) {
	var sampler SignerSampler
	var times []float64
	for i, id := range []uint32{0, 1, 1, 1, 1, 2, 0, 2, 2} {
		pose := &pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(time.Duration(i) * 200 * time.Millisecond)}}
		if id != 0 {
			pose.Signer = &pb.Person{Id: id, Box: &pb.Box{Left: -0.1, Top: 0.2, Right: 0.7, Bottom: 1.3}}
		}
		if object, due := sampler.Sample(pose); due {
			require.Equal(t, [4]float64{0, 0.2, 0.7, 1}, object.Box)
			require.InDelta(t, 0.5, object.Confidence, 0)
			times = append(times, object.Start)
		}
	}
	require.Equal(t, []float64{0.2, 0.8, 1, 1.4}, times)
}
