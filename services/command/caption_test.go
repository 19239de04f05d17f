package command

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"

	"signwire/internal/video"
	"signwire/services/bulletin"
	"signwire/services/offline"
	"signwire/test/testkit"
)

const captionedWord = "PERTH"

func runCaption(t *testing.T, arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	return runBatchCommand(t, "caption", arguments...)
}

func runBatchCommand(t *testing.T, command string, arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	t.Setenv("SIGNWIRE_ASSETS", testkit.Assets(t))
	// The signs that whoever runs the tests has taught stay out of them.
	t.Setenv("SIGNWIRE_DICTIONARY", t.TempDir())
	var out, errs bytes.Buffer
	status = Main(t.Context(), append([]string{"--log-level=warn", command, "--device=cpu"}, arguments...), &out, &errs)
	return status, out.String(), errs.String()
}

func blankVideo(t *testing.T) string {
	t.Helper()
	return testkit.FFmpeg(t, "bars.mp4", "-f", "lavfi", "-i", "testsrc=s=160x120:d=2", "-preset", "ultrafast", "-movflags", "faststart")
}

func TestCaption(t *testing.T) {
	signing := filepath.Join(t.TempDir(), "one, two.mp4")
	answer, err := bulletin.Plain(captionedWord).Render(t.Context(), signing)
	require.NoError(t, err)

	t.Run("JSON objects and an overlay", func(t *testing.T) {
		overlay := filepath.Join(t.TempDir(), "seen.mp4")
		status, stdout, stderr := runCaption(t, signing, "--format=jsonl", "--overlay", overlay)
		require.Equal(t, 0, status)
		require.Empty(t, stderr)
		type object struct {
			Type, File, Letters, Word, Text, Gloss string
			Start, End, Confidence                 float64
			Box                                    []float64
			Words, Candidates                      []string
			Final                                  bool
		}
		byType := map[string][]object{}
		for line := range strings.Lines(stdout) {
			var o object
			require.NoError(t, json.Unmarshal([]byte(line), &o))
			require.Equal(t, signing, o.File)
			if o.Type != "spelling" || o.Confidence >= 0.5 {
				byType[o.Type] = append(byType[o.Type], o)
			}
		}
		require.Len(t, byType["spelling"], 1, stdout)
		spelling := byType["spelling"][0]
		require.Equal(t, []string{captionedWord, "Perth"}, []string{spelling.Letters, spelling.Word})
		require.InDelta(t, answer[0].Start.Seconds(), spelling.Start, 0.6)
		require.InDelta(t, answer[0].End.Seconds(), spelling.End, 0.6)
		require.Len(t, byType["cue"], 1)
		require.Equal(t, "Perth", byType["cue"][0].Text)
		require.True(t, byType["cue"][0].Final)
		require.Contains(t, byType["scene"][0].Words, "figure")
		for _, sign := range byType["sign"] {
			require.Less(t, sign.Confidence, 0.5, "the movement was spelling")
			require.Equal(t, sign.Gloss, sign.Candidates[0])
		}
		require.GreaterOrEqual(t, len(byType["signer"]), int(spelling.End-spelling.Start))
		for i, signer := range byType["signer"] {
			require.Less(t, signer.Box[0], signer.Box[2])
			require.LessOrEqual(t, signer.Start-byType["signer"][max(i-1, 0)].Start, 1.0)
		}

		drawn, err := video.OpenFile(t.Context(), overlay)
		require.NoError(t, err)
		defer drawn.Close()
		require.Greater(t, drawn.Duration(), answer[0].End)
	})

	t.Run("faulty files do not stop the others", func(t *testing.T) {
		whole, err := os.ReadFile(blankVideo(t))
		require.NoError(t, err)
		faulty := []struct{ path, cause string }{
			{filepath.Join(t.TempDir(), "absent.mp4"), "no such file"},
			{testkit.TempFile(t, "nothing.mp4", nil), "empty"},
			{testkit.TempFile(t, "half.mp4", whole[:len(whole)/2]), "truncated"},
			{testkit.FFmpeg(t, "sound.wav", "-f", "lavfi", "-i", "sine=d=0.2"), "no video"},
		}
		glossary := testkit.TempFile(t, "names.csv", []byte("word,spelled\n<Perth> & Peel,PERTH\n"))
		status, stdout, stderr := runCaption(t, "--no-scene", "--glossary", glossary, faulty[0].path, faulty[1].path, faulty[2].path, signing, faulty[3].path)
		require.Equal(t, exitFailure, status)
		lines := strings.Split(strings.TrimSuffix(stderr, "\n"), "\n")
		require.Len(t, lines, len(faulty), stderr)
		for i, file := range faulty {
			cause, named := strings.CutPrefix(lines[i], "signwire: "+file.path+": ")
			require.True(t, named, lines[i])
			require.Contains(t, cause, file.cause)
		}
		subtitles, err := astisub.ReadFromWebVTT(strings.NewReader(stdout))
		require.NoError(t, err)
		require.Len(t, subtitles.Items, 2)
		require.Contains(t, stdout, "\n&lt;Perth&gt; &amp; Peel\n")
	})

	t.Run("a multiplex on standard input, whose picture starts late", func(t *testing.T) {
		multiplex, err := os.Open(testkit.FFmpeg(t, "two.ts", slices.Concat(
			strings.Fields("-f lavfi -i smptebars=s=64x48:d=1 -f lavfi -i sine=d=4 -itsoffset 3 -i"), []string{signing},
			strings.Fields("-map 0 -map 1 -map 2:v -c:v:0 mpeg2video -c:v:1 copy -program program_num=1:st=0 -program program_num=2:st=1:st=2"))...))
		require.NoError(t, err)
		defer multiplex.Close()
		defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
		os.Stdin = multiplex
		scratch := t.TempDir()
		t.Setenv("TMPDIR", scratch)

		status, stdout, stderr := runCaption(t, "-", "--no-scene")
		require.Equal(t, 0, status, stderr)
		require.Regexp(t, `^signwire: -: read video stream 2 of 2 \(\d+x\d+, programme 2\); --video-stream chooses another\n$`, stderr)
		subtitles, err := astisub.ReadFromWebVTT(strings.NewReader(stdout))
		require.NoError(t, err)
		require.Len(t, subtitles.Items, 2)
		require.Equal(t, "[automatic captions]", subtitles.Items[0].String())
		require.Equal(t, "Perth", subtitles.Items[1].String())
		require.InDelta(t, 3+answer[0].Start.Seconds(), subtitles.Items[1].StartAt.Seconds(), 0.6)
		left, err := filepath.Glob(filepath.Join(scratch, "signwire-stdin-*"))
		require.NoError(t, err)
		require.Empty(t, left)
	})

	t.Run("TTML, and a threshold that no word reaches", func(t *testing.T) {
		status, stdout, stderr := runCaption(t, signing, "--format=ttml", "--no-scene", "--threshold=1")
		require.Equal(t, 0, status, stderr)
		subtitles, err := astisub.ReadFromTTML(strings.NewReader(stdout))
		require.NoError(t, err)
		require.NotContains(t, stdout, "Perth")
		require.Contains(t, subtitles.Items[len(subtitles.Items)-1].String(), "[signing not captioned]")
	})

	t.Run("STL from a timecode, and a captioned video", func(t *testing.T) {
		burnt := filepath.Join(t.TempDir(), "burnt.mp4")
		status, stdout, stderr := runCaption(t, signing, "--format=stl", "--start-timecode=10:00:00:00", "--no-scene", "--burn", burnt)
		require.Equal(t, 0, status, stderr)
		subtitles, err := astisub.ReadFromSTL(strings.NewReader(stdout), astisub.STLOptions{IgnoreTimecodeStartOfProgramme: true})
		require.NoError(t, err)
		cue := subtitles.Items[len(subtitles.Items)-1]
		require.Contains(t, cue.String(), "Perth")
		require.InDelta(t, answer[0].Start.Seconds(), (cue.StartAt - 10*time.Hour).Seconds(), 0.6)

		frames, err := video.OpenFile(t.Context(), burnt)
		require.NoError(t, err)
		defer frames.Close()
		frame, err := frames.Next()
		for err == nil && frame.Time < answer[0].End {
			frame, err = frames.Next()
		}
		require.NoError(t, err)
		foot := frame.Image.Y[len(frame.Image.Y)*17/20:]
		require.Less(t, foot[0], byte(30), "the band")
		require.Greater(t, slices.Max(foot), byte(200), "the caption")
	})

	t.Run("a region without the signer gives no cues", func(t *testing.T) {
		status, stdout, _ := runCaption(t, signing, "--format=srt", "--no-scene", "--region=0,0,0.1,0.1")
		require.Equal(t, 0, status)
		require.Empty(t, stdout)
	})

	t.Run("missing models are named once, and the rest goes on", func(t *testing.T) {
		t.Setenv("SIGNWIRE_ASSETS", testkit.AssetsWithout(t, "ocr", "vision", "language"))
		status, stdout, stderr := runCaption(t, signing, blankVideo(t), "--format=srt")
		require.Equal(t, 0, status)
		require.Contains(t, stdout, "\nPerth\n")
		require.Equal(t, 2, strings.Count(stderr, "signwire: the captions are degraded: "), stderr)
		require.Contains(t, stderr, "the OCR model is not installed")
		require.Contains(t, stderr, "the vision model is not installed")
	})
}

func TestCaptionRefusesBeforeItStarts(t *testing.T) {
	bars := blankVideo(t)
	for _, c := range []struct {
		arguments []string
		status    int
		message   string
	}{
		{[]string{bars, bars, "--overlay", filepath.Join(t.TempDir(), "out.mp4")}, exitUsage, "--overlay draws one video"},
		{[]string{bars, "--overlay", bars}, exitUsage, "would replace the video itself"},
		{[]string{bars, bars, "--burn", bars + ".mp4"}, exitUsage, "--burn draws one video"},
		{[]string{bars, "--burn", bars}, exitUsage, "would replace the video itself"},
		{[]string{bars, "--burn", bars + ".mp4", "--overlay", bars + ".mp4"}, exitUsage, "name the same file"},
		{[]string{bars, "--format=stl", "--start-timecode=10:00:00:25"}, exitUsage, "frames under 25"},
		{[]string{bars, "--format=jsonl", "--start-timecode=10:00:00:00"}, exitUsage, "is for subtitle files"},
		{[]string{"-", "-"}, exitUsage, "standard input holds one video"},
		{[]string{bars, "--format=ass"}, exitUsage, "vtt"},
		{[]string{bars, "--threshold=70"}, exitUsage, "from 0.5 to 1"},
		{[]string{bars, "--glossary", bars + ".csv"}, exitFailure, "glossary " + bars + ".csv: no such file"},
		{[]string{bars, "--format=srt", "--translator", filepath.Dir(bars)}, exitFailure, "--translator " + filepath.Dir(bars)},
		{[]string{bars, "--format=srt", "--guess-words"}, exitFailure, "--guess-words needs a pack whose video tokens"},
		{[]string{bars, "--dictionary", bars}, exitFailure, "not a directory"},
		{[]string{"two\nlines.mp4", "--format=srt"}, exitFailure, `"two\nlines.mp4": `},
	} {
		status, stdout, stderr := runCaption(t, c.arguments...)
		require.Equal(t, c.status, status, stderr)
		require.Empty(t, stdout)
		require.Contains(t, stderr, c.message)
		require.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestCaptionFailsWhenItCannotFinish(t *testing.T) {
	t.Setenv("SIGNWIRE_ASSETS", testkit.Assets(t))
	arguments := []string{"caption", blankVideo(t)}
	var stderr bytes.Buffer
	require.Equal(t, exitFailure, Main(t.Context(), arguments, fullDisk{}, &stderr))
	require.Contains(t, stderr.String(), "write the captions: no space left")

	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	require.Equal(t, exitFailure, Main(interrupted, arguments, &bytes.Buffer{}, &stderr))
	require.Contains(t, stderr.String(), "signwire: interrupted before it had finished\n")
}

func TestTheProgressBarStaysOffErrorsAndPipes(t *testing.T) {
	progress := offline.Progress{Path: "clips/a.mp4", Number: 1, Of: 2, Reached: 15 * time.Second, Length: time.Minute, Elapsed: 5 * time.Second}
	var stderr bytes.Buffer
	reporter := newCaptionReporter(&stderr)
	reporter.Progress(progress)
	require.Empty(t, stderr.String())

	reporter.terminal = true
	reporter.Progress(progress)
	reporter.Failed("a.mp4", errors.New("truncated"))
	require.Equal(t, eraseLine+wrapOff+"[######                  ]  25%  3.0x  15s left  1/2 a.mp4"+wrapOn+
		eraseLine+"signwire: a.mp4: truncated\n", stderr.String())
}
