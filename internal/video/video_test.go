package video_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"signwire/internal/video"
	"signwire/test/testkit"
)

func pattern(t *testing.T, name string, arguments ...string) string {
	t.Helper()
	return testkit.FFmpeg(t, name, append([]string{"-f", "lavfi", "-i", "testsrc2=s=160x120:r=25:d=2"}, arguments...)...)
}

// readAll returns each frame's time, the last frame's size, and the error that ended the file.
func readAll(t *testing.T, path string) (times []time.Duration, width, height int, err error) {
	t.Helper()
	file, err := video.OpenFile(t.Context(), path)
	if err != nil {
		return nil, 0, 0, err
	}
	defer file.Close()
	for {
		frame, err := file.Next()
		if err != nil {
			return times, width, height, err
		}
		times, width, height = append(times, frame.Time), frame.Image.Rect.Dx(), frame.Image.Rect.Dy()
	}
}

func TestFileGivesEveryFrameUprightAndSquare(t *testing.T) {
	for _, c := range []struct {
		name          string
		arguments     []string
		width, height int
	}{
		{"b-frames.mp4", []string{"-bf", "3"}, 160, 120},
		{"-odd: name's.mkv", nil, 160, 120},
		{"interlaced.ts", []string{"-c:v", "mpeg2video", "-flags", "+ilme+ildct", "-vf", "setfield=tff"}, 160, 120},
		{"anamorphic.mp4", []string{"-vf", "setsar=2"}, 320, 120},
		{"grey.avi", []string{"-c:v", "ffv1", "-pix_fmt", "gray", "-vf", "scale=160:121,setsar=1"}, 160, 121},
		{"raw.h264", nil, 160, 120},
	} {
		t.Run(c.name, func(t *testing.T) {
			times, width, height, err := readAll(t, pattern(t, c.name, c.arguments...))
			if !errors.Is(err, io.EOF) || len(times) != 50 || width != c.width || height != c.height {
				t.Fatalf("got %d frames of %dx%d, ending with %v", len(times), width, height, err)
			}
			if length := times[49] - times[0]; (length - 1960*time.Millisecond).Abs() > time.Millisecond {
				t.Errorf("the frames span %v", length)
			}
		})
	}
}

func TestFullRangeVideoComesOutInLimitedRange(t *testing.T) {
	const limitedWhite = 235
	for name, encoding := range map[string]string{"h264.mp4": "-pix_fmt yuvj420p -c:v libx264", "tagged.mkv": "-pix_fmt yuv420p -color_range pc -c:v ffv1"} {
		white := "-f lavfi -i color=white:s=64x48:d=0.1 -vf scale=out_range=pc " + encoding
		file, err := video.OpenFile(t.Context(), testkit.FFmpeg(t, name, strings.Fields(white)...))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		frame, err := file.Next()
		if err != nil {
			t.Fatal(err)
		}
		if luma := frame.Image.Y[0]; luma != limitedWhite {
			t.Errorf("%s: white is %d, and should be %d", name, luma, limitedWhite)
		}
	}
}

func TestFileKeepsAVariableFrameRate(t *testing.T) {
	times, _, _, err := readAll(t, pattern(t, "gap.mkv", "-vf", "select='lt(n,2)+gt(n,48)'", "-fps_mode", "passthrough"))
	if !errors.Is(err, io.EOF) || len(times) != 3 || times[2] != 1960*time.Millisecond {
		t.Fatalf("got %v, ending with %v", times, err)
	}
}

func TestBadFileNamesTheCause(t *testing.T) {
	write := func(name string, data []byte) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	halved := func(name string, arguments ...string) string {
		data, err := os.ReadFile(pattern(t, name, arguments...))
		if err != nil {
			t.Fatal(err)
		}
		return write(name, data[:len(data)/2])
	}
	for path, cause := range map[string]string{
		filepath.Join(t.TempDir(), "gone.mp4"):                          "no such file",
		t.TempDir():                                                     "not a regular file",
		write("empty.mp4", nil):                                         "empty",
		write("noise.mkv", []byte("not a video")):                       "cannot read",
		write("notes.txt", []byte(strings.Repeat("a line\n", 500))):     "no video",
		testkit.FFmpeg(t, "sound.wav", "-f", "lavfi", "-i", "sine=d=1"): "no video",
		halved("index-last.mp4"):                                        "truncated",
		halved("index-first.mp4", "-movflags", "faststart"):             "truncated",
		halved("half.mkv"):                                              "truncated",
		halved("half.avi"):                                              "truncated",
	} {
		_, _, _, err := readAll(t, path)
		if !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %q, want one line with %q", filepath.Base(path), err, cause)
		}
	}
}

func TestDecoderHoldsNoFrameBack(t *testing.T) {
	stream, err := os.ReadFile(pattern(t, "live.h264", "-frames:v", "10", "-bf", "0", "-x264-params", "aud=1"))
	if err != nil {
		t.Fatal(err)
	}
	var units h264.AnnexB
	if err := units.Unmarshal(stream); err != nil {
		t.Fatal(err)
	}
	var frames [][]byte
	for _, unit := range units {
		if h264.NALUType(unit[0]&0x1f) == h264.NALUTypeAccessUnitDelimiter {
			frames = append(frames, nil)
			continue
		}
		frames[len(frames)-1] = append(append(frames[len(frames)-1], 0, 0, 0, 1), unit...)
	}

	decoder, err := video.NewDecoder(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	for i, data := range frames {
		// Days into a channel's life, and with an outage of two days halfway.
		at := 100*time.Hour + time.Duration(i)*33367*time.Microsecond + time.Duration(i/5)*48*time.Hour
		if err := decoder.Write(data, at); err != nil {
			t.Fatal(err)
		}
		frame, err := decoder.Next()
		if err != nil || frame.Time != at {
			t.Fatalf("frame %d: got %+v and %v, want the time %v", i, frame.Time, err, at)
		}
	}
}

func TestAPictureOverTheLimitIsNamed(t *testing.T) {
	const cause = "the picture is 8256x4400, which is over the limit of 8K"
	path := testkit.FFmpeg(t, "large.h264", "-f", "lavfi", "-i", "color=s=8256x4400:d=0.04", "-preset", "ultrafast")
	if _, _, _, err := readAll(t, path); !strings.Contains(err.Error(), cause) {
		t.Errorf("the file gave %q", err)
	}
	keyframe, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	decoder, err := video.NewDecoder(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	if err := decoder.Write(keyframe, 0); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("the live decoder gave %v", err)
	}
}
