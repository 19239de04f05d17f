package subtitle

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// twoFrames are those of a video at 25 a second.
const twoFrames = float64(80 * time.Millisecond)

// catchUp has cues that touch, that fill their lines, and that hold what a format lacks.
var catchUp = []Cue{
	{Start: 5 * time.Second, End: 7 * time.Second, Text: "Floods in Perth.", Doubtful: []bool{false, false, true}},
	{Start: 7 * time.Second, End: 11 * time.Second, Text: "The Prime Minister flew to Wollongong\nand Kalgoorlie to see the cost: $5000"},
	{Start: 11200 * time.Millisecond, End: 14 * time.Second, Text: "José Müller… £2 & <Nguyễn> 猫"},
	{Start: 59900 * time.Millisecond, End: 62 * time.Second, Text: "Across a minute"},
	{Start: 64 * time.Second, End: 66 * time.Second, Kind: Uncaptioned, Text: UncaptionedNotice},
}

func fileOf(t *testing.T, name, timecode string, cues ...Cue) []byte {
	t.Helper()
	var format Format
	require.NoError(t, format.UnmarshalText([]byte(name)))
	format, err := format.Stamped(timecode, noon)
	require.NoError(t, err)
	var out bytes.Buffer
	writer, err := format.NewWriter(&out, "A note.")
	require.NoError(t, err)
	for _, cue := range cues {
		require.NoError(t, writer.Write(cue))
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

var styling = regexp.MustCompile(`</?(font|i|b|c)\b[^>]*>|\{\\an\d\}|\\h`)

// heard gives the cues of an SRT file that another program wrote, each as one line without markup.
func heard(t *testing.T, path string) (cues []Cue) {
	t.Helper()
	for block := range strings.SplitSeq(strings.TrimSpace(string(testkit.ReadFile(t, path))), "\n\n") {
		parts := strings.SplitN(block, "\n", 3)
		file, err := astisub.ReadFromSRT(strings.NewReader("1\n" + parts[1] + "\nx"))
		require.NoError(t, err)
		text := strings.Join(strings.Fields(styling.ReplaceAllString(parts[2], "")), " ")
		cues = append(cues, Cue{Start: file.Items[0].StartAt, End: file.Items[0].EndAt, Text: text})
	}
	return cues
}

func byTTConv(t *testing.T, path string) []Cue {
	t.Helper()
	out := path + ".srt"
	log, err := exec.CommandContext(t.Context(), filepath.Join(testkit.Root(), ".tools/tools/bin/python"), "-m", "ttconv.tt", "convert", "-i", path, "-o", out,
		"--config", `{"general": {"progress_bar": false, "log_level": "WARN"}}`).CombinedOutput()
	require.NoError(t, err, "`make test` installs ttconv: %s", log)
	require.NotRegexp(t, "(?i)warn|error|invalid|unsupported", string(log))
	return heard(t, out)
}

func TestOtherProgramsReadTheBroadcastFormats(t *testing.T) {
	byFFmpeg := func(t *testing.T, path string) []Cue {
		t.Helper()
		return heard(t, testkit.FFmpeg(t, "read.srt", "-copyts", "-i", path))
	}
	for _, test := range []struct {
		reader, format, odd string
		read                func(*testing.T, string) []Cue
	}{
		{"ttconv", "ttml", "José Müller… £2 & <Nguyễn> 猫", byTTConv},
		{"ttconv", "stl", "José Müller... £2 & <Nguyen> ?", byTTConv},
		{"ttconv", "scc", "José Müller... £2 & <Nguyen> ?", byTTConv},
		{"ffmpeg", "scc", "José Müller... £2 & <Nguyen> ?", byFFmpeg},
	} {
		t.Run(test.reader+" "+test.format, func(t *testing.T) {
			t.Parallel()
			read := test.read(t, testkit.TempFile(t, "captions."+test.format, fileOf(t, test.format, "00:10:00:00", catchUp...)))
			texts := []string{AutomaticLabel, "Floods in Perth[?].", strings.ReplaceAll(catchUp[1].Text, "\n", " "), test.odd, "Across a minute", UncaptionedNotice}
			require.Len(t, read, len(texts), read)
			for i, cue := range AsWritten(catchUp) {
				require.Equal(t, texts[i], read[i].Text)
				require.InDelta(t, cue.Start+10*time.Minute, read[i].Start, twoFrames, texts[i])
				require.InDelta(t, cue.End+10*time.Minute, read[i].End, twoFrames, texts[i])
			}
		})
	}
}

func TestSTLCountsItsBlocksAndSpreadsLongText(t *testing.T) {
	accented := strings.Repeat("é", 37)
	file := fileOf(t, "stl", "10:00:00:05", Cue{End: time.Second, Text: accented + "\n" + accented})
	require.Equal(t, "850STL25.0110009", string(file[:16]))
	require.Equal(t, "00002"+"00001"+"001"+"40231"+"10000005"+"10000005"+"11AUS", string(file[238:277]))
	require.Len(t, file, stlHeadSize+2*stlBlockSize)
	read := byTTConv(t, testkit.TempFile(t, "captions.stl", file))
	start := 10*time.Hour + 200*time.Millisecond
	require.Equal(t, []Cue{{Start: start, End: start + time.Second, Text: AutomaticLabel + " " + accented + " " + accented}}, read)

	full := stlEncoder{out: io.Discard, subtitles: stlMaxSubtitles}
	require.ErrorIs(t, full.write(catchUp[0]), ErrTooManyCues)
}

func TestSCCLosesNoWordsWhereThereIsNoTimeToLoadThem(t *testing.T) {
	fragment := strings.TrimSpace(strings.Repeat("a… ", 12))
	file := fileOf(t, "scc", "", Cue{End: 400 * time.Millisecond, Text: "Hay"},
		Cue{Start: 400 * time.Millisecond, End: 8 * time.Second, Text: fragment + "\n" + fragment + "\n" + fragment},
		Cue{Start: 12 * time.Second, End: 13 * time.Second, Text: "♪♪ Perth"})
	read := byTTConv(t, testkit.TempFile(t, "captions.scc", file))
	var texts []string
	for i, cue := range read {
		require.GreaterOrEqual(t, cue.Start, read[max(i-1, 0)].Start)
		texts = append(texts, cue.Text)
	}
	require.Equal(t, AutomaticLabel+" Hay "+strings.Repeat("a... ", 36)+"♪♪ Perth", strings.Join(texts, " "))
	require.InDelta(t, 12*time.Second, read[len(read)-1].Start, twoFrames)
}

func TestTimecodes(t *testing.T) {
	for frame, code := range map[int]timecode{1799: {0, 0, 59, 29}, 1800: {0, 1, 0, 2}, 17982: {0, 10, 0, 0}, 1078920: {10, 0, 0, 0}, 2589408: {}} {
		require.Equal(t, code, ntsc.timecode(frame))
	}
	for text, want := range map[string]int{"00:01:00;02": 1800, "00:01:00:00": 1800, "10:00:00": 1078920, "0:11:01;05": 19815} {
		frame, err := ntsc.parse(text)
		require.NoError(t, err)
		require.Equal(t, want, frame, text)
	}
	for _, text := range []string{"10:00", "24:00:00:00", "10:60:00:00", "10:00:00:25", "-1:00:00:00", "10:00:00.5"} {
		_, err := pal.parse(text)
		require.ErrorContains(t, err, "like 10:00:00:00", text)
	}
	require.Contains(t, string(fileOf(t, "srt", "10:00:00:10", catchUp[0])), "10:00:05,400 --> 10:00:07,400")
}

func TestFittingKeepsMarksOfDoubt(t *testing.T) {
	bare := func(r rune) bool { return r < 0x7f && !strings.ContainsRune("[]", r) }
	require.Equal(t, `Zoe(?)... "Uluru" - 5 1/2 ?`, Fit("Zoe\u0308[?]… “Uluṟu” – 5½ 猫", bare))
	require.Equal(t, []string{"to", strings.Repeat("m", 28) + "-", "mmm[?] now"}, Flow("to "+strings.Repeat("m", 31)+"[?] now", 32))
}
