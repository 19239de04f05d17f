package video_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/video"
	"signwire/test/testkit"
)

const (
	small = "-f lavfi -i testsrc2=s=64x48:d=1 "
	large = "-f lavfi -i testsrc2=s=128x96:d=1 "
)

func recording(t *testing.T, name, arguments string) string {
	t.Helper()
	return testkit.FFmpeg(t, name, strings.Fields(arguments+" -c:v libx264 -preset ultrafast")...)
}

func TestARecordingMayStartBetweenKeyframes(t *testing.T) {
	// Only the last 10 of its 50 frames can be decoded.
	whole := testkit.ReadFile(t, pattern(t, "whole.ts", "-c:v", "libx264", "-preset", "ultrafast", "-g", "40"))
	times, _, _, err := readAll(t, testkit.TempFile(t, "saved.ts", whole[10*188:]))
	require.ErrorIs(t, err, io.EOF)
	require.Len(t, times, 10)
}

func TestAPictureThatStartsAfterTheSoundKeepsItsTimes(t *testing.T) {
	// After 10 s, ffmpeg would take the first frame for a jump of the clock.
	for name, delay := range map[string]string{"late.ts": "3s", "later.ts": "12s", "late.mkv": "3s"} {
		path := recording(t, name, "-f lavfi -i sine=d=14 -itsoffset "+delay+" "+small+"-fps_mode passthrough -c:a mp2")
		times, _, _, err := readAll(t, path)
		require.ErrorIs(t, err, io.EOF, name)
		require.Len(t, times, 25, name)
		want, err := time.ParseDuration(delay)
		require.NoError(t, err)
		require.InDelta(t, want.Seconds(), times[0].Seconds(), 0.04, name)
	}
}

func TestOneOfSeveralPicturesIsChosenAndNamed(t *testing.T) {
	multiplex := recording(t, "two.ts", small+large+"-f lavfi -i sine=d=1 -map 0 -map 2 -map 1 -map 2 "+
		"-program program_num=1:st=0:st=1 -program program_num=7:st=2:st=3")
	marked := recording(t, "marked.mkv", large+small+"-map 0 -map 1 -disposition:0 0 -disposition:1 default")
	for _, c := range []struct {
		path                 string
		number, width, sound int
		name                 string
	}{
		{multiplex, 0, 128, 3, "video stream 2 of 2 (128x96, programme 7)"},
		{multiplex, 1, 64, 1, "video stream 1 of 2 (64x48, programme 1)"},
		{marked, 0, 64, -1, "video stream 2 of 2 (64x48)"},
	} {
		file, err := video.OpenStream(t.Context(), c.path, c.number)
		require.NoError(t, err)
		defer file.Close()
		frame, err := file.Next()
		require.NoError(t, err)
		sound := -1
		if chosen := file.Selection().Sound; chosen.Audible() {
			sound = chosen.Index
		}
		require.Equal(t, []any{c.width, c.sound, c.name}, []any{frame.Image.Rect.Dx(), sound, file.Selection().Name})
	}
	_, err := video.OpenStream(t.Context(), multiplex, 3)
	require.EqualError(t, err, "there is no video stream 3: the file has 2")
}

func TestAPictureIsFollowedToAnotherPID(t *testing.T) {
	before := testkit.ReadFile(t, recording(t, "before.ts", small))
	after := testkit.ReadFile(t, recording(t, "after.ts", small+"-mpegts_start_pid 512 -output_ts_offset 1"))
	times, _, _, err := readAll(t, testkit.TempFile(t, "saved.ts", slices.Concat(before, after)))
	require.ErrorIs(t, err, io.EOF)
	require.Len(t, times, 50)
}
