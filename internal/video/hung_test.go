package video

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/ffmpeg"
	"signwire/test/testkit"
)

func TestAHungFFmpegEndsAFileWithAnError(t *testing.T) {
	t.Parallel()
	file, err := OpenFile(t.Context(), testkit.FFmpeg(t, "clip.mp4", "-f", "lavfi", "-i", "testsrc2=s=320x240:d=2"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, syscall.Kill(file.reader.process.Pid(), syscall.SIGSTOP))
	for err == nil {
		_, err = file.Next()
	}
	require.ErrorIs(t, err, ffmpeg.ErrHung)
}

func TestAHungDecoderFailsItsWriter(t *testing.T) {
	t.Parallel()
	keyframe, err := os.ReadFile(testkit.FFmpeg(t, "frame.h264", "-f", "lavfi", "-i", "testsrc2=s=64x48", "-frames:v", "1"))
	require.NoError(t, err)
	decoder, err := NewDecoder(t.Context())
	require.NoError(t, err)
	defer decoder.Close()
	require.NoError(t, syscall.Kill(decoder.reader.process.Pid(), syscall.SIGSTOP))
	for at := time.Duration(0); err == nil; at += time.Second {
		err = decoder.Write(keyframe, at)
	}
	require.ErrorIs(t, err, ffmpeg.ErrHung)
}
