package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/rtsptest"
)

func TestEveryHungFFmpegIsReportedAndReplaced(t *testing.T) {
	// B-frames make ingest transcode the picture.
	feed := rtsptest.Encode(t, strings.Fields("-f lavfi -i testsrc=size=160x90:rate=15:d=90 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -bf 1 -g 15")...)
	nats, source := bustest.Start(t), "rtsp://"+rtsptest.Serve(t, feed, rtsptest.Options{})+"/news"
	for _, stage := range []struct{ name, gives string }{{"ingest", "video"}, {"tracker", "backdrop"}} {
		process := start(t, signwire(t, "serve", stage.name, "--nats", nats.URL, "--source", source))
		process.awaitMore(t, "main", stage.gives)
		children := process.children()
		require.Len(t, children, 1)
		pid, err := strconv.Atoi(children[0])
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
		eventually(t, "word of the hung ffmpeg", func() bool { return strings.Contains(process.output.String(), "ffmpeg has hung") })
		process.awaitMore(t, "main", stage.gives)
		require.NoDirExists(t, "/proc/"+children[0])
	}
}
