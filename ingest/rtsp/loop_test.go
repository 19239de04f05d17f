package rtsp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/ingest/rtsp"
	"signwire/test/testkit"
)

// frameHashes decodes an input with ffmpeg, and returns a hash of each frame's pixels.
func frameHashes(t *testing.T, input ...string) []string {
	t.Helper()
	arguments := append(append([]string{"-nostdin", "-v", "error"}, input...), "-fps_mode", "passthrough", "-f", "framemd5", "-")
	output, err := exec.CommandContext(t.Context(), "ffmpeg", arguments...).Output()
	require.NoError(t, err)
	var hashes []string
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); !strings.HasPrefix(line, "#") {
			hashes = append(hashes, fields[len(fields)-1])
		}
	}
	return hashes
}

func TestLoopRepeatsTheFile(t *testing.T) {
	path := testkit.FFmpeg(t, "loop.mp4", "-f", "lavfi", "-i", "testsrc2=s=320x180:r=25:d=0.4", "-c:v", "libx264", "-bf", "0")
	loop, err := rtsp.ServeLoop(path, "127.0.0.1:0")
	require.NoError(t, err)
	defer loop.Close()

	once := frameHashes(t, "-i", path)
	received := frameHashes(t, "-rtsp_transport", "tcp", "-i", loop.URL(), "-frames:v", "30")
	require.Len(t, once, 10)
	require.Contains(t, strings.Join(received, " "), strings.Join(append(once, once...), " "))
	loop.Close()
}

func TestLoopNamesWhatItCannotPlay(t *testing.T) {
	text := filepath.Join(t.TempDir(), "text.mp4")
	require.NoError(t, os.WriteFile(text, []byte("no video in here"), 0o600))
	source := []string{"-f", "lavfi", "-i", "testsrc2=s=64x64:d=0.4", "-c:v"}
	for path, cause := range map[string]string{
		text:           "not an MP4",
		text + ".gone": "no such file",
		testkit.FFmpeg(t, "b.mp4", append(source, "libx264", "-x264-params", "b-adapt=0")...): "B-frames",
		testkit.FFmpeg(t, "m.mp4", append(source, "mpeg4")...):                                "no H.264",
	} {
		_, err := rtsp.ServeLoop(path, "127.0.0.1:0")
		require.ErrorContains(t, err, cause)
	}
}
