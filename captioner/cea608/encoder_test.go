package cea608_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner/cea608"
	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

const second = time.Second

// sent is a cue, and when it comes. A word that ends in ~ is doubtful.
type sent struct {
	at, clear time.Duration
	id, text  string
}

func (s sent) cue() *pb.Cue {
	line := &pb.CueLine{}
	for word := range strings.FieldsSeq(s.text) {
		line.Words = append(line.Words, &pb.CueWord{Text: word, Doubtful: strings.HasSuffix(word, "~")})
	}
	return &pb.Cue{Id: s.id, Text: strings.ReplaceAll(s.text, "~", ""), Lines: []*pb.CueLine{line}, Show: durationpb.New(s.at), Clear: durationpb.New(s.clear)}
}

// encode gives the pairs of each frame.
func encode(rate int, length time.Duration, script ...sent) (frames [][]cea608.Pair) {
	var screen subtitle.Screen
	var encoder cea608.Encoder
	for frame := range rate * int(length/second) {
		now := time.Duration(frame) * second / time.Duration(rate)
		for ; len(script) > 0 && script[0].at <= now; script = script[1:] {
			screen.Take(script[0].cue())
		}
		frames = append(frames, encoder.Pairs(now, screen.Cues(now)))
	}
	return frames
}

type decoded struct {
	at   time.Duration
	rows string
}

var markup = regexp.MustCompile(`\{[^}]*\}|\\h`)

// decode has ffmpeg read frames at 25 a second as a television would, and returns a way to see its screen at any time.
func decode(t *testing.T, frames [][]cea608.Pair) func(time.Duration) string {
	t.Helper()
	var file strings.Builder
	file.WriteString("Scenarist_SCC V1.0\n\n")
	for frame, pairs := range frames {
		// ffmpeg counts 33 ms for each of a timecode's frames.
		fmt.Fprintf(&file, "00:00:%02d:%02d\t%s\n\n", frame/25, frame%25*40/33, strings.Trim(fmt.Sprintf("%x", pairs), "[]"))
	}
	out := testkit.FFmpeg(t, "read.ass", "-real_time", "1", "-real_time_latency_msec", "0", "-i", testkit.TempFile(t, "live.scc", []byte(file.String())))
	var screens []decoded
	for line := range strings.Lines(string(testkit.ReadFile(t, out))) {
		var at float64
		if _, err := fmt.Sscanf(line, "Dialogue: 0,0:00:%f", &at); err == nil {
			text := markup.ReplaceAllString(strings.SplitN(strings.TrimSpace(line), ",", 10)[9], "")
			screens = append(screens, decoded{time.Duration(at * 1e9), strings.ReplaceAll(text, `\N`, "|")})
		}
	}
	// ffmpeg gives each erasure the time of the one before, so the script must end with one to spare.
	erased := -1
	for i, screen := range screens {
		if screen.rows != "" {
			continue
		}
		if erased >= 0 {
			screens[erased].at = screen.at
		}
		erased = i
	}
	screens = screens[:erased]
	return func(now time.Duration) (rows string) {
		for _, screen := range screens {
			if screen.at <= now {
				rows = screen.rows
			}
		}
		return rows
	}
}

func TestFFmpegFollowsPartialsCorrectionsAndClears(t *testing.T) {
	const twoFrames = 80 * time.Millisecond
	const long = "The Prime Minister flew to Wollongong\nand Kalgoorlie to see the cost today."
	screenAt := decode(t, encode(25, 30*second,
		sent{1 * second, 9 * second, "s1", "flood~"},
		sent{2 * second, 9 * second, "s1", "flood~ Perth"},
		sent{3 * second, 6 * second, "s1", "Floods in Perth~"},
		sent{5 * second, 12 * second, "s2", long},
		sent{8 * second, 0, "s2", ""},
		sent{8 * second, 11 * second, "s2-c1", "-- José Müller… ♪♪ 猫"},
		sent{15 * second, 25 * second, "s3", "Rain"},
		sent{16 * second, 25 * second, "s4", "Hail"},
		sent{17 * second, 0, "s3", ""},
		sent{19 * second, 0, "s4", ""},
		sent{27 * second, 28 * second, "s5", "Spare"},
	))
	for at, rows := range map[time.Duration]string{
		1*second - time.Millisecond: "",
		2*second - time.Millisecond: "flood[?]",
		3*second - time.Millisecond: "flood[?] Perth",
		4 * second:                  "Floods in Perth[?]",
		7 * second:                  "The Prime Minister flew to|Wollongong and Kalgoorlie to see|the cost today.",
		10 * second:                 "-- José Müller... ♪♪ ?",
		12 * second:                 subtitle.AutomaticLabel,
		14 * second:                 "",
		16500 * time.Millisecond:    "Rain|Hail",
		18 * second:                 "Hail",
		19*second + twoFrames:       "",
		22 * second:                 "",
	} {
		require.Equal(t, rows, screenAt(at), "at %v", at)
	}
	require.Contains(t, screenAt(1*second+twoFrames), "fl")
	require.Contains(t, screenAt(2*second+twoFrames), " P")
	require.Contains(t, screenAt(5*second+twoFrames), "|Th")
	require.NotContains(t, screenAt(8*second+twoFrames), "Minister")
	require.NotContains(t, screenAt(11*second+twoFrames), "José")
}

func TestTheDataRateIsTheSameAtEveryFrameRate(t *testing.T) {
	for _, rate := range []int{5, 24, 25, 30, 50, 60} {
		count := 0
		for _, pairs := range encode(rate, 101*second, sent{second, 9 * second, "s1", "Floods in Perth"})[1 : 100*rate+1] {
			require.LessOrEqual(t, len(pairs), 30/rate+1)
			count += len(pairs)
		}
		require.InDelta(t, 2997, count, 1, "at %d frames a second", rate)
	}
}

func TestANewClockOrALongGapNeitherStallsNorFloods(t *testing.T) {
	encoder := cea608.Encoder{SecondField: true}
	erase := []cea608.Pair{{0x15, 0x2c}}
	require.Equal(t, erase, encoder.Pairs(time.Hour, nil))
	require.Len(t, encoder.Pairs(2*time.Hour, nil), 15)
	require.Equal(t, erase, encoder.Pairs(0, nil))
}
